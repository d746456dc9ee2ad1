#include <cfloat>
#include <cmath>

#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"
#include "vecprop/train.hpp"

namespace vecprop::testing {
namespace {

ON_EVERY_BACKEND(Subnormals);

bool subnormals_work() {
  volatile float least_normal = FLT_MIN;
  volatile float half = least_normal / 2;
  return half * 2 == FLT_MIN;
}

TEST_P(Subnormals, StillWorkForTheCallerDuringAndAfterTraining) {
  ASSERT_TRUE(subnormals_work());
  const Rows rows = smooth_rows(100, 2, 1);
  for (const Trainer trainer : {Trainer::online, Trainer::sgd, Trainer::adam}) {
    const TrainResult result =
        train({rows.source()}, {.trainer = trainer, .epochs = 2}, execution(),
              [](const Progress&) { return subnormals_work(); });
    EXPECT_EQ(result.stop, Stop::epochs);
    EXPECT_TRUE(subnormals_work());
  }
  const TrainOptions wild{.trainer = Trainer::sgd, .rate = {1e30}};
  EXPECT_THROW(static_cast<void>(train({rows.source()}, wild, execution())), DivergenceError);
  EXPECT_TRUE(subnormals_work());
}

TEST_P(Subnormals, SurvivePredictionOnThreadsThatHaveTrained) {
  const Rows rows = smooth_rows(8192, 8, 1);
  static_cast<void>(
      train({rows.source()}, {.hidden = {{32, 32}}, .batch = 4096, .epochs = 2}, execution()));
  const Matrix tiny{1, std::vector<double>(200'000, FLT_MIN / 2)};
  EXPECT_TRUE(same_bits(identity_model(1, Activation::linear).predict(tiny.view(), execution()),
                        tiny.values));
}

// Arithmetic on subnormals is many times slower, and decay would leave a dead unit's weights there.
TEST_P(Subnormals, DoNotCollectInDeadUnits) {
  Network network({2, {{4, Activation::relu}, {1, Activation::linear}}}, Precision::f32);
  for (std::size_t unit = 0; unit < 4; ++unit) {
    network.set_bias(0, unit, -1);
    network.set_weight(1, 0, unit, 1e-37);
  }
  const Rows rows = smooth_rows(16, 2, 1);
  for (const Trainer trainer : {Trainer::sgd, Trainer::adam}) {
    // Eight steps that halve each weight take it to 4e-40.
    const TrainOptions options{.trainer = trainer,
                               .rate = {0.01},
                               .batch = 2,
                               .weight_decay = 50,
                               .schedule = Schedule::constant,
                               .epochs = 1};
    const Model model =
        train({.rows = rows.source(), .from = Model({{network}})}, options, execution()).model;
    EXPECT_LT(model.network().weight(1, 0, 0), 1e-37 / 2);
    for (const float value : model.network().parameters<float>()) {
      EXPECT_NE(std::fpclassify(value), FP_SUBNORMAL);
    }
  }
}

}  // namespace
}  // namespace vecprop::testing
