// The thread sanitizer runs this program. It cannot see the locks inside an uninstrumented oneTBB,
// so every caller here asks for one thread.
#include <vecprop.h>

#include <string>
#include <thread>

#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"
#include "vecprop/names.hpp"
#include "vecprop/train.hpp"

namespace vecprop::testing {
namespace {

ON_EVERY_BACKEND(EightCallers);

template <class Numbers>
void expect_same_side_by_side(const Numbers& numbers) {
  std::vector<std::vector<double>> results(8);
  std::vector<std::thread> callers;
  callers.reserve(results.size());
  for (std::vector<double>& result : results) {
    callers.emplace_back([&numbers, &result] { result = numbers(); });
  }
  for (std::thread& caller : callers) caller.join();
  for (const std::vector<double>& result : results) EXPECT_TRUE(same_bits(result, numbers()));
}

const Shape shape{8, {{32, Activation::tanh}, {2, Activation::linear}}};

TEST_P(EightCallers, PredictWithOneModel) {
  const Model model = random_model(shape, Precision::f32);
  const Rows rows = smooth_rows(700, 8, 2);
  const Execution serial{GetParam(), 1};
  expect_same_side_by_side([&] {
    std::vector<double> numbers = model.predict(rows.inputs.view(), serial);
    Predictor(model, serial).predict(rows.inputs.view().slice(9, 1), {numbers.data(), 1, 2});
    numbers.push_back(evaluate(model, rows.source(), serial).regression.value().rmse);
    return numbers;
  });
}

// The first caller makes the transposed weights for all.
TEST_P(EightCallers, FindTheFirstDerivativesOfOneEnsemble) {
  for (const Shape& own : {shape, Shape{2, {{9, Activation::silu}, {5, Activation::linear}}}}) {
    const Model model({{random_model(own, Precision::f32, 1).network(),
                        random_model(own, Precision::f32, 2).network()}});
    const Matrix inputs = random_matrix(70, own.inputs, 1);
    const Execution serial{GetParam(), 1};
    expect_same_side_by_side([&] {
      std::vector<double> numbers = model.derivatives(inputs.view(), serial);
      Predictor(model, serial)
          .derivatives(inputs.view().slice(9, 1), {numbers.data(), 1, own.outputs() * own.inputs});
      return numbers;
    });
  }
}

// Its scratch memory passes from thread to thread.
TEST_P(EightCallers, ShareOneModelOfTheCInterface) {
  const Rows rows = smooth_rows(60, 8, 2);
  const double* x = rows.inputs.values.data();
  const std::string options =
      "--threads 1 --hidden 8 --ensemble 2 --trainer adam --epochs 1 --backend " +
      std::string(name_of(GetParam()));
  vecprop_model* model = nullptr;
  ASSERT_EQ(
      vecprop_train(60, x, 8, rows.targets.values.data(), 2, nullptr, options.c_str(), &model),
      VECPROP_OK)
      << vecprop_last_error();
  expect_same_side_by_side([&] {
    std::vector<double> numbers;
    for (std::size_t call = 0; call < 40; ++call) {
      const std::size_t count = call % 8 == 0 ? 20 : 1;
      std::vector<double> y(count * 2);
      std::vector<double> dy_dx(count * 16);
      EXPECT_EQ(vecprop_derivatives(model, count, x + call * 8, 8, nullptr, 2, dy_dx.data()),
                VECPROP_OK);
      EXPECT_EQ(vecprop_predict(model, count, x + call * 8, 8, y.data(), 2), VECPROP_OK);
      numbers.insert(numbers.end(), {y.back(), dy_dx.back()});
    }
    EXPECT_EQ(vecprop_predict(model, 1, x, 7, nullptr, 2), VECPROP_USAGE_ERROR);
    return numbers;
  });
  vecprop_free(model);
}

TEST_P(EightCallers, TrainFromOneModel) {
  const Rows rows = smooth_rows(200, 8, 2);
  const TrainData data{.rows = rows.source(), .from = random_model(shape, Precision::f32)};
  expect_same_side_by_side(
      [&] { return parameters_of(train(data, {.epochs = 2}, {GetParam(), 1}).model); });
}

}  // namespace
}  // namespace vecprop::testing
