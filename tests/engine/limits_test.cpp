// The limits of time and memory, where a job has many runs or many rows.

#include <thread>

#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"
#include "vecprop/objective.hpp"
#include "vecprop/search.hpp"

namespace vecprop::testing {
namespace {

TEST(TimeLimit, LeavesOutTheRunsThatFindNoTime) {
  const Rows rows = smooth_rows(60, 2, 1);
  const TrainResult result =
      train({rows.source()}, {.hidden = {{3}}, .ensemble = 5, .restarts = 4, .time = 1e-12});
  EXPECT_EQ(result.stop, Stop::time);
  EXPECT_EQ(result.model.members(), 1U);
  EXPECT_EQ(result.options.time, 1e-12);
  EXPECT_TRUE(mentions(result.warnings.back(), {"--time", "1 of the 20 networks"}));
}

TEST(TimeLimit, LeavesASearchItsSmallestSize) {
  const Rows rows = smooth_rows(60, 2, 1);
  const SearchResult result =
      search({rows.source()}, {.time = 1e-12}, {.sizes = parse_sizes("4,2,3"), .folds = 3});
  ASSERT_EQ(result.ranking.size(), 1U);
  EXPECT_EQ(result.ranking[0].shape.layers[0].units, 2U);
  EXPECT_EQ(result.best.stop, Stop::time);
  EXPECT_EQ(result.best.options.time, 1e-12);
  EXPECT_TRUE(mentions(result.best.warnings.back(), {"1 of the 3 sizes"}));
}

TEST(TimeLimit, ValidatesTheStepsOfAnUnfinishedEpoch) {
  const Rows rows = smooth_rows(2000, 2, 1);
  const TrainOptions options{
      .hidden = {{256, 256}}, .trainer = Trainer::sgd, .rate = {1e-5}, .time = 0.2};
  const auto use_it_up = [&](const Progress& progress) {
    if (progress.epoch_ended) std::this_thread::sleep_for(std::chrono::milliseconds(200));
    return true;
  };
  const TrainResult result =
      train({.rows = rows.source(), .validation = rows.source()}, options, {}, use_it_up);
  EXPECT_EQ(result.stop, Stop::time);
  const bool ended_with_an_epoch = result.epochs > 0 && result.history.back().seconds >= 0.2;
  EXPECT_EQ(result.best_epoch, result.epochs + (ended_with_an_epoch ? 0 : 1));
}

TEST(ManyRows, GetTheirExactLoss) {
  const Rows amounts = smooth_rows(33'000, 2, 2);
  const Rows classes = clustered_rows({30'000, 3'000});
  const auto expect_exact = [](const TrainData& data, std::optional<Loss> loss) {
    const TrainResult result = train(
        data,
        {.hidden = {{2}}, .precision = Precision::f64, .loss = loss, .epochs = 1, .validation = 0});
    EXPECT_NEAR(result.loss,
                Objective<double>(result.model, data.rows, result.options.loss.value())
                    .loss(parameters_of(result.model)),
                1e-10);
  };
  expect_exact({amounts.source()}, Loss::mse);
  expect_exact({amounts.source()}, Loss::huber);
  expect_exact({classes.source(), {.inputs = {}, .targets = {}, .classes = {"a", "b"}}}, {});
}

TEST(MemoryLimit, RefusesLbfgsAndEnsemblesBeforeItMakesANetwork) {
  const Rows rows = smooth_rows(20, 2, 1);
  const auto refuses = [&](const TrainOptions& options,
                           std::initializer_list<std::string_view> words) {
    return refused<UsageError>([&] { return train({rows.source()}, options); }, words);
  };
  EXPECT_TRUE(
      refuses({.hidden = {{4000, 4000}}, .trainer = Trainer::lbfgs}, {"4.5 GB", "--trainer adam"}));
  EXPECT_TRUE(refuses({.hidden = {{4000, 4000}}, .ensemble = 100}, {"100 networks", "--ensemble"}));
}

}  // namespace
}  // namespace vecprop::testing
