#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "engine/columns/selection.hpp"
#include "engine/parallel/reduce.hpp"
#include "engine/table/cells.hpp"
#include "engine/table/memory.hpp"

namespace vecprop {

[[nodiscard]] inline bool any_missing(const MatrixView& cells, std::size_t row,
                                      const Columns& columns) {
  return std::ranges::any_of(columns,
                             [&](std::size_t column) { return table::is_gap(cells(row, column)); });
}

/// The rows of a table that have all their targets, and matrices with a line for each of them.
class KeptRows {
 public:
  KeptRows(const Table& table, const Columns& targets);

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] bool are_all() const { return count_ == cells_.rows; }
  /// The missing cells that these rows have in a column of the table.
  [[nodiscard]] std::size_t gaps(std::size_t column) const { return gaps_[column]; }
  [[nodiscard]] std::size_t threads() const { return workers_.threads(); }

  /// A new matrix, of which `fill(row of the table, values, worker)` writes each line. Each worker
  /// meets its rows in rising order, and of several faults the first is reported.
  template <class T, class Fill>
  MatrixView build(std::size_t width, const Fill& fill) {
    const std::shared_ptr<void> room = table::make_room(count_ * width * sizeof(T), mapped_);
    hold(room);
    T* const values = static_cast<T*>(room.get());
    const auto fill_chunk = [&](const Chunk& chunk) {
      if (chunk.begin == chunk.end) return;
      T* to = values + width * (are_all() ? chunk.begin : kept_before_[chunk.begin / grain]);
      for (std::size_t row = chunk.begin; row < chunk.end; ++row) {
        if (any_missing(cells_, row, gappy_targets_)) continue;
        fill(row, to, chunk.worker);
        to += width;
      }
    };
    reduce(workers_, Chunks(cells_.rows, grain, 400 * width), fill_chunk, [](std::size_t) {});
    return {values, count_, width};
  }

  /// Whether the table's own cells are a matrix of these columns.
  [[nodiscard]] bool side_by_side(const Columns& columns) const {
    return are_all() && columns == consecutive(columns[0], columns.size());
  }
  /// A view of those, or else of a copy.
  [[nodiscard]] MatrixView numbers(const Columns& columns);

  /// Whoever takes this keeps all the views valid, as long as the table lives.
  [[nodiscard]] std::vector<std::shared_ptr<void>> take_memory() { return std::move(memory_); }
  void hold(std::shared_ptr<void> memory) { memory_.push_back(std::move(memory)); }

 private:
  static constexpr std::size_t grain = 256;

  MatrixView cells_;
  bool mapped_;
  Workers workers_;
  std::size_t count_;
  std::vector<std::size_t> gaps_;
  Columns gappy_targets_;
  std::vector<std::size_t> kept_before_;  ///< each run of `grain` rows, unless all are kept
  std::vector<std::shared_ptr<void>> memory_;
};

}  // namespace vecprop
