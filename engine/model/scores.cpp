#include "engine/model/scores.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/backend.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

template <class T>
struct Shares {
  Shares(const T* scores, std::size_t count)
      : lowest(static_cast<std::size_t>(std::min_element(scores, scores + count) - scores)),
        floor(std::min<T>(0, scores[lowest])) {
    for (std::size_t i = 0; i < count; ++i) total += scores[i] - floor;
  }

  std::size_t lowest;
  T floor;
  T total = 0;
};

/// The quotient rule. A floor below zero moves with the lowest score.
template <class Score, class T>
void normalise_row(const Score* scores, std::size_t count, T* derivatives, std::size_t inputs) {
  const Shares<Score> shares(scores, count);
  for (std::size_t input = 0; input < inputs; ++input, ++derivatives) {
    const double floor = shares.floor < 0 ? derivatives[shares.lowest * inputs] : 0;
    double total = 0;
    for (std::size_t i = 0; i < count; ++i) total += derivatives[i * inputs] - floor;
    for (std::size_t i = 0; i < count; ++i) {
      const double share = (scores[i] - shares.floor) / shares.total;
      T& value = derivatives[i * inputs];
      value =
          shares.total == 0 ? 0 : static_cast<T>((value - floor - share * total) / shares.total);
    }
  }
}

}  // namespace

bool gives_scores(const Model& model) {
  return model.schema().task() == Task::classify &&
         model.network().shape().layers.back().activation != Activation::softmax;
}

void normalise_scores(const MutableMatrixView& scores) {
  const std::size_t count = scores.columns;
  with_precision(scores.precision, [&]<class T>(T) {
    for (std::size_t row = 0; row < scores.rows; ++row) {
      T* line = static_cast<T*>(scores.data) + row * scores.stride;
      const Shares<T> shares(line, count);
      for (std::size_t i = 0; i < count; ++i) {
        line[i] =
            shares.total == 0 ? 1 / static_cast<T>(count) : (line[i] - shares.floor) / shares.total;
      }
    }
  });
}

void normalise_derivatives(const MutableMatrixView& scores, const MutableMatrixView& derivatives) {
  with_precision(scores.precision, [&]<class Score>(Score) {
    with_precision(derivatives.precision, [&]<class T>(T) {
      for (std::size_t row = 0; row < scores.rows; ++row) {
        normalise_row(static_cast<const Score*>(scores.data) + row * scores.stride, scores.columns,
                      static_cast<T*>(derivatives.data) + row * derivatives.stride,
                      derivatives.columns / scores.columns);
      }
    });
  });
}

std::size_t most_probable(std::span<const double> probabilities, std::size_t row) {
  if (std::ranges::any_of(probabilities, [](double value) { return std::isnan(value); })) {
    throw DataError(
        fmt::format("row {} has no class: an input is not finite, or far too large", row + 1));
  }
  return static_cast<std::size_t>(std::ranges::max_element(probabilities) - probabilities.begin());
}

}  // namespace vecprop
