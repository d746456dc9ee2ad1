#include "tools/python/answers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/scores.hpp"
#include "engine/network/layout.hpp"
#include "engine/parallel/workers.hpp"
#include "vecprop/error.hpp"

namespace vecprop::python {
namespace {

/// Many rows go in lots of about so many values, which are vetted while they are still in cache.
constexpr std::size_t values_of_a_lot = 1 << 15;
/// A multiple of every tile, and long enough to hide the wait for a lot's first tile.
constexpr std::size_t lot_grain = 1024;

/// A sum is finite only if all its terms are, and takes one instruction for a vector of them.
template <class T>
T sum_of(const T* values, std::size_t count) {
  std::array<T, 128 / sizeof(T)> sums{};
  std::size_t at = 0;
  for (; at + sums.size() <= count; at += sums.size()) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += values[at + i];
  }
  const T most = at == 0 ? 0 : std::reduce(sums.begin(), sums.end());
  return std::accumulate(values + at, values + count, most);
}

template <class T>
bool sums_are_finite(const MatrixView& rows) {
  const T* values = static_cast<const T*>(rows.data);
  if (rows.stride == rows.columns) return std::isfinite(sum_of(values, rows.rows * rows.columns));
  for (std::size_t row = 0; row < rows.rows; ++row) {
    if (!std::isfinite(sum_of(values + row * rows.stride, rows.columns))) return false;
  }
  return true;
}

void predict_vetted(const Model& model, Predictor& predictor, const MatrixView& rows,
                    const MutableMatrixView& outputs, std::size_t first_row) {
  // The kernels fetch the rows behind their arithmetic, so they go first. Gaps cost a second pass.
  predictor.predict(rows, outputs);
  if (rows.gaps) return;
  if (const MatrixView seen = vetted(model, rows, first_row); seen.gaps) {
    predictor.predict(seen, outputs);
  }
}

/// Where a thread gathers a lot.
using Room = std::vector<double>;

/// `lot_at(first row, count, room)` gives those rows.
template <class LotAt>
void answer_in_lots(const Model& model, Execution execution, std::size_t rows,
                    const Answers& answers, const LotAt& lot_at) {
  const std::size_t width = model.inputs() + model.outputs();
  const std::size_t length = divide_up(divide_up(values_of_a_lot, width), lot_grain) * lot_grain;
  const std::size_t lots = divide_up(rows, length);
  Workers workers(execution.threads);
  std::vector<Room> rooms(workers.threads());
  if (lots < 8 * workers.threads()) {
    Predictor predictor(model, execution);
    return answer(model, predictor, lot_at(0, rows, rooms[0]), answers);
  }
  std::vector<std::optional<Predictor>> predictors(workers.threads());
  workers.for_each(lots, [&](std::size_t lot, std::size_t worker) {
    std::optional<Predictor>& predictor = predictors[worker];
    if (!predictor) predictor.emplace(model, Execution{execution.backend, 1});
    const std::size_t first = lot * length;
    const std::size_t count = std::min(length, rows - first);
    const Answers part = answers.classes != nullptr ? Answers{.classes = answers.classes + first}
                                                    : Answers{answers.outputs.slice(first, count)};
    answer(model, *predictor, lot_at(first, count, rooms[worker]), part, first);
  });
}

}  // namespace

bool surely_finite(const MatrixView& rows) {
  if (rows.assembly != nullptr) return !rows.gaps;
  return rows.precision == Precision::f32 ? sums_are_finite<float>(rows)
                                          : sums_are_finite<double>(rows);
}

MatrixView vetted(const Model& model, MatrixView rows, std::size_t first_row) {
  if (rows.gaps || surely_finite(rows)) return rows;
  const bool fills = !model.parts().input_scaling.fill.empty();
  for (std::size_t row = 0; row < rows.rows; ++row) {
    for (std::size_t column = 0; column < rows.columns; ++column) {
      const double value = rows(row, column);
      rows.gaps = rows.gaps || std::isnan(value);
      if (std::isfinite(value) || (fills && std::isnan(value))) continue;
      throw DataError("X, row " + std::to_string(first_row + row + 1) + ", column " +
                      std::to_string(column + 1) +
                      (std::isinf(value)
                           ? ": infinity is not a finite number; NaN marks a gap"
                           : ": the value is NaN, and the model has none to fill in"));
    }
  }
  return rows;
}

void answer(const Model& model, Predictor& predictor, const MatrixView& rows,
            const Answers& answers, std::size_t first_row) {
  if (answers.classes == nullptr) {
    return predict_vetted(model, predictor, rows, answers.outputs, first_row);
  }
  const std::size_t width = model.outputs();
  std::vector<double> chances(rows.rows * width);
  predict_vetted(model, predictor, rows, {chances.data(), rows.rows, width}, first_row);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    answers.classes[row] =
        static_cast<std::int64_t>(most_probable({&chances[row * width], width}, first_row + row));
  }
}

void answer(const Model& model, Execution execution, const MatrixView& rows,
            const Answers& answers) {
  answer_in_lots(
      model, execution, rows.rows, answers,
      [&](std::size_t first, std::size_t count, Room&) { return rows.slice(first, count); });
}

void answer(const Model& model, Execution execution, std::span<const MatrixView> columns,
            const Answers& answers) {
  const std::size_t width = columns.size();
  answer_in_lots(model, execution, columns[0].rows, answers,
                 [&](std::size_t first, std::size_t count, Room& room) {
                   room.resize(count * width);
                   for (std::size_t i = 0; i < width; ++i) {
                     const MatrixView column = columns[i].slice(first, count);
                     for (std::size_t row = 0; row < count; ++row) {
                       room[row * width + i] = column(row, 0);
                     }
                   }
                   return MatrixView(room.data(), count, width);
                 });
}

}  // namespace vecprop::python
