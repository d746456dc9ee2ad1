#include <cfloat>
#include <cmath>
#include <numeric>

#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"

namespace vecprop::testing {
namespace {

using enum Activation;

ON_EVERY_BACKEND(Predict);

const std::vector<Shape> shapes = {
    {1, {{1, linear}}},
    {2, {{9, sigmoid}, {1, linear}}},
    {8, {{32, tanh}, {32, silu}, {3, sigmoid}}},
    {17, {{70, relu}, {5, tanh}, {33, silu}, {11, softmax}}},
    {600, {{130, relu}, {10, linear}}},
};

double apply(Activation activation, double sum) {
  if (activation == sigmoid) return 1 / (1 + std::exp(-sum));
  if (activation == tanh) return std::tanh(sum);
  if (activation == relu) return std::fmax(sum, 0);
  if (activation == silu) return sum / (1 + std::exp(-sum));
  return activation == softmax ? std::exp(sum) : sum;
}

std::vector<double> by_the_book(const Network& network, std::vector<double> values) {
  for (std::size_t layer = 0; layer < network.shape().layers.size(); ++layer) {
    const auto [units, activation] = network.shape().layers[layer];
    std::vector<double> next;
    double total = 0;
    for (std::size_t unit = 0; unit < units; ++unit) {
      double sum = network.bias(layer, unit);
      for (std::size_t input = 0; input < values.size(); ++input) {
        sum += network.weight(layer, unit, input) * values[input];
      }
      total += next.emplace_back(apply(activation, sum));
    }
    if (activation == softmax) {
      for (double& value : next) value /= total;
    }
    values = next;
  }
  return values;
}

Model scaled_model(const Shape& shape, Precision precision) {
  ModelParts parts = random_model(shape, precision).parts();
  parts.input_scaling = {random_matrix(1, shape.inputs, 2).values, std::vector(shape.inputs, 0.3)};
  if (shape.layers.back().activation != softmax) {
    parts.output_scaling = {std::vector(shape.outputs(), 0.1), std::vector(shape.outputs(), 7.0)};
  }
  return Model(parts);
}

TEST_P(Predict, FollowsTheDefinition) {
  for (const Shape& shape : shapes) {
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      const Model model = random_model(shape, precision);
      const Matrix inputs = random_matrix(5, shape.inputs, 3);
      const Matrix outputs{shape.outputs(), model.predict(inputs.view(), execution())};
      for (std::size_t row = 0; row < inputs.rows(); ++row) {
        EXPECT_TRUE(all_near(outputs.row(row), by_the_book(model.network(), inputs.row(row)),
                             precision == Precision::f32 ? 2e-6 : 1e-14));
      }
    }
  }
}

TEST_P(Predict, ScalesInputsAndOutputs) {
  Network network({2, {{2, linear}}}, Precision::f32);
  network.set_weight(0, 0, 0, 1);
  network.set_weight(0, 0, 1, 1);
  network.set_bias(0, 1, 9);
  const Model model({{network}, {}, {{10, 3}, {4, 0}}, {{100, 7}, {8, 0}}});
  EXPECT_TRUE(same_bits(model.predict(Matrix{2, {12, 55}}.view(), execution()), {104, 7}));
}

TEST_P(Predict, GivesARowTheSameBitsAloneAndInAnyBatch) {
  for (const Shape& shape : shapes) {
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      const Model model = scaled_model(shape, precision);
      const std::size_t rows = shape.inputs < 100 ? 600 : 40;
      const Matrix inputs = random_matrix(rows, shape.inputs, 3);
      const std::vector<double> together = model.predict(inputs.view(), execution());
      Predictor predictor(model, execution());
      for (const std::size_t batch : {1, 2, 3, 7, 16, 33, 257}) {
        std::vector<double> outputs(together.size());
        const MutableMatrixView view(outputs.data(), rows, shape.outputs());
        for (std::size_t first = 0; first < rows; first += batch) {
          const std::size_t count = std::min(batch, rows - first);
          predictor.predict(inputs.view().slice(first, count), view.slice(first, count));
        }
        EXPECT_TRUE(same_bits(outputs, together)) << shape.inputs << " inputs, batch " << batch;
      }
    }
  }
}

TEST(Backends, OfSimdPredictTheSameBits) {
  const std::vector<Backend> backends = available_backends();
  if (backends.size() < 3) GTEST_SKIP() << "this CPU runs fewer than two SIMD back ends";
  for (const Shape& shape : shapes) {
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      const Model model = scaled_model(shape, precision);
      const Matrix inputs = random_matrix(300, shape.inputs, 3);
      EXPECT_TRUE(same_bits(model.predict(inputs.view(), {backends[1]}),
                            model.predict(inputs.view(), {backends[2]})));
    }
  }
}

TEST(Backends, RunFromScalarToTheFastestAndRefuseOthers) {
  const std::vector<Backend> backends = available_backends();
  EXPECT_EQ(backends.front(), Backend::scalar);
  EXPECT_EQ(resolve_backend(Backend::automatic), backends.back());
  const Backend foreign = backends.back() == Backend::neon ? Backend::avx2 : Backend::neon;
  EXPECT_TRUE(refused<UsageError>([&] { return resolve_backend(foreign); }, {"scalar"}));
}

