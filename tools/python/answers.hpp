#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "vecprop/model.hpp"

// Predictions for rows that nobody has looked at: NaN is a missing value, and infinity an error.

namespace vecprop::python {

/// False if a value is NaN or infinite, and rarely for values near the largest of their type.
[[nodiscard]] bool surely_finite(const MatrixView& rows);

/// The view, with `gaps` set if it has any. Throws DataError for infinity, or for a gap that the
/// model cannot fill. Messages count the rows from `first_row`.
[[nodiscard]] MatrixView vetted(const Model& model, MatrixView rows, std::size_t first_row = 0);

/// Where answers go: the outputs, or else the number of each row's class.
struct Answers {
  MutableMatrixView outputs = {};
  std::int64_t* classes = nullptr;
};

/// With a predictor of that model, which the caller keeps from call to call.
void answer(const Model& model, Predictor& predictor, const MatrixView& rows,
            const Answers& answers, std::size_t first_row = 0);

void answer(const Model& model, Execution execution, const MatrixView& rows,
            const Answers& answers);

/// For rows that lie column by column. They are gathered lot by lot, which spares a copy of all.
void answer(const Model& model, Execution execution, std::span<const MatrixView> columns,
            const Answers& answers);

}  // namespace vecprop::python
