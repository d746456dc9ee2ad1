#include "engine/columns/totals.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "engine/backend.hpp"
#include "engine/columns/spelling.hpp"
#include "engine/table/cells.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

std::vector<double> add_rows(const MatrixView& cells, std::vector<double> sums) {
  sums.resize(cells.columns);
  with_precision(cells.precision, [&]<class T>(T) {
    for (std::size_t row = 0; row < cells.rows; ++row) {
      const T* values = static_cast<const T*>(cells.data) + row * cells.stride;
      for (std::size_t i = 0; i < sums.size(); ++i) {
        sums[i] += std::abs(values[i]) <= std::numeric_limits<T>::max() ? values[i] : 0;
      }
    }
  });
  return sums;
}

bool says_total(const std::string& cell) {
  constexpr std::string_view words[] = {"total", "grand total", "sum", "gesamt", "合计", "总计"};
  return std::ranges::any_of(words, [text = folded(cell)](std::string_view word) {
    return text == word || (word.size() > 3 && text.starts_with(word));
  });
}

}  // namespace

void refuse_totals(const Table& table, const std::vector<double>& above) {
  const std::size_t last = table.rows() - 1;
  std::size_t label = 0;
  while (label + 1 < table.columns() && table.is_missing(last, label)) ++label;
  if (table.cells().first_row + last < 2 || !says_total(table.text(last, label))) return;
  const MatrixView cells = table.numbers();
  const std::vector<double> sums = add_rows(cells.slice(0, last), above);
  for (std::size_t column = 0; column < cells.columns; ++column) {
    if (std::abs(cells(last, column) - sums[column]) < 1e-4 * std::abs(sums[column])) {
      throw DataError(table.place(last, label) +
                      ": this row holds the totals of the others; remove it");
    }
  }
}

std::vector<double> sums_with(const Table& piece, std::vector<double> above) {
  if (!piece.cells().spelt) return above;  // an array has no word to call a row by
  return add_rows(piece.numbers(), std::move(above));
}

}  // namespace vecprop
