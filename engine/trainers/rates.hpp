#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "vecprop/options.hpp"

namespace vecprop {

/// The rate of each layer's weights and then of its biases, from options that are filled in.
[[nodiscard]] inline std::vector<double> rates_of(const TrainOptions& options, std::size_t layers) {
  std::vector<double> rates;
  for (std::size_t layer = 0; layer < layers; ++layer) {
    for (const auto* given :
         {&options.rate, options.bias_rate.empty() ? &options.rate : &options.bias_rate}) {
      rates.push_back((*given)[given->size() == 1 ? 0 : layer]);
    }
  }
  return rates;
}

/// The share of the rate to use when a fraction `done` of the run is over.
[[nodiscard]] inline double rate_factor(Schedule schedule, double done) {
  if (schedule == Schedule::constant) return 1;
  // Both rise in a line from 1/25 of the rate, and then fall along half a cosine.
  const double rise = schedule == Schedule::one_cycle ? 0.3 : 0.02;
  if (done < rise) return 0.04 + 0.96 * done / rise;
  return 0.5 + 0.5 * std::cos(std::numbers::pi * std::min(1.0, (done - rise) / (1 - rise)));
}

/// Where some steps lie in the run, as fractions of it.
struct Stretch {
  std::size_t steps;
  double start;
  double step_length;

  [[nodiscard]] double middle_of(std::size_t step) const {
    return start + (static_cast<double>(step) + 0.5) * step_length;
  }
};

}  // namespace vecprop
