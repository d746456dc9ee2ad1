#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

// Files that stand in for memory.

namespace vecprop::table {

/// Maps the start of an open file, which may then be closed. Null if that fails.
[[nodiscard]] std::shared_ptr<void> map_file(int file, std::size_t bytes, bool writable);

/// An open file without a name, in TMPDIR or else /var/tmp, since /tmp is often held in memory.
class TemporaryFile {
 public:
  TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  void append(std::string_view bytes);
  /// From its start. The stream outlives this object, and is the caller's to close.
  [[nodiscard]] std::FILE* read_back();
  /// Grows the file to `bytes` if it is shorter. The mapping outlives this object.
  [[nodiscard]] std::shared_ptr<void> map(std::size_t bytes);

 private:
  [[noreturn]] void fail(int error) const;

  std::string folder_;
  int file_;
};

}  // namespace vecprop::table
