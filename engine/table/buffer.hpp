#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <string>

namespace vecprop::table {

/// Throws DataError if reading `source` would take more `bytes` than the machine has memory.
void require_memory(std::size_t bytes, const std::string& source);

/// Memory for std::free. A large block asks for huge pages, which saves most page faults.
[[nodiscard]] void* allocate(std::size_t bytes);

/// An array that starts unwritten, so that the thread that fills a page is the first to touch it.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t count) : values_(static_cast<T*>(allocate(count * sizeof(T)))) {}

  [[nodiscard]] T* data() const { return values_.get(); }

 private:
  struct Free {
    void operator()(T* values) const { std::free(values); }
  };
  std::unique_ptr<T, Free> values_;
};

}  // namespace vecprop::table
