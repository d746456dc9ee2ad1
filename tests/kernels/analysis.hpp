#pragma once

#include <algorithm>
#include <cmath>

#include "tests/kernels/problem.hpp"
#include "tests/kernels/rounding.hpp"

namespace vecprop::kernels::testing {

/// One row's way through a network, with a bound on the rounding error of each number.
template <class T>
class Analysis {
  using Number = Rounded<T>;

 public:
  Analysis(const Problem<T>& problem, const Numbers<T>& parameters, size_t row)
      : problem_(problem), parameters_(parameters), values_(1) {
    for (size_t i = 0; i < problem.layers[0].inputs; ++i) {
      values_[0].push_back(Number{problem.inputs.scaled(row, i)}.rounded());
    }
    for (const LayerPlan& layer : problem.layers) forward(layer);
    judge(row);
  }

  [[nodiscard]] const Numbers<T>& outputs() const { return values_.back(); }
  [[nodiscard]] Number loss() const { return loss_; }

  /// Calls `take(layer, position, derivative)` for each parameter, from the last layer on. What it
  /// does to a layer's parameters shows in the deltas before that layer only if `eager`.
  template <class Take>
  void backward(bool eager, const Take& take) {
    for (size_t index = problem_.layers.size(); index-- > 0;) {
      const LayerPlan& layer = problem_.layers[index];
      const Numbers<T> deltas = deltas_;
      if (!eager && index > 0) send_back(index);
      values_[index].push_back(one);
      for (size_t input = 0; input <= layer.inputs; ++input) {
        for (size_t unit = 0; unit < layer.units; ++unit) {
          take(index, parameter_at(layer, input, unit), deltas[unit] * values_[index][input]);
        }
      }
      if (eager && index > 0) send_back(index);
    }
  }

 private:
  static constexpr Number one{1};

  static Number exp(Number x) {
    return x.through([](double v) { return std::exp(v); });
  }
  static Number log(Number x) {
    return x.through([](double v) { return std::log(v); });
  }
  static Number sigmoid(Number x) {
    return x.through([](double v) { return 1 / (1 + std::exp(-v)); });
  }
  static Number relu(Number x) {
    return x.through([](double v) { return std::max(v, 0.0); });
  }
  static Number abs(Number x) { return {std::abs(x.value), x.error}; }

  // A value and its slope. Near a jump, the slope's error spans both sides.
  static std::pair<Number, Number> activate(Activation activation, Number z) {
    if (activation == Activation::sigmoid) return {sigmoid(z), sigmoid(z) * (one - sigmoid(z))};
    if (activation == Activation::tanh) {
      const Number y = z.through([](double v) { return std::tanh(v); });
      return {y, one - y * y};
    }
    if (activation == Activation::relu) {
      return {relu(z), z.through([](double v) { return v > 0 ? 1.0 : 0.0; })};
    }
    if (activation == Activation::silu) {
      return {z * sigmoid(z), sigmoid(z) + z * sigmoid(z) * (one - sigmoid(z))};
    }
    return {z, one};
  }

  // The loss of one output, and its derivative.
  [[nodiscard]] std::pair<Number, Number> measure(Number e) const {
    if (problem_.loss == Loss::mse) return {e * e, e + e};
    if (problem_.loss == Loss::half_sse) return {e * e * Number{0.5}, e};
    if (problem_.loss == Loss::mae) {
      return {abs(e), e.through([](double v) { return std::copysign(v != 0, v); })};
    }
    const Number slope = e.through([](double v) { return std::clamp(v, -1.0, 1.0); });
    return {slope * (e - slope * Number{0.5}), slope};
  }

  void forward(const LayerPlan& layer) {
    sums_.clear();
    Numbers<T> values;
    slopes_.emplace_back();
    for (size_t unit = 0; unit < layer.units; ++unit) {
      Sum<T> sum;
      sum += parameters_[layer.biases + unit];
      for (size_t input = 0; input < layer.inputs; ++input) {
        sum += parameters_[parameter_at(layer, input, unit)] * values_.back()[input];
      }
      const auto [value, slope] = activate(layer.activation, sums_.emplace_back(sum.total()));
      values.push_back(value);
      slopes_.back().push_back(slope);
    }
    if (layer.activation == Activation::softmax) {
      const Number top = *std::max_element(sums_.begin(), sums_.end(),
                                           [](Number a, Number b) { return a.value < b.value; });
      Sum<T> powers;
      for (Number& sum : sums_) powers += exp(sum = sum - top);
      log_total_ = log(powers.total());
      for (size_t i = 0; i < layer.units; ++i) values[i] = exp(sums_[i]) * exp(-log_total_);
    }
    values_.push_back(values);
  }

  void judge(size_t row) {
    const bool softmax = problem_.layers.back().activation == Activation::softmax;
    const bool entropy = problem_.loss == Loss::cross_entropy;
    const Numbers<T>& y = outputs();
    Sum<T> loss;
    Sum<T> coupling;  // how each softmax output bears on the others
    for (size_t i = 0; i < y.size(); ++i) {
      const Number target = target_of(row, i);
      if (!entropy) {
        const auto [term, derivative] = measure(y[i] - target);
        loss += term;
        coupling += derivative * y[i];
        deltas_.push_back(derivative * (softmax ? y[i] : slopes_.back()[i]));
      } else if (softmax) {
        loss += target * (log_total_ - sums_[i]);
        coupling += -target;
        deltas_.push_back(-target);
      } else {
        loss += relu(sums_[i]) - sums_[i] * target + log(one + exp(-abs(sums_[i])));
        deltas_.push_back(y[i] - target);
      }
    }
    const Number weight{problem_.weighted ? problem_.weights.scaled(row, 0) : 1};
    for (size_t i = 0; i < y.size(); ++i) {
      deltas_[i] = (softmax ? deltas_[i] - y[i] * coupling.total() : deltas_[i]) * weight;
    }
    loss_ = loss.total() * weight;
  }

  [[nodiscard]] Number target_of(size_t row, size_t output) const {
    if (!problem_.classes) return Number{problem_.targets.scaled(row, output)}.rounded();
    return {problem_.targets.scaled(row, 0) == static_cast<double>(output) ? 1.0 : 0.0};
  }

  void send_back(size_t index) {
    const LayerPlan& layer = problem_.layers[index];
    Numbers<T> earlier;
    for (size_t input = 0; input < layer.inputs; ++input) {
      Sum<T> sum;
      for (size_t unit = 0; unit < layer.units; ++unit) {
        sum += parameters_[parameter_at(layer, input, unit)] * deltas_[unit];
      }
      earlier.push_back(sum.total() * slopes_[index - 1][input]);
    }
    deltas_ = earlier;
  }

  const Problem<T>& problem_;
  const Numbers<T>& parameters_;
  std::vector<Numbers<T>> values_;  ///< the inputs, and then each layer's
  std::vector<Numbers<T>> slopes_;
  Numbers<T> sums_;  ///< of the last layer; for softmax, less the largest
  Number log_total_;
  Number loss_;
  Numbers<T> deltas_;
};

}  // namespace vecprop::kernels::testing
