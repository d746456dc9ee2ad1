#pragma once

#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>

namespace vecprop::table {

/// Asking the system costs more than so little memory is worth.
inline constexpr std::size_t small_bytes = std::size_t{32} << 20;

/// The bytes that this process can still fill before Linux would kill it: what the machine has
/// free, or less if a control group or a ulimit says so. `root` is where /proc and /sys are found.
[[nodiscard]] std::size_t available_memory(const std::filesystem::path& root = "/");

/// Throws DataError, which names `convert`, if reading `source` needs more `bytes` than that.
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

/// Room for a reworked copy of a table's cells. A large one lies in a temporary file if the table
/// is `mapped` itself, or if memory is short.
[[nodiscard]] std::shared_ptr<void> make_room(std::size_t bytes, bool mapped);

}  // namespace vecprop::table
