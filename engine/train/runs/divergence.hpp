#pragma once

#include <functional>
#include <optional>

#include "engine/objective/problem.hpp"
#include "vecprop/options.hpp"

namespace vecprop {

/// Tells a run that diverges from rows whose loss was out of range to begin with.
class DivergenceCheck {
 public:
  /// `first_sum` gives the kernels' sum of the losses at the first weights, and is called at most
  /// once. The problem and the options must outlive the check.
  DivergenceCheck(const Problem& training, const TrainOptions& options, const Network& start,
                  std::function<double()> first_sum);

  /// Throws DivergenceError or DataError if the sum over the training rows has grown too large.
  void operator()(double sum, std::size_t epoch);

 private:
  const Problem& training_;
  const TrainOptions& options_;
  Precision precision_;
  double unit_errors_;
  std::function<double()> find_first_sum_;
  std::optional<double> first_sum_;
};

}  // namespace vecprop
