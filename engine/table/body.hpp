#pragma once

#include <cstddef>

#include "engine/table/cell.hpp"
#include "engine/table/layout.hpp"

namespace vecprop::table {

/// A row keeps the start of one cell in this many, so any cell is a short walk away.
inline constexpr std::size_t cells_per_bookmark = 8;

constexpr std::size_t bookmarks_per_row(std::size_t columns) {
  return (columns + cells_per_bookmark - 1) / cells_per_bookmark;
}

/// The rows of a file, read as a Layout says.
struct Body {
  std::size_t rows = 0;
  Buffer<double> numbers;  ///< a word's payload is the offset of a cell that has its text
  Buffer<const char*> bookmarks;
  bool only_numbers = true;
  /// Where a row starts whose quoted cell goes on in the next piece of the file, or else the end.
  const char* rest = nullptr;
  /// The columns that hold values. More than the layout has means that the rows need another read.
  std::size_t columns_used = 0;
  /// The first word that the other decimal mark would make a number; empty if there is none.
  std::string_view other_decimal;
  std::size_t other_decimal_column = 0;
};

[[nodiscard]] Body read_body(const Text& text, const Layout& layout, const Markers& markers,
                             Workers& workers);

}  // namespace vecprop::table
