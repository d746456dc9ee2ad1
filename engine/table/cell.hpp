#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/table/text.hpp"

namespace vecprop::table {

/// The separator that stands for any run of spaces and tabs.
inline constexpr char blanks = ' ';

inline constexpr std::size_t max_cell_bytes = std::size_t{1} << 20;

/// Whether `c` can be a separator: no number, word or quoted cell needs it.
constexpr bool can_separate(char c) { return std::string_view(",;\t| :!#$%&*/=@\\^~").contains(c); }

struct Cell {
  /// A cell whose quotes are `broken` is cut as if they were ordinary characters.
  enum class Quotes : char { none, closed, broken };

  std::string_view content;  ///< without padding or outer quotes; inner quotes are still doubled
  Quotes quotes = Quotes::none;

  [[nodiscard]] bool sound() const {
    return quotes != Quotes::broken && content.size() <= max_cell_bytes;
  }
  [[nodiscard]] std::string text() const;
};

/// Without the spaces, tabs and no-break spaces around it.
[[nodiscard]] std::string_view trim(std::string_view text);

/// The first quote from `at` on that is not doubled, or `end`.
[[nodiscard]] const char* closing_quote(const char* at, const char* end);

/// Walks over the cells of one row, which a quoted cell can carry over several lines. All of it
/// is inline, so that its state can stay in registers.
class Cursor {
 public:
  Cursor(const Text& text, const char* cell, char separator)
      : at_(cell), end_(text.end()), separator_(separator) {}

  /// The start of the next cell; once `done()`, the line end that closes the row.
  [[nodiscard]] const char* at() const { return at_; }
  [[nodiscard]] bool done() const { return done_; }

  Cell next() {
    const char* first = skip_padding(at_);
    if (*first == '"') {
      const char* quote = closing_quote(first + 1, end_);
      if (quote != end_ && end_cell(quote + 1))
        return {trim({first + 1, quote}), Cell::Quotes::closed};
    }
    const char also = separator_ == blanks ? '\t' : separator_;
    const char* stop = first;
    while (*stop != separator_ && *stop != also && !is_line_end(*stop)) ++stop;
    end_cell(stop);
    return {trim({first, stop}), *first == '"' ? Cell::Quotes::broken : Cell::Quotes::none};
  }

  /// The first byte from `at` on that is not padding.
  [[nodiscard]] const char* skip_padding(const char* at) const {
    while (*at == ' ' || (*at == '\t' && separator_ != '\t')) ++at;
    return at;
  }

  /// Moves on to the next cell if this one can end at `stop`.
  bool end_cell(const char* stop) {
    if (*stop == separator_ && separator_ != blanks) {
      at_ = stop + 1;
      return true;
    }
    const char* after = skip_padding(stop);
    if (is_line_end(*after)) {
      done_ = true;
    } else if (*after == separator_) {
      ++after;
    } else if (separator_ != blanks || after == stop) {
      return false;
    }
    at_ = after;
    return true;
  }

 private:
  const char* at_;
  const char* end_;
  char separator_;
  bool done_ = false;
};

/// Throws DataError if the quotes of the cell are broken, or it is too long.
void require_sound(const Text& text, const Cell& cell, std::size_t column);

/// The finite number that all of `content` spells with this decimal mark.
[[nodiscard]] std::optional<double> to_number(std::string_view content, char decimal);

/// The same under either mark.
[[nodiscard]] inline std::optional<double> to_any_number(std::string_view content) {
  return to_number(content, content.contains(',') ? ',' : '.');
}

/// Whether the decimal mark of a number could as well group thousands, as in 12,345.
[[nodiscard]] bool could_group_thousands(std::string_view number);

/// Whether `content` is empty or a marker such as NA.
[[nodiscard]] bool is_missing(std::string_view content);

constexpr char other_decimal(char decimal) { return decimal == '.' ? ',' : '.'; }

/// `content` in quotes for a message, cut short if it is long.
[[nodiscard]] std::string excerpt(std::string_view content);

}  // namespace vecprop::table
