#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/parallel/workers.hpp"
#include "engine/table/memory.hpp"

namespace vecprop::table {

/// A file, or a run of its lines, in UTF-8. Sixteen line feeds stand from `end()` on, so a scan
/// that stops at line ends needs no other bound, even if it loads eight bytes at a time.
class Text {
 public:
  static constexpr std::size_t padding = 16;

  /// A run of whole lines, which is one thread's work.
  struct Block {
    std::string_view text;
    std::size_t line_ends = 0;
    bool ascii = false;  ///< and without a NUL
  };

  /// `bytes` has room for the padding.
  Text(std::string source, Buffer<char> bytes, std::size_t size, std::size_t first_line, bool last,
       Workers& workers);

  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] const char* begin() const { return bytes_.data(); }
  [[nodiscard]] const char* end() const { return begin() + size_; }
  [[nodiscard]] std::string_view view() const { return {begin(), size_}; }
  [[nodiscard]] const char* after_byte_order_mark() const {
    return begin() + (view().starts_with("\xEF\xBB\xBF") ? 3 : 0);
  }
  /// Whether the file ends here.
  [[nodiscard]] bool last() const { return last_; }

  /// The number in the file, from 1, of the line that holds `at`.
  [[nodiscard]] std::size_t line(const char* at) const;
  /// As in `data.csv, line 12`.
  [[nodiscard]] std::string place(const char* at) const;

  /// The text from `first` on, which starts a line. The cuts depend on the text alone.
  [[nodiscard]] std::vector<Block> blocks(const char* first) const;

 private:
  std::string source_;
  Buffer<char> bytes_;
  std::size_t size_;
  std::size_t first_line_;
  bool last_;
  std::vector<Block> blocks_;
};

constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// The start of the line after the one that holds `at`; after the last line, `end() + 1`.
[[nodiscard]] const char* next_line(const char* at, const Text& text);

/// Counts LF, CRLF and CR in a part of a Text.
[[nodiscard]] std::size_t count_line_ends(std::string_view part);

}  // namespace vecprop::table
