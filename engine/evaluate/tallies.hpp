#pragma once

#include <cstddef>
#include <vector>

#include "vecprop/metrics.hpp"

// Running totals that metrics follow from.

namespace vecprop {

/// One output's truths and predictions.
class RegressionTally {
 public:
  /// Sums are taken about one typical pair, so that a large offset does not swallow the variance.
  /// Squares are taken in a unit near `spread`, so that they stay within f64.
  RegressionTally(double truth, double prediction, double spread);

  void add(double truth, double prediction, double weight);
  void add(const RegressionTally& part);
  [[nodiscard]] RegressionMetrics metrics() const;

 private:
  struct Side {
    double origin;
    double sum = 0;
    double squares = 0;
  };

  Side truth_;
  Side prediction_;
  double per_unit_;  ///< a power of two, so it adds no rounding
  double products_ = 0;
  double weight_ = 0;
  double squared_errors_ = 0;
  double errors_ = 0;
  double relative_errors_ = 0;
  double max_error_ = 0;
  bool zero_truth_ = false;
};

/// The metrics over all outputs, from those of each.
[[nodiscard]] RegressionMetrics pooled(const std::vector<RegressionMetrics>& outputs);

/// `log_loss` is the weighted sum over the rows.
[[nodiscard]] ClassificationMetrics classification_metrics(
    std::vector<std::vector<double>> confusion, double log_loss);

}  // namespace vecprop
