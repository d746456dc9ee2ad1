#include "engine/evaluate/compare.hpp"

#include <algorithm>
#include <cmath>

#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"

namespace vecprop::testing {
namespace {

using enum Activation;

ON_EVERY_BACKEND(Compare);

TEST_P(Compare, FindsAgreementForEveryActivationAndLoss) {
  Rows rows = smooth_rows(150, 5, 3);
  weigh(rows);
  std::uint64_t seed = 0;
  double largest = 0;
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    for (const Activation hidden : {linear, sigmoid, tanh, relu, silu}) {
      for (const Activation output : {linear, sigmoid, tanh, relu, silu, softmax}) {
        const Model model =
            random_model({5, {{21, hidden}, {8, hidden}, {3, output}}}, precision, ++seed);
        const auto loss =
            static_cast<Loss>(seed / 6 % (output == sigmoid || output == softmax ? 5 : 4));
        const Comparison found = compare(model, rows.source(), loss, execution());
        EXPECT_TRUE(found.agree()) << "seed " << seed;
        EXPECT_EQ(found.backend, GetParam());
        largest = std::max(largest, found.gradient.absolute);
      }
    }
  }
  EXPECT_EQ(largest == 0, GetParam() == Backend::scalar);
}

TEST_P(Compare, BlamesTheRowsForAnOverflow) {
  const Model model = identity_model(2, linear);
  Rows rows = smooth_rows(10, 2, 2);
  for (const double outlier : {1e25, 1e300}) {
    rows.inputs(3, 0) = outlier;
    EXPECT_TRUE(
        refused<DataError>([&] { return compare(model, rows.source(), Loss::mse, execution()); },
                           {"too large", "f32"}));
  }
}

Comparison compare_with(const kernels::Kernels<float>& f32) {
  const Model model = random_model({3, {{7, tanh}, {2, linear}}}, Precision::f32);
  return compare(model, smooth_rows(40, 3, 2).source(), Loss::mse,
                 {f32, kernels::scalar_table().f64}, 1);
}

const kernels::Kernels<float>& right() { return kernels::scalar_table().f32; }

TEST(CompareWrongKernels, FindsAnOutputThatIsSlightlyOff) {
  kernels::Kernels<float> wrong = right();
  wrong.predict = [](const auto& work, const auto& inputs, const auto& rows, const auto& next,
                     const auto& outputs) {
    right().predict(work, inputs, rows, next, outputs);
    if (outputs.precision == Precision::f32) {
      *static_cast<float*>(outputs.data) += 1e-4F;
    } else {
      *static_cast<double*>(outputs.data) += 1e-4;
    }
  };
  const Comparison found = compare_with(wrong);
  EXPECT_FALSE(found.agree());
  EXPECT_FALSE(found.outputs.within_bound());
  EXPECT_NEAR(found.outputs.absolute, 1e-4, 1e-6);
  EXPECT_TRUE(found.gradient.within_bound());
}

TEST(CompareWrongKernels, FindsARowThatIsLeftOut) {
  kernels::Kernels<float> wrong = right();
  wrong.propagate = [](const auto& work, const auto& examples, const auto& rows, const auto& next,
                       kernels::Goal goal, float* gradient) {
    return right().propagate(work, examples, {rows.first, rows.count - 1, rows.indices}, next, goal,
                             gradient);
  };
  const Comparison found = compare_with(wrong);
  EXPECT_TRUE(found.outputs.within_bound());
  EXPECT_FALSE(found.loss.within_bound());
  EXPECT_FALSE(found.gradient.within_bound());
}

TEST(CompareWrongKernels, FindsNaN) {
  kernels::Kernels<float> wrong = right();
  wrong.propagate = [](const auto& work, const auto& examples, const auto& rows, const auto& next,
                       kernels::Goal goal, float* gradient) {
    const double loss = right().propagate(work, examples, rows, next, goal, gradient);
    if (gradient != nullptr) gradient[0] = NAN;
    return loss;
  };
  EXPECT_FALSE(compare_with(wrong).gradient.within_bound());
}

}  // namespace
}  // namespace vecprop::testing
