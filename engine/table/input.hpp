#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/parallel/workers.hpp"

namespace vecprop::table {

/// All of a file at once.
struct Bytes {
  std::shared_ptr<void> owner;
  std::size_t size = 0;
  bool mapped = false;

  [[nodiscard]] std::string_view view() const {
    return {static_cast<const char*>(owner.get()), size};
  }
};

/// The bytes of a file, a pipe or a string, read once from the start.
class Input {
 public:
  /// The path "-" is standard input.
  explicit Input(const std::filesystem::path& path);
  /// Takes over the file; null is for one that could not be opened.
  Input(std::FILE* file, std::string source);
  Input(std::string bytes, std::string source);

  [[nodiscard]] const std::string& source() const { return source_; }
  /// Before any read.
  [[nodiscard]] bool starts_with(std::string_view magic) const { return held_.starts_with(magic); }
  /// The bytes still to be read; unknown for a pipe.
  [[nodiscard]] std::optional<std::size_t> left() const;

  /// Gives fewer than `count` bytes only at the end.
  std::size_t read(char* to, std::size_t count, Workers& workers);
  /// In place of any read. A file that has a name is mapped.
  [[nodiscard]] Bytes whole(Workers& workers);

 private:
  struct Close {
    void operator()(std::FILE* file) const;
  };

  [[nodiscard]] std::size_t read_stream(char* to, std::size_t count);
  [[nodiscard]] std::size_t read_file(char* to, std::size_t count, Workers& workers);

  std::string source_;
  std::string held_;  ///< a string, or the first bytes of a file
  std::size_t held_given_ = 0;
  std::unique_ptr<std::FILE, Close> file_;
  std::optional<std::size_t> size_;  ///< of a regular file
  std::size_t offset_ = 0;           ///< in it
};

}  // namespace vecprop::table
