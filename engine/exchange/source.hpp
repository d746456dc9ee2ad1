#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vecprop/functions.hpp"

// What the writers of C and MATLAB source share.

namespace vecprop::exchange {

/// Copies each part once: one may hold all the weights.
void append(std::string& text, const std::vector<std::string_view>& parts);

using Blanks = std::map<std::string_view, std::string>;

/// Puts its value in place of each `$key$` in `form`. The values are not searched in turn.
[[nodiscard]] std::string filled(std::string_view form, const Blanks& blanks);

/// A user's text as a JSON string, on one line and with nothing that could end a comment.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// The shortest digits that read back as the same value of that precision, with a point or an
/// exponent. NaN is `nan`.
[[nodiscard]] std::string digits_of(double value, Precision precision = Precision::f64);

/// A list with commas, and `line_break` in place of the space wherever a line is full.
class WrappedList {
 public:
  explicit WrappedList(std::string_view line_break) : line_break_(line_break) {}

  void add(std::string_view item);
  [[nodiscard]] std::string take() { return std::move(text_); }

 private:
  std::string_view line_break_;
  std::string text_;
  std::size_t line_start_ = 0;
};

}  // namespace vecprop::exchange
