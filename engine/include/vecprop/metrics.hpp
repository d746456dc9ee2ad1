#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "vecprop/execution.hpp"
#include "vecprop/matrix.hpp"
#include "vecprop/model.hpp"

namespace vecprop {

/// Errors in raw units. What the data leaves undefined is empty.
struct RegressionMetrics {
  double rmse = 0;
  double mae = 0;
  double max_error = 0;
  std::optional<double> mape;  ///< in percent; undefined if a target is 0
  std::optional<double> r2;    ///< undefined for a constant target
  std::optional<double> r;     ///< Pearson's; undefined if either side is constant
};

struct ClassificationMetrics {
  double accuracy = 0;
  double log_loss = 0;
  double f1 = 0;  ///< the mean over the classes that occur or are predicted
  /// confusion[true class][predicted class], in rows (in their weights, if they have any).
  std::vector<std::vector<double>> confusion;
};

struct Metrics {
  std::size_t rows = 0;
  /// Over all outputs: errors are pooled, r2 and r are the mean of those that are defined.
  std::optional<RegressionMetrics> regression;
  std::vector<RegressionMetrics> by_output;
  std::optional<ClassificationMetrics> classification;
};

/// How well a model predicts labelled rows.
[[nodiscard]] Metrics evaluate(const Model& model, const RowSource& rows, Execution execution = {});

}  // namespace vecprop
