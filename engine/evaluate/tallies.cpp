#include "engine/evaluate/tallies.hpp"

#include <algorithm>
#include <cmath>

namespace vecprop {
namespace {

/// The mean of the values that are defined.
std::optional<double> mean_of(const std::vector<RegressionMetrics>& outputs,
                              std::optional<double> RegressionMetrics::* field) {
  double sum = 0;
  double count = 0;
  for (const RegressionMetrics& output : outputs) {
    sum += (output.*field).value_or(0);
    count += (output.*field).has_value() ? 1 : 0;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

}  // namespace

RegressionTally::RegressionTally(double truth, double prediction, double spread)
    : truth_{truth},
      prediction_{prediction},
      per_unit_(spread == 0 ? 1 : std::ldexp(1.0, -std::ilogb(spread))) {}

void RegressionTally::add(double truth, double prediction, double weight) {
  const double y = (truth - truth_.origin) * per_unit_;
  const double p = (prediction - prediction_.origin) * per_unit_;
  const double error = std::abs(prediction - truth);
  truth_.sum += weight * y;
  truth_.squares += weight * y * y;
  prediction_.sum += weight * p;
  prediction_.squares += weight * p * p;
  products_ += weight * y * p;
  weight_ += weight;
  squared_errors_ += weight * (error * per_unit_) * (error * per_unit_);
  errors_ += weight * error;
  relative_errors_ += truth == 0 ? 0 : weight * error / std::abs(truth);
  max_error_ = std::max(max_error_, error);
  zero_truth_ |= truth == 0;
}

void RegressionTally::add(const RegressionTally& part) {
  truth_.sum += part.truth_.sum;
  truth_.squares += part.truth_.squares;
  prediction_.sum += part.prediction_.sum;
  prediction_.squares += part.prediction_.squares;
  products_ += part.products_;
  weight_ += part.weight_;
  squared_errors_ += part.squared_errors_;
  errors_ += part.errors_;
  relative_errors_ += part.relative_errors_;
  max_error_ = std::max(max_error_, part.max_error_);
  zero_truth_ |= part.zero_truth_;
}

RegressionMetrics RegressionTally::metrics() const {
  const auto scatter = [&](const Side& side) {
    return side.squares - side.sum / weight_ * side.sum;
  };
  RegressionMetrics found;
  found.rmse = std::sqrt(squared_errors_ / weight_) / per_unit_;
  found.mae = errors_ / weight_;
  found.max_error = max_error_;
  if (!zero_truth_) found.mape = 100 * relative_errors_ / weight_;
  if (scatter(truth_) > 0) found.r2 = 1 - squared_errors_ / scatter(truth_);
  if (scatter(truth_) > 0 && scatter(prediction_) > 0) {
    const double joint = products_ - truth_.sum / weight_ * prediction_.sum;
    found.r =
        std::clamp(joint / std::sqrt(scatter(truth_)) / std::sqrt(scatter(prediction_)), -1.0, 1.0);
  }
  return found;
}

RegressionMetrics pooled(const std::vector<RegressionMetrics>& outputs) {
  if (outputs.size() == 1) return outputs.front();
  const auto count = static_cast<double>(outputs.size());
  RegressionMetrics all;
  for (const RegressionMetrics& output : outputs) {
    all.rmse = std::hypot(all.rmse, output.rmse);
    all.mae += output.mae / count;
    all.max_error = std::max(all.max_error, output.max_error);
  }
  all.rmse /= std::sqrt(count);
  if (std::ranges::all_of(outputs, [](const auto& output) { return output.mape.has_value(); })) {
    all.mape = mean_of(outputs, &RegressionMetrics::mape);
  }
  all.r2 = mean_of(outputs, &RegressionMetrics::r2);
  all.r = mean_of(outputs, &RegressionMetrics::r);
  return all;
}

ClassificationMetrics classification_metrics(std::vector<std::vector<double>> confusion,
                                             double log_loss) {
  const std::size_t classes = confusion.size();
  std::vector<double> involved(classes);  // as the truth, plus as the prediction
  double total = 0;
  for (std::size_t truth = 0; truth < classes; ++truth) {
    for (std::size_t predicted = 0; predicted < classes; ++predicted) {
      const double weight = confusion[truth][predicted];
      involved[truth] += weight;
      involved[predicted] += weight;
      total += weight;
    }
  }
  double right = 0;
  double f1 = 0;
  double occurring = 0;
  for (std::size_t i = 0; i < classes; ++i) {
    if (involved[i] == 0) continue;
    right += confusion[i][i];
    f1 += 2 * confusion[i][i] / involved[i];
    ++occurring;
  }
  return {right / total, log_loss / total, f1 / occurring, std::move(confusion)};
}

}  // namespace vecprop
