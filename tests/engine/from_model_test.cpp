#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"
#include "vecprop/train.hpp"

namespace vecprop::testing {
namespace {

ON_EVERY_BACKEND(GoingOn);

TEST_P(GoingOn, WithPlainDescentEqualsOneLongerRun) {
  const Rows rows = smooth_rows(50, 2, 1);
  const auto run = [&](std::size_t epochs, const std::optional<Model>& from) {
    const TrainOptions options{
        .trainer = Trainer::online, .no_shuffle = true, .epochs = epochs, .validation = 0};
    return train({.rows = rows.source(), .from = from}, options, execution()).model;
  };
  EXPECT_TRUE(same_bits(parameters_of(run(3, run(2, {}))), parameters_of(run(5, {}))));
}

TEST_P(GoingOn, KeepsShapeNamesAndScalingAndLeavesTheOldModelAlone) {
  const Schema schema{.inputs = {"a", "b"}, .targets = {"kind"}, .classes = {"no", "yes"}};
  const Model old = train({clustered_rows({20, 20}).source(), schema},
                          {.hidden = {{5, 3}}, .precision = Precision::f64, .epochs = 1})
                        .model;
  const std::vector<double> before = parameters_of(old);
  const Model next =
      train({.rows = clustered_rows({9, 30}).source(), .from = old}, {.epochs = 2}, execution())
          .model;
  EXPECT_EQ(next.schema(), schema);
  EXPECT_EQ(next.network().shape(), old.network().shape());
  EXPECT_EQ(next.network().precision(), Precision::f64);
  EXPECT_EQ(next.parts().input_scaling, old.parts().input_scaling);
  EXPECT_FALSE(same_bits(parameters_of(next), before));
  EXPECT_TRUE(same_bits(parameters_of(old), before));
}

TEST(GoingOnFromAModel, ByDefaultDisturbsItLessThanTheFullRate) {
  const Rows rows = smooth_rows(500, 2, 1);
  const TrainResult first = train({rows.source()}, {.epochs = 100, .validation = 0});
  const TrainResult next =
      train({.rows = rows.source(), .from = first.model}, {.epochs = 2, .validation = 0});
  EXPECT_DOUBLE_EQ(next.options.rate.at(0), first.options.rate.at(0) / 10);
  const TrainResult brisk = train({.rows = rows.source(), .from = first.model},
                                  {.rate = first.options.rate, .epochs = 2, .validation = 0});
  EXPECT_LT(next.loss, brisk.loss / 3);
}

TEST(GoingOnFromAModel, RefusesOptionsAndRowsThatDoNotFitIt) {
  const Model model = identity_model(2, Activation::linear);
  const auto run = [&](const Rows& rows, const TrainOptions& options) {
    return [&] { return train({.rows = rows.source(), .from = model}, options); };
  };
  const Rows rows = smooth_rows(10, 2, 2);
  EXPECT_TRUE(refused<UsageError>(run(rows, {.hidden = {{4}}}), {"hidden"}));
  EXPECT_TRUE(refused<UsageError>(run(rows, {.init = Init{}}), {"init"}));
  EXPECT_TRUE(refused<UsageError>(run(rows, {.scale = Scale::minmax}), {"scale"}));
  EXPECT_TRUE(refused<Error>(run(smooth_rows(10, 3, 2), {}), {"3", "2"}));
}

}  // namespace
}  // namespace vecprop::testing
