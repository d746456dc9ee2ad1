#include "engine/trainers/full_batch/curvature.hpp"

#include <cmath>
#include <numeric>

#include "engine/backend.hpp"
#include "engine/trainers/full_batch/cholesky.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"
#include "vecprop/names.hpp"

namespace vecprop::testing {
namespace {

using enum Activation;

ON_EVERY_BACKEND(Curvatures);

kernels::Columns columns_of(const Matrix& matrix) {
  const double* data = matrix.values.empty() ? nullptr : matrix.values.data();
  return {data, Precision::f64, matrix.columns, matrix.columns, nullptr, nullptr};
}

// The upper half, line by line, as a mean over the rows.
template <class T>
std::vector<double> summed(const Shape& shape, const Rows& rows, Loss loss, Backend backend) {
  const Layout<T> layout(shape);
  AlignedVector<T> packed;
  layout.pack(random_model(shape, precision_of<T>).network().template parameters<T>(), packed);
  SquareMatrix matrix(shape.parameter_count());
  Workers workers(0);
  Curvature<T>(layout, kernels_in<T>(table_of(backend)), workers, {})
      .sum({columns_of(rows.inputs), {}, columns_of(rows.weights), false, loss},
           RowSet(rows.count()), packed.data(), matrix);
  std::vector<double> half;
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    for (std::size_t j = i; j < matrix.size(); ++j) {
      half.push_back(matrix[i][j] / static_cast<double>(rows.count()));
    }
  }
  return half;
}

// The same from differences of predictions. For cross-entropy it is Fisher's information.
std::vector<double> by_differences(const Shape& shape, const Rows& rows, Loss loss) {
  const Model model = random_model(shape, Precision::f64);
  const auto moved = [&](std::size_t parameter, double step) {
    Network network = model.network();
    network.parameters<double>()[parameter] += step;
    return Model({{network}}).predict(rows.inputs.view());
  };
  const std::vector<double> outputs = moved(0, 0);
  const bool coupled = shape.layers.back().activation == softmax;
  std::vector<std::vector<double>> jacobian;
  for (std::size_t i = 0; i < shape.parameter_count(); ++i) {
    const std::vector<double> below = moved(i, -1e-6);
    std::vector<double>& column = jacobian.emplace_back(moved(i, 1e-6));
    for (std::size_t at = 0; at < column.size(); ++at) {
      const double p = outputs[at];
      const double variance = loss != Loss::cross_entropy ? 1 : coupled ? p : p * (1 - p);
      const double weight = rows.weights.values[at / shape.outputs()];
      column[at] = (column[at] - below[at]) / 2e-6 *
                   std::sqrt(weight / variance / static_cast<double>(rows.count()));
    }
  }
  std::vector<double> half;
  for (auto a = jacobian.begin(); a != jacobian.end(); ++a) {
    for (auto b = a; b != jacobian.end(); ++b) {
      half.push_back(std::inner_product(a->begin(), a->end(), b->begin(), 0.0));
    }
  }
  return half;
}

TEST_P(Curvatures, EqualFiniteDifferences) {
  Rows rows = smooth_rows(9, 2, 3);
  weigh(rows);
  for (const Activation output : {linear, sigmoid, tanh, relu, silu, softmax}) {
    for (const Loss loss : {Loss::half_sse, Loss::cross_entropy}) {
      if (loss == Loss::cross_entropy && output != sigmoid && output != softmax) continue;
      const Shape shape{2, {{5, output == softmax ? tanh : output}, {2, silu}, {3, output}}};
      EXPECT_TRUE(all_near(summed<double>(shape, rows, loss, GetParam()),
                           by_differences(shape, rows, loss), 1e-8))
          << name_of(output) << " " << name_of(loss);
    }
  }
}

// Pairs on both sides of the kernel's lots of 48 lines and 192 lanes, and rows around a tile.
TEST_P(Curvatures, EqualTheReferenceAtAnySize) {
  const std::pair<Shape, std::size_t> cases[] = {
      {{1, {{1, linear}}}, 4200},
      {{2, {{9, sigmoid}, {1, linear}}}, 63},
      {{2, {{9, sigmoid}, {1, linear}}}, 65},
      {{20, {{1, tanh}}}, 17},
      {{4, {{5, tanh}, {2, linear}}}, 130},
      {{9, {{21, tanh}, {1, linear}}}, 3},
      {{1, {{3, relu}, {20, softmax}}}, 1},
  };
  for (const auto& [shape, count] : cases) {
    SCOPED_TRACE(describe(shape));
    const Rows rows = smooth_rows(count, shape.inputs, 1);
    const std::vector<double> expected = summed<double>(shape, rows, Loss::mse, Backend::scalar);
    EXPECT_TRUE(all_near(summed<double>(shape, rows, Loss::mse, GetParam()), expected, 1e-13));
    EXPECT_TRUE(all_near(summed<float>(shape, rows, Loss::mse, GetParam()), expected, 2e-5));
  }
}

// A = I + v v' has the inverse I - v v' / (1 + v'v), and with a shift likewise.
TEST_P(Curvatures, AreFactoredSolvedAndInverted) {
  Workers workers(0);
  const Pulse none;
  for (const std::size_t size : {1, 7, 8, 9, 37, 100, 300}) {
    SCOPED_TRACE(size);
    const std::vector<double> v = random_matrix(size, 1, 1).values;
    const std::vector<double> b = random_matrix(size, 1, 2).values;
    SquareMatrix matrix(size);
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = i; j < size; ++j) matrix[i][j] = v[i] * v[j] + (i == j ? 1 : 0);
    }
    const double square = std::inner_product(v.begin(), v.end(), v.begin(), 0.0);
    Cholesky cholesky(size, table_of(GetParam()).f64, workers, none);
    std::vector<double> solved = b;
    EXPECT_FALSE(cholesky.solve(matrix, size == 1 ? -3 : -1.001, solved));
    EXPECT_FALSE(cholesky.trace_of_inverse(matrix, size == 1 ? -3 : -1.001));
    for (const double diagonal : {1.0, 2.5}) {
      const double share =
          std::inner_product(v.begin(), v.end(), b.begin(), 0.0) / (diagonal + square);
      std::vector<double> expected;
      for (std::size_t i = 0; i < size; ++i) expected.push_back((b[i] - share * v[i]) / diagonal);
      solved = b;
      ASSERT_TRUE(cholesky.solve(matrix, diagonal - 1, solved));
      EXPECT_TRUE(all_near(solved, expected, 1e-12));
      EXPECT_NEAR(cholesky.trace_of_inverse(matrix, diagonal - 1).value(),
                  static_cast<double>(size - 1) / diagonal + 1 / (diagonal + square), 1e-10);
    }
  }
}

}  // namespace
}  // namespace vecprop::testing
