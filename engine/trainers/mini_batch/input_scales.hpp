#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "engine/io/archive.hpp"
#include "kernels/table.hpp"

namespace vecprop {

/// Of two padded lines: `count` is a multiple of line_values.
template <class T>
[[nodiscard]] T line_product(const T* first, const T* second, std::size_t count) {
  std::array<T, kernels::line_values<T>> parts{};
  for (std::size_t at = 0; at < count; at += parts.size()) {
#pragma GCC unroll 4  // unrolled whole, GCC would not keep the parts in lanes
    for (std::size_t i = 0; i < kernels::line_values<T>; ++i)
      parts[i] += first[at + i] * second[at + i];
  }
  // By halves, since one chain of sums would take longer than the products.
  for (std::size_t half = parts.size() / 2; half > 0; half /= 2) {
    for (std::size_t i = 0; i < half; ++i) parts[i] += parts[half + i];
  }
  return parts[0];
}

/// A learned scale for each input (after Holzmüller, Grinsztajn and Steinwart, 2024), so that an
/// input can gain or lose weight in all units at once. The scale stays folded into that input's
/// line of weights, and the network remains a plain one: Adam moves the scale's logarithm, and the
/// line then grows with the scale and takes steps in proportion to it.
template <class T>
class InputScales {
 public:
  explicit InputScales(std::size_t inputs) : states_(inputs) {}

  /// Steps one input's scale by `own`, and returns what `step` becomes for its line of weights.
  [[nodiscard]] kernels::AdamStep<T> adapt(kernels::AdamStep<T> step,
                                           const kernels::AdamStep<T>& own, std::size_t input,
                                           std::size_t count, const T* sums, const T* weights) {
    const T slope = line_product(sums, weights, count);
    auto& [scale, mean, square] = states_[input];
    mean = own.beta1 * mean + own.gain1 * slope;
    square = own.beta2 * square + own.gain2 * slope * slope;
    const T move = own.rate * mean / (std::sqrt(square) + own.epsilon);
    const T next =
        std::clamp(move > 0 ? scale / (1 + move) : scale * (1 - move), 1 / widest, widest);
    step.keep *= next / scale;
    step.rate *= scale = next;
    return step;
  }

  void visit(Archive& archive) { archive.sized(states_); }

 private:
  static constexpr T widest = 32;

  struct State {
    T scale = 1;
    T mean = 0;
    T square = 0;

    void visit(Archive& archive) { archive(scale, mean, square); }
  };
  std::vector<State> states_;
};

}  // namespace vecprop
