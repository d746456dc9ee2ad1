#include "vecprop/metrics.hpp"

#include <cmath>

#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"

namespace vecprop::testing {
namespace {

ON_EVERY_BACKEND(Evaluate);

// With a model that passes its inputs on, a test chooses the predictions.
Metrics metrics_of(const Rows& rows, Execution execution) {
  const Model model = identity_model(rows.inputs.columns, Activation::linear, Precision::f64);
  return evaluate(model, rows.source(), execution);
}

Metrics class_metrics_of(const Rows& rows, Execution execution) {
  const Model model = identity_model(rows.inputs.columns, Activation::softmax, Precision::f64);
  return evaluate(as_classifier(model), rows.source(), execution);
}

std::vector<double> figures(const Metrics& metrics) {
  const RegressionMetrics& m = metrics.regression.value();
  return {m.rmse, m.mae, m.max_error, m.mape.value(), m.r2.value(), m.r.value()};
}

const Matrix truth{1, {2.1, 3.2, 5.3, 7.1, 11.9}};
const Matrix guesses{1, {2.9, 2.7, 5.0, 7.2, 11.1}};

TEST_P(Evaluate, GivesTheKnownFigures) {
  const Metrics metrics = metrics_of({guesses, truth}, execution());
  EXPECT_EQ(metrics.rows, 5U);
  EXPECT_FALSE(metrics.classification);
  const RegressionMetrics& errors = metrics.regression.value();
  EXPECT_NEAR(errors.r2.value(), 0.972618, 1e-6);
  EXPECT_NEAR(errors.rmse, 0.570964, 1e-6);
  EXPECT_NEAR(errors.mae, 0.5, 1e-12);
  EXPECT_NEAR(errors.max_error, 0.8, 1e-12);
  EXPECT_NEAR(errors.mape.value(), 13.50235, 1e-5);
}

TEST_P(Evaluate, TellsCorrelationFromFit) {
  Matrix shifted = truth;
  for (double& value : shifted.values) value += 5;
  const RegressionMetrics errors = metrics_of({shifted, truth}, execution()).regression.value();
  EXPECT_NEAR(errors.r.value(), 1, 1e-12);
  EXPECT_NEAR(errors.r2.value(), -1.099852, 1e-6);
}

TEST_P(Evaluate, LeavesTheUndefinedEmpty) {
  const Matrix varied = random_matrix(1000, 1, 1);
  const Matrix constant{1, std::vector(1000, 14.62)};
  const RegressionMetrics flat = metrics_of({varied, constant}, execution()).regression.value();
  EXPECT_FALSE(flat.r2);
  EXPECT_FALSE(flat.r);
  EXPECT_TRUE(flat.mape);
  EXPECT_FALSE(metrics_of({constant, varied}, execution()).regression.value().r);

  const RegressionMetrics zero =
      metrics_of({guesses, {1, {1, 2, 0, 4, 5}}}, execution()).regression.value();
  EXPECT_FALSE(zero.mape);
  EXPECT_TRUE(zero.r2);
}

TEST_P(Evaluate, KeepsItsPrecisionFarFromZero) {
  Rows rows{guesses, truth};
  for (double& value : rows.inputs.values) value += 1e9;
  for (double& value : rows.targets.values) value += 1e9;
  EXPECT_NEAR(metrics_of(rows, execution()).regression.value().r2.value(), 0.972618, 1e-6);
}

TEST_P(Evaluate, HoldsForTargetsWhoseSquaresLeaveF64) {
  for (const double unit : {1e-200, 1e200}) {
    ModelParts parts = identity_model(2, Activation::linear, Precision::f64).parts();
    parts.output_scaling = {{0, 0}, {unit, unit}};
    Rows rows{{2}, {2}};
    for (std::size_t row = 0; row < truth.rows(); ++row) {
      rows.inputs.values.insert(rows.inputs.values.end(), 2, guesses(row, 0));
      rows.targets.values.insert(rows.targets.values.end(), 2, truth(row, 0) * unit);
    }
    const Metrics metrics = evaluate(Model(parts), rows.source(), execution());
    EXPECT_NEAR(metrics.regression.value().rmse / unit, 0.570964, 1e-6);
    EXPECT_NEAR(metrics.regression.value().r2.value(), 0.972618, 1e-6);
  }
}

TEST_P(Evaluate, PoolsErrorsOverOutputs) {
  const Metrics metrics = metrics_of({{2, {1, 7, 3, 9}}, {2, {1, 5, 3, 5}}}, execution());
  ASSERT_EQ(metrics.by_output.size(), 2U);
  EXPECT_EQ(metrics.by_output[0].rmse, 0);
  EXPECT_DOUBLE_EQ(metrics.by_output[1].rmse, std::sqrt(10.0));
  EXPECT_DOUBLE_EQ(metrics.regression.value().rmse, std::sqrt(5.0));
  EXPECT_DOUBLE_EQ(metrics.regression.value().mae, 1.5);
  EXPECT_EQ(metrics.regression.value().r2, 1);
}

TEST_P(Evaluate, CountsARowAsOftenAsItsWeight) {
  Rows weighted = smooth_rows(5000, 2, 2);
  weighted.targets(0, 0) = 0;  // in rows of weight 0: neither may show in a figure
  weighted.targets(3, 0) = 1e6;
  const Rows repeated = weigh(weighted);
  EXPECT_TRUE(all_near(figures(metrics_of(weighted, execution())),
                       figures(metrics_of(repeated, execution())), 1e-9));
}

TEST_P(Evaluate, ScoresClasses) {
  // Each row gives its favourite 5/8 and the others 1/8. The last class never occurs.
  const double up = std::log(5.0);
  const Rows rows{{4, {up, 0, 0, 0, up, 0, 0, 0, 0, up, 0, 0, 0, up, 0, 0, 0, up, 0, 0}},
                  {1, {0, 0, 0, 1, 2}}};
  const ClassificationMetrics scores = class_metrics_of(rows, execution()).classification.value();
  EXPECT_DOUBLE_EQ(scores.accuracy, 0.6);
  EXPECT_NEAR(scores.log_loss, -(3 * std::log(5.0 / 8) + 2 * std::log(1.0 / 8)) / 5, 1e-12);
  EXPECT_NEAR(scores.f1, (0.8 + 0.5 + 0) / 3, 1e-12);
  const std::vector<std::vector<double>> confusion = {
      {2, 1, 0, 0}, {0, 1, 0, 0}, {0, 1, 0, 0}, {0, 0, 0, 0}};
  EXPECT_EQ(scores.confusion, confusion);
}

TEST_P(Evaluate, WeighsClasses) {
  Rows weighted = clustered_rows({700, 400});
  const Rows repeated = weigh(weighted);
  const auto actual = class_metrics_of(weighted, execution()).classification.value();
  const auto expected = class_metrics_of(repeated, execution()).classification.value();
  EXPECT_EQ(actual.confusion, expected.confusion);
  EXPECT_NEAR(actual.log_loss, expected.log_loss, 1e-12);
}

TEST_P(Evaluate, GivesAFiniteLogLossForAConfidentMistake) {
  const Metrics metrics = class_metrics_of({{2, {1000, -1000}}, {1, {1}}}, execution());
  EXPECT_TRUE(std::isfinite(metrics.classification.value().log_loss));
  EXPECT_GT(metrics.classification.value().log_loss, 30);
}

}  // namespace
}  // namespace vecprop::testing
