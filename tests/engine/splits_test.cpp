#include <numeric>

#include "engine/data/row_set.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"
#include "vecprop/train.hpp"

namespace vecprop::testing {
namespace {

TrainData labelled(const Rows& rows, const std::vector<std::string>& classes) {
  return {rows.source(), {.inputs = {}, .targets = {}, .classes = classes}};
}

std::vector<double> class_sizes(const Metrics& metrics) {
  std::vector<double> sizes;
  for (const std::vector<double>& line : metrics.classification.value().confusion) {
    sizes.push_back(std::accumulate(line.begin(), line.end(), 0.0));
  }
  return sizes;
}

TEST(Splits, HaveTheSharesAskedFor) {
  const Rows rows = smooth_rows(1000, 2, 1);
  const TrainResult result = train({rows.source()}, {.epochs = 1, .validation = 0.2, .test = 0.1});
  EXPECT_EQ(result.train.rows, 700U);
  EXPECT_EQ(result.validation.value().rows, 200U);
  EXPECT_EQ(result.test.value().rows, 100U);
}

TEST(Splits, ByDefaultValidateUnlessThereIsAGoalOrFewRows) {
  const Rows rows = smooth_rows(1000, 2, 1);
  const TrainResult plain = train({rows.source()}, {.epochs = 1});
  EXPECT_TRUE(plain.validation);
  EXPECT_FALSE(plain.test);
  EXPECT_FALSE(train({rows.source()}, {.epochs = 1, .goal = 1e-9}).validation);
  EXPECT_FALSE(train({smooth_rows(8, 2, 1).source()}, {.epochs = 1}).validation);
  EXPECT_FALSE(
      train({smooth_rows(150, 2, 1).source()}, {.trainer = Trainer::adam, .epochs = 1}).validation);
  EXPECT_TRUE(train({smooth_rows(10, 2, 1).source()}, {.epochs = 1}).validation);
  EXPECT_TRUE(train(labelled(clustered_rows({75, 75}), {"a", "b"}), {.epochs = 1}).validation);
}

// Changes each row in turn, and sees in the result which part it belongs to.
TEST(Splits, PutEachRowInOnePartAndHeldRowsTouchNeitherScalingNorWeights) {
  const Rows rows = smooth_rows(40, 2, 1);
  const TrainOptions options{.hidden = {{3}}, .epochs = 1, .validation = 0.25, .test = 0.1};
  const TrainResult base = train({rows.source()}, options);
  const auto rmse = [](const std::optional<Metrics>& part) {
    return part.value().regression.value().rmse;
  };
  std::size_t validation_rows = 0;
  std::size_t test_rows = 0;
  for (std::size_t row = 0; row < rows.count(); ++row) {
    Rows changed = rows;
    changed.inputs(row, 0) = changed.targets(row, 0) = 50;
    const TrainResult result = train({changed.source()}, options);
    if (!same_bits(parameters_of(result.model), parameters_of(base.model))) continue;
    EXPECT_EQ(result.model.parts().input_scaling, base.model.parts().input_scaling);
    const bool validates = rmse(result.validation) != rmse(base.validation);
    EXPECT_NE(validates, rmse(result.test) != rmse(base.test));
    ++(validates ? validation_rows : test_rows);
  }
  EXPECT_EQ(validation_rows, 10U);
  EXPECT_EQ(test_rows, 4U);
}

TEST(Splits, OfRowsSortedByTargetCoverItsRange) {
  Rows rows{{1, std::vector<double>(1000)}, {1}};
  std::ranges::iota(rows.inputs.values, 0);
  rows.targets = rows.inputs;
  const TrainResult result =
      train({rows.source()}, {.no_shuffle = true, .epochs = 1, .validation = 0.5});
  EXPECT_NEAR(result.model.parts().output_scaling.center[0], 500, 40);
}

TEST(Shuffle, OfALargeSortedSpanDealsEachRowOnceAndMixesEveryBatch) {
  constexpr std::size_t span = 1'100'003;
  RowSet set(span);
  set.erase(5);
  std::vector<char> dealt(span);
  RowCursor cursor(256);
  std::size_t count = 0;
  double worst = 0;
  for (cursor.start_shuffled(set, Random(1)); cursor.current().count > 0; cursor.advance()) {
    const kernels::Pick& rows = cursor.current();
    double early = 0;
    for (std::size_t i = 0; i < rows.count; ++i) {
      dealt.at(rows.indices[i]) = 1;
      early += rows.indices[i] < span / 2 ? 1 : 0;
    }
    count += rows.count;
    if (rows.count == 256) worst = std::max(worst, std::abs(early - 128));
  }
  EXPECT_EQ(count, span - 1);
  EXPECT_EQ(std::ranges::count(dealt, 0), 1);
  EXPECT_EQ(dealt[5], 0);
  EXPECT_LT(worst, 40);  // five standard deviations of a fair draw
}

TEST(Splits, CanBeGivenAsRowsOfTheirOwn) {
  const Rows rows = smooth_rows(100, 2, 1);
  const Rows validation = smooth_rows(30, 2, 1, 2);
  const Rows test = smooth_rows(20, 2, 1, 3);
  const TrainResult result =
      train({.rows = rows.source(), .validation = validation.source(), .test = test.source()},
            {.epochs = 2});
  EXPECT_EQ(result.train.rows, 100U);
  EXPECT_EQ(result.validation.value().rows, 30U);
  EXPECT_EQ(result.test.value().regression.value().rmse,
            evaluate(result.model, test.source()).regression.value().rmse);
}

TEST(Splits, OfRowsSortedByClassAreStratified) {
  const Rows rows = clustered_rows({200, 50, 10});
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const TrainResult result = train(labelled(rows, {"a", "b", "c"}),
                                     {.epochs = 1, .validation = 0.2, .test = 0.1, .seed = seed});
    EXPECT_TRUE(all_near(class_sizes(result.train), {140, 35, 7}, 0));
    EXPECT_TRUE(all_near(class_sizes(result.validation.value()), {40, 10, 2}, 0));
    EXPECT_TRUE(all_near(class_sizes(result.test.value()), {20, 5, 1}, 0));
  }
}

TEST(Splits, TrainOnAClassWithOneRow) {
  const Rows rows = clustered_rows({30, 1, 30});
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const TrainResult result = train(labelled(rows, {"a", "b", "c"}),
                                     {.epochs = 1, .validation = 0.4, .test = 0.4, .seed = seed});
    EXPECT_EQ(class_sizes(result.train)[1], 1);
  }
}

ON_EVERY_BACKEND(Classes);

TEST_P(Classes, AreLearnedByEveryTrainerAndKeepTheirLabels) {
  const std::vector<std::vector<std::string>> label_sets = {{"1", "-1"}, {"好瓜", "20", "a b"}};
  for (const std::vector<std::string>& labels : label_sets) {
    const Rows rows = clustered_rows(std::vector<std::size_t>(labels.size(), 40));
    for (const Trainer trainer : {Trainer::online, Trainer::sgd, Trainer::adam}) {
      const Model model = train(labelled(rows, labels),
                                {.hidden = {{8}}, .trainer = trainer, .epochs = 200}, execution())
                              .model;
      EXPECT_EQ(model.schema().classes, labels);
      const std::vector<std::size_t> chosen = model.classify(rows.inputs.view(), execution());
      EXPECT_TRUE(all_near({chosen.begin(), chosen.end()}, rows.targets.values, 0));
    }
  }
}

}  // namespace
}  // namespace vecprop::testing
