#include <cmath>

#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"

namespace vecprop::testing {
namespace {

using enum Activation;

ON_EVERY_BACKEND(Derivatives);

Model scaled_model(const Shape& shape, std::size_t members = 1, bool classes = false) {
  ModelParts parts;
  for (std::size_t seed = 1; seed <= members; ++seed) {
    parts.networks.push_back(random_model(shape, Precision::f64, seed).network());
  }
  const auto scaling = [](std::size_t count) {
    Scaling made{random_matrix(1, count, 2).values, random_matrix(1, count, 3).values};
    for (double& spread : made.spread) spread = 1 + spread / 2;
    return made;
  };
  parts.input_scaling = scaling(shape.inputs);
  if (classes) return as_classifier(Model(parts));
  parts.output_scaling = scaling(shape.outputs());
  return Model(parts);
}

/// Every activation, hidden and last; narrow and wide layers; outputs beyond one group of eight;
/// few inputs for many outputs, which go through the mirror image.
std::vector<Model> models() {
  return {scaled_model({1, {{1, linear}}}),
          scaled_model({2, {{9, sigmoid}, {1, linear}}}),
          scaled_model({3, {{17, relu}, {2, linear}, {19, silu}}}),
          scaled_model({8, {{32, tanh}, {32, silu}, {3, sigmoid}}}, 3),
          scaled_model({5, {{3, silu}, {140, tanh}, {9, tanh}}}),
          scaled_model({20, {{4, relu}}}),
          scaled_model({1, {{5, sigmoid}, {7, tanh}, {2, linear}}}),
          scaled_model({2, {{20, silu}, {3, tanh}, {17, relu}, {9, linear}}}, 2),
          scaled_model({9, {{2, tanh}, {33, silu}, {18, linear}}}),
          scaled_model({17, {{70, relu}, {5, tanh}, {11, softmax}}}, 1, true),
          scaled_model({4, {{6, silu}, {2, softmax}}}, 2, true),
          scaled_model({4, {{6, tanh}, {3, linear}}}, 2, true),
          scaled_model({4, {{6, tanh}, {5, sigmoid}}}, 1, true)};
}

std::vector<double> central_differences(const Model& model, const Matrix& inputs) {
  constexpr double step = 1e-6;
  Matrix slopes{model.outputs() * model.inputs()};
  slopes.values.resize(inputs.rows() * slopes.columns);
  for (std::size_t input = 0; input < model.inputs(); ++input) {
    for (const double move : {step, -step}) {
      Matrix moved = inputs;
      for (std::size_t row = 0; row < inputs.rows(); ++row) moved(row, input) += move;
      const std::vector<double> outputs = model.predict(moved.view());
      for (std::size_t at = 0; at < outputs.size(); ++at) {
        slopes.values[at * model.inputs() + input] += outputs[at] / (2 * move);
      }
    }
  }
  return slopes.values;
}

TEST_P(Derivatives, EqualFiniteDifferencesAndTheScalarReference) {
  for (const Model& model : models()) {
    const Matrix inputs = random_matrix(19, model.inputs(), 4);
    const std::vector<double> found = model.derivatives(inputs.view(), execution());
    EXPECT_TRUE(all_near(found, central_differences(model, inputs), 1e-7));
    EXPECT_TRUE(all_near(found, model.derivatives(inputs.view(), {Backend::scalar}), 1e-12));
    EXPECT_TRUE(all_near(
        found, model.with_precision(Precision::f32).derivatives(inputs.view(), execution()), 1e-4));
  }
}

TEST_P(Derivatives, HaveTheSameBitsAloneInABatchAndOnThreads) {
  constexpr std::size_t rows = 130;
  for (const Model& exact : models()) {
    for (const Model& model : {exact, exact.with_precision(Precision::f32)}) {
      const Matrix inputs = random_matrix(rows, model.inputs(), 5);
      const std::size_t width = model.outputs() * model.inputs();
      const std::vector<double> all = model.derivatives(inputs.view(), {GetParam(), 2});
      if (GetParam() != Backend::scalar) {
        EXPECT_TRUE(same_bits(all, model.derivatives(inputs.view())));
      }
      Predictor predictor(model, {GetParam(), 1});
      std::vector<double> results(all.size());
      std::vector<double> outputs(rows * model.outputs());
      // What a failed step of a solver leaves in the scratch memory must not matter.
      const Matrix nans{model.inputs(), std::vector<double>(inputs.values.size(), NAN)};
      for (const std::size_t count : {std::size_t{1}, rows}) {
        predictor.derivatives(nans.view().slice(0, count), {results.data(), count, width});
      }
      std::size_t done = 0;
      for (const std::size_t count : {1, 1, 2, 3, 7, 16, 35, 65}) {
        predictor.derivatives(inputs.view().slice(done, count),
                              {&results[done * width], count, width},
                              {&outputs[done * model.outputs()], count, model.outputs()});
        done += count;
      }
      EXPECT_TRUE(same_bits(results, all));
      EXPECT_TRUE(same_bits(outputs, model.predict(inputs.view(), execution())));
    }
  }
}

TEST_P(Derivatives, FillOnlyTheirOwnColumnsOfAFloatArray) {
  for (const Model& model : {scaled_model({3, {{8, tanh}, {2, linear}}}),
                             scaled_model({1, {{8, tanh}, {8, tanh}, {6, linear}}})}) {
    const Matrix inputs = random_matrix(33, model.inputs(), 6);
    const Matrix expected{6, model.derivatives(inputs.view(), execution())};
    for (const std::size_t rows : {1, 33}) {
      std::vector<float> results(rows * 7, 9);
      model.derivatives(inputs.view().slice(0, rows), {results.data(), rows, 6, 7}, {},
                        execution());
      for (std::size_t at = 0; at < results.size(); ++at) {
        EXPECT_EQ(results[at], at % 7 == 6 ? 9 : static_cast<float>(expected(at / 7, at % 7)));
      }
    }
  }
}

TEST_P(Derivatives, AreAThousandthForMillimetresAndZeroForAConstant) {
  ModelParts parts = scaled_model({3, {{9, tanh}, {1, linear}}}).parts();
  const std::vector<double> by_metre = Model(parts).derivatives(
      Matrix{3, {0.25, 0.5, parts.input_scaling.center[2]}}.view(), execution());
  parts.input_scaling.center[0] *= 1000;
  parts.input_scaling.spread[0] *= 1000;
  parts.input_scaling.spread[2] = 0;
  EXPECT_TRUE(all_near(Model(parts).derivatives(Matrix{3, {250, 0.5, 7}}.view(), execution()),
                       {by_metre[0] / 1000, by_metre[1], 0}, 1e-14));
}

TEST_P(Derivatives, KeepTheirDigitsWhereAClassIsCertain) {
  const std::vector<double> found =
      identity_model(2, softmax).derivatives(Matrix{2, {30, 0}}.view(), execution());
  const double slope = std::exp(-30.0);
  EXPECT_TRUE(all_near(found, {slope, -slope, -slope, slope}, 1e-5 * slope));
}

TEST_P(Derivatives, AreNoNumbersForANanUnlessItIsAGap) {
  for (const Model& model : {scaled_model({2, {{9, relu}, {1, linear}}}),
                             scaled_model({2, {{9, relu}, {9, relu}, {4, linear}}}, 2)}) {
    Matrix inputs = random_matrix(20, 2, 7);
    inputs(0, 1) = model.parts().input_scaling.center[1];
    const std::vector<double> filled = model.derivatives(inputs.view(), execution());
    inputs(0, 1) = NAN;
    for (const std::size_t rows : {1, 20}) {
      const std::vector<double> found =
          model.derivatives(inputs.view().slice(0, rows), execution());
      for (std::size_t at = 0; at < found.size(); ++at) {
        EXPECT_EQ(std::isnan(found[at]), at < 2 * model.outputs());
      }
    }
    MatrixView with_gaps = inputs.view();
    with_gaps.gaps = true;
    EXPECT_TRUE(same_bits(model.derivatives(with_gaps, execution()), filled));
  }
}

TEST(DerivativeSizes, AreChecked) {
  const Model model = scaled_model({3, {{2, linear}}});
  const Matrix inputs = random_matrix(2, 3, 8);
  std::vector<double> room(12);
  EXPECT_TRUE(refused<DataError>([&] { return model.derivatives(random_matrix(2, 4, 8).view()); },
                                 {"4 inputs", "takes 3"}));
  EXPECT_TRUE(refused<UsageError>([&] { model.derivatives(inputs.view(), {room.data(), 2, 3}); },
                                  {"derivatives", "2 rows of 6"}));
  EXPECT_TRUE(refused<UsageError>(
      [&] { model.derivatives(inputs.view(), {room.data(), 2, 6}, {room.data(), 1, 2}); },
      {"outputs", "2 rows of 2"}));
  EXPECT_TRUE(model.derivatives(inputs.view().slice(0, 0)).empty());
}

TEST(DerivativeSizes, MayExceedWhatAnEnsembleAveragesAtATime) {
  const Model model = scaled_model({300, {{2, tanh}, {300, linear}}}, 2);
  const Matrix inputs = random_matrix(6, 300, 9);
  std::vector<double> mean = model.member(0).derivatives(inputs.view());
  const std::vector<double> second = model.member(1).derivatives(inputs.view());
  for (std::size_t at = 0; at < mean.size(); ++at) mean[at] = (mean[at] + second[at]) / 2;
  EXPECT_TRUE(all_near(model.derivatives(inputs.view(), {.threads = 1}), mean, 1e-14));
}

}  // namespace
}  // namespace vecprop::testing
