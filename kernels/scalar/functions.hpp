#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "kernels/assembly.hpp"
#include "kernels/plan.hpp"

// Scaling, activations and losses as the textbooks write them, for one row.

namespace vecprop::kernels::scalar {

/// The values of one row, `step` apart.
template <class T>
struct Strided {
  T* data;
  std::size_t step;

  T& operator[](std::size_t i) const { return data[i * step]; }
};

template <class T>
T read(const Columns& from, std::size_t row, std::size_t column) {
  const double raw = from.assembly != nullptr
                         ? assembled_input(*from.assembly, from.first_row + row, column)
                         : stored_value(from, row, column);
  if (from.fill != nullptr && std::isnan(raw)) return static_cast<T>(from.fill[column]);
  if (from.center == nullptr) return static_cast<T>(raw);
  return static_cast<T>((raw - from.center[column]) * from.factor[column]);
}

template <class T>
T sigmoid(T x) {
  return 1 / (1 + std::exp(-x));
}

/// ln Σ e^z, as the largest z and the rest.
template <class T>
std::pair<T, T> log_sum_exp(Strided<T> z, std::size_t count) {
  T top = z[0];
  for (std::size_t i = 1; i < count; ++i) top = std::max(top, z[i]);
  T sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += std::exp(z[i] - top);
  return {top, std::log(sum)};
}

/// In place. SiLU's slope does not follow from its value, so it goes to `slopes` if that has data.
template <class T>
void activate(Activation activation, Strided<T> values, Strided<T> slopes, std::size_t count) {
  if (activation == Activation::softmax) {
    const auto [top, rest] = log_sum_exp(values, count);
    for (std::size_t i = 0; i < count; ++i) values[i] = std::exp(values[i] - top) / std::exp(rest);
    return;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const T x = values[i];
    if (activation == Activation::sigmoid) values[i] = sigmoid(x);
    if (activation == Activation::tanh) values[i] = std::tanh(x);
    if (activation == Activation::relu) values[i] = x < 0 ? 0 : x;
    if (activation == Activation::silu) {
      const T gate = sigmoid(x);
      values[i] = gate == 0 ? 0 : x * gate;
      if (slopes.data != nullptr) slopes[i] = gate == 1 ? 1 : gate + values[i] * (1 - gate);
    }
  }
}

/// `kept` is the unit's value, or SiLU's slope.
template <class T>
T slope(Activation activation, T kept) {
  if (activation == Activation::sigmoid) return kept * (1 - kept);
  if (activation == Activation::tanh) return 1 - kept * kept;
  if (activation == Activation::relu) return kept > 0 ? 1 : 0;
  return activation == Activation::silu ? kept : 1;
}

/// The loss of one error, and its derivative.
template <class T>
std::pair<T, T> error_loss(Loss loss, T e) {
  const T sign = static_cast<T>((e > 0) - (e < 0));
  if (loss == Loss::mse) return {e * e, 2 * e};
  if (loss == Loss::mae) return {std::abs(e), sign};
  if (loss == Loss::huber && std::abs(e) > 1) return {std::abs(e) - T{0.5}, sign};
  return {e * e / 2, e};
}

template <class T, class Target>
T cross_entropy(Activation activation, Strided<T> z, const Target& target, Strided<T> deltas,
                std::size_t count) {
  T loss = 0;
  if (activation == Activation::sigmoid) {
    for (std::size_t i = 0; i < count; ++i) {
      loss += std::max<T>(z[i], 0) - z[i] * target(i) + std::log1p(std::exp(-std::abs(z[i])));
      deltas[i] = sigmoid(z[i]) - target(i);
    }
    return loss;
  }
  const auto [top, rest] = log_sum_exp(z, count);
  T mass = 0;
  for (std::size_t i = 0; i < count; ++i) mass += target(i);
  for (std::size_t i = 0; i < count; ++i) {
    loss += target(i) * (top - z[i] + rest);
    deltas[i] = mass * std::exp(z[i] - top) / std::exp(rest) - target(i);
  }
  return loss;
}

/// From the output layer's sums to the row's loss and the deltas.
template <class T, class Target>
T apply_loss(Loss loss, Activation activation, Strided<T> values, const Target& target,
             Strided<T> deltas, std::size_t count) {
  if (loss == Loss::cross_entropy) return cross_entropy(activation, values, target, deltas, count);
  activate(activation, values, deltas, count);
  T total = 0;
  T mean = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const auto [term, derivative] = error_loss(loss, values[i] - target(i));
    total += term;
    mean += derivative * values[i];
    deltas[i] =
        derivative * slope(activation, activation == Activation::silu ? deltas[i] : values[i]);
  }
  if (activation == Activation::softmax) {
    for (std::size_t i = 0; i < count; ++i) deltas[i] = values[i] * (deltas[i] - mean);
  }
  return total;
}

}  // namespace vecprop::kernels::scalar
