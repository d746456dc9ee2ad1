#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "vecprop/table.hpp"

namespace vecprop::table {

/// How the numbers of a column are mostly written: with the shortest digits that read back exactly,
/// and zeros after them up to some decimals. A converted table stores the text of no such cell.
struct Notation {
  char mark = '.';
  unsigned char decimals = 0;

  /// Judged by the first rows.
  [[nodiscard]] static Notation of(const Table& table, std::size_t column);

  /// Empty for NaN.
  [[nodiscard]] std::string spell(double value) const;
  /// Whether `spell` gives this text.
  [[nodiscard]] bool gives(double value, std::string_view text) const;
  /// A quicker way for the cell at `at` of a Text, from which `value` was read. If the cell ends
  /// where this returns, `spell` gives it. Null leaves that open.
  [[nodiscard]] const char* pass(double value, const char* at) const;
};

}  // namespace vecprop::table
