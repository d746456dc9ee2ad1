#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "engine/parallel/workers.hpp"
#include "engine/table/buffer.hpp"

namespace vecprop::table {

/// The bytes of a file. Sixteen line feeds stand from `end()` on, so a scan that stops at line ends
/// needs no other bound, even if it loads eight bytes at a time.
class Text {
 public:
  Text(std::string source, std::string_view bytes);
  /// The path "-" is standard input.
  [[nodiscard]] static Text read(const std::filesystem::path& path, Workers& workers);

  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] const char* begin() const { return bytes_.data(); }
  [[nodiscard]] const char* end() const { return begin() + size_; }
  [[nodiscard]] std::string_view view() const { return {begin(), size_}; }

  /// The number, from 1, of the line that holds `at`.
  [[nodiscard]] std::size_t line(const char* at) const;
  /// As in `data.csv, line 12`.
  [[nodiscard]] std::string place(const char* at) const;

  /// Cuts the text from `first` on into runs of whole lines, each one thread's work. The cuts
  /// depend on the text alone.
  [[nodiscard]] std::vector<std::string_view> blocks(const char* first) const;

 private:
  Text(std::string source, std::size_t size);

  std::string source_;
  std::size_t size_;
  Buffer<char> bytes_;
};

constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// The start of the line after the one that holds `at`; after the last line, `end() + 1`.
[[nodiscard]] const char* next_line(const char* at, const Text& text);

/// Counts LF, CRLF and CR in a part of a Text.
[[nodiscard]] std::size_t count_line_ends(std::string_view part);

/// The same text in UTF-8, from the encoding that iconv knows by this name; empty is UTF-8.
/// Refuses bytes that are not text in it.
[[nodiscard]] Text decode(Text text, const std::string& encoding, Workers& workers);

}  // namespace vecprop::table