template <class Value>
void expect_strided_like_dense(const Model& model, std::size_t rows, Execution execution) {
  // Three inputs in rows of five, and two outputs in rows of three. NaN fills the gaps.
  Matrix dense = random_matrix(rows, 3, 4);
  for (double& value : dense.values) value = static_cast<float>(value);
  std::vector<Value> inputs(rows * 5 - 2, NAN);
  for (std::size_t at = 0; at < rows * 3; ++at) {
    inputs[at / 3 * 5 + at % 3] = static_cast<Value>(dense.values[at]);
  }
  std::vector<Value> outputs(rows * 3, NAN);
  model.predict({inputs.data(), rows, 3, 5}, {outputs.data(), rows, 2, 3}, execution);

  const Matrix expected{2, model.predict(dense.view(), execution)};
  for (std::size_t row = 0; row < rows; ++row) {
    ASSERT_EQ(outputs[row * 3], static_cast<Value>(expected(row, 0)));
    ASSERT_EQ(outputs[row * 3 + 1], static_cast<Value>(expected(row, 1)));
    ASSERT_TRUE(std::isnan(outputs[row * 3 + 2]));
  }
}

TEST_P(Predict, TakesEitherPrecisionAndAnyStride) {
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    const Model model = random_model({3, {{4, tanh}, {2, linear}}}, precision);
    for (const std::size_t rows : {1, 5, 300}) {
      expect_strided_like_dense<float>(model, rows, execution());
      expect_strided_like_dense<double>(model, rows, execution());
    }
  }
}

// Short rows move in pieces that reach into the next row.
template <class Raw>
void expect_rows_kept_apart(const Model& identity, std::size_t rows, Execution execution) {
  const std::size_t width = identity.inputs();
  std::vector<Raw> inputs(rows * width);
  std::iota(inputs.begin(), inputs.end(), Raw{1});
  std::vector<Raw> outputs(inputs.size() + 16, -1);
  identity.predict({inputs.data(), rows, width}, {outputs.data(), rows, width}, execution);
  inputs.resize(outputs.size(), -1);
  EXPECT_EQ(outputs, inputs) << rows << " rows of " << width;
}

TEST_P(Predict, WritesEachShortRowAndNothingPastTheLast) {
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    for (std::size_t width = 1; width <= 9; ++width) {
      const Model identity = identity_model(width, linear, precision);
      for (const std::size_t rows : {16, 17, 32, 33, 256, 300}) {
        expect_rows_kept_apart<float>(identity, rows, execution());
        expect_rows_kept_apart<double>(identity, rows, execution());
      }
    }
  }
}

TEST_P(Predict, ReachesTheLimitsOfSigmoidAndTanh) {
  const Matrix inputs{1, {-FLT_MAX, -1e4, 1e4, FLT_MAX}};
  EXPECT_TRUE(
      all_near(identity_model(1, sigmoid).predict(inputs.view(), execution()), {0, 0, 1, 1}, 0));
  EXPECT_TRUE(
      all_near(identity_model(1, tanh).predict(inputs.view(), execution()), {-1, -1, 1, 1}, 0));
}

TEST_P(Predict, KeepsSmallProbabilitiesToRelativePrecision) {
  const Matrix logits{2, {-5.2040, 7.8325}};
  EXPECT_NEAR(identity_model(2, softmax).predict(logits.view(), execution())[0], 2.17931e-6, 1e-11);
}

TEST_P(Predict, ClassifiesByTheLargestProbability) {
  const Model model = as_classifier(identity_model(3, softmax));
  const Matrix logits{3, {0, 1, 2, 5, 1, 2, -3, -1, -2}};
  EXPECT_EQ(model.classify(logits.view(), execution()), (std::vector<std::size_t>{2, 0, 1}));
}

TEST_P(Predict, GivesNoClassIfAnyScoreOverflows) {
  Network network({1, {{2, linear}}}, Precision::f32);
  network.set_weight(0, 1, 0, 1e30);
  const Model model = as_classifier(Model({{network}}));
  const Matrix inputs{1, {1, 1e30}};
  EXPECT_TRUE(refused<DataError>([&] { return model.classify(inputs.view(), execution()); },
                                 {"row 2", "no class"}));
}

TEST_P(Predict, GivesAnEnsemblesMeansWithItsSpreads) {
  const Shape shape{3, {{20, tanh}, {2, linear}}};
  const Model model({{random_model(shape, Precision::f32, 1).network(),
                      random_model(shape, Precision::f32, 2).network()}});
  Predictor predictor(model, execution());
  for (const std::size_t rows : {1, 257}) {
    const Matrix inputs = random_matrix(rows, 3, 1);
    std::vector<double> spreads(2 * rows);
    std::vector<double> means(2 * rows);
    predictor.spread(inputs.view(), {spreads.data(), rows, 2}, {means.data(), rows, 2});
    EXPECT_TRUE(same_bits(spreads, model.spread(inputs.view(), execution())));
    EXPECT_TRUE(same_bits(means, model.predict(inputs.view(), execution())));
  }
  EXPECT_TRUE(refused<UsageError>([&] { return model.member(2); }, {"no member 2", "has 2"}));
}

TEST_P(Predict, GivesAHiddenLayersValues) {
  Network network({1, {{2, relu}, {1, linear}}}, Precision::f32);
  network.set_weight(0, 0, 0, 3);
  network.set_weight(0, 1, 0, -1);
  const Model model({{network}, {}, {{1}, {2}}, {{100}, {10}}});
  EXPECT_TRUE(
      all_near(model.up_to_layer(1).predict(Matrix{1, {5}}.view(), execution()), {6, 0}, 0));
  EXPECT_THROW(static_cast<void>(model.up_to_layer(0)), UsageError);
  EXPECT_THROW(static_cast<void>(model.up_to_layer(3)), UsageError);
}

TEST_P(Predict, OfNoRowsIsEmpty) {
  EXPECT_TRUE(identity_model(2, tanh).predict(Matrix{2}.view(), execution()).empty());
}

}  // namespace
}  // namespace vecprop::testing
