#pragma once

#include <cstddef>
#include <span>

#include "vecprop/model.hpp"

// A classifier without softmax gives scores. Its probabilities are their shares of the total, once
// they are raised so that none is negative.

namespace vecprop {

[[nodiscard]] bool gives_scores(const Model& model);

/// From scores to probabilities.
void normalise_scores(const MutableMatrixView& scores);

/// From the derivatives of `scores` to those of their probabilities.
void normalise_derivatives(const MutableMatrixView& scores, const MutableMatrixView& derivatives);

/// Throws DataError, naming the row, if a probability is no number.
[[nodiscard]] std::size_t most_probable(std::span<const double> probabilities, std::size_t row);

}  // namespace vecprop
