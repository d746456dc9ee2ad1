#include "engine/columns/kept_rows.hpp"

#include <iterator>

#include "engine/backend.hpp"

namespace vecprop {

KeptRows::KeptRows(const Table& table, const Columns& targets)
    : cells_(table.numbers()),
      mapped_(table.cells().mapped),
      workers_(table.cells().threads),
      count_(cells_.rows) {
  for (std::size_t column = 0; column < cells_.columns; ++column) {
    gaps_.push_back(table.summary(column).missing);
  }
  std::ranges::copy_if(targets, std::back_inserter(gappy_targets_),
                       [&](std::size_t column) { return gaps_[column] > 0; });
  if (gappy_targets_.empty()) return;
  count_ = 0;
  for (std::size_t row = 0; row < cells_.rows; ++row) {
    if (row % grain == 0) kept_before_.push_back(count_);
    if (!any_missing(cells_, row, gappy_targets_)) {
      ++count_;
      continue;
    }
    for (std::size_t column = 0; column < cells_.columns; ++column) {
      gaps_[column] -= table::is_gap(cells_(row, column)) ? 1 : 0;
    }
  }
}

MatrixView KeptRows::numbers(const Columns& columns) {
  return with_precision(cells_.precision, [&]<class T>(T) -> MatrixView {
    const T* values = static_cast<const T*>(cells_.data);
    if (side_by_side(columns)) return {values + columns[0], count_, columns.size(), cells_.stride};
    return build<T>(columns.size(), [&](std::size_t row, T* to, std::size_t /*worker*/) {
      for (const std::size_t column : columns) *to++ = values[row * cells_.stride + column];
    });
  });
}

}  // namespace vecprop
