#include <algorithm>

#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"
#include "vecprop/objective.hpp"
#include "vecprop/train.hpp"

namespace vecprop::testing {
namespace {

// The validation targets are the training targets halved about their middle, so the validation
// loss falls while the network learns the first half of the way, and then rises.
class Stopping : public BackendTest {
 protected:
  Stopping() {
    for (double& value : held.targets.values) value = 0.25 + value / 2;
  }

  TrainResult run(bool validate, const Callback& callback = {}) {
    TrainData data{rows.source()};
    if (validate) data.validation = held.source();
    return train(data, options, execution(), callback);
  }

  double loss_of(const Model& model, const Rows& part) const {
    return Objective<double>(model, part.source(), Loss::mse, execution())
        .loss(parameters_of(model));
  }

  void expect_best_weights(const TrainResult& result) {
    const Epoch best = *std::min_element(
        result.history.begin(), result.history.end(),
        [](const Epoch& a, const Epoch& b) { return a.validation_loss < b.validation_loss; });
    EXPECT_EQ(result.best_epoch, best.number);
    EXPECT_GT(result.best_epoch, 1U);
    EXPECT_LT(result.best_epoch, result.epochs);
    EXPECT_NEAR(loss_of(result.model, held), best.validation_loss.value(), 1e-12);
    EXPECT_NEAR(loss_of(result.model, rows), result.loss, 1e-12);
  }

  Rows rows = smooth_rows(32, 2, 1);
  Rows held = rows;
  TrainOptions options{.hidden = {{6}},
                       .activation = {Activation::tanh},
                       .precision = Precision::f64,
                       .trainer = Trainer::adam,
                       .rate = {0.005},
                       .batch = 8,
                       .schedule = Schedule::constant,
                       .epochs = 200};
};
INSTANTIATE_TEST_SUITE_P(On, Stopping, ::testing::ValuesIn(available_backends()), backend_name);

TEST_P(Stopping, AtTheEpochLimitWithoutValidationKeepsTheLastWeights) {
  const TrainResult result = run(false);
  EXPECT_EQ(result.stop, Stop::epochs);
  EXPECT_EQ(result.epochs, 200U);
  EXPECT_EQ(result.best_epoch, 200U);
  EXPECT_EQ(result.backend, GetParam());
  EXPECT_NEAR(loss_of(result.model, rows), result.loss, 1e-12);
  EXPECT_LT(result.loss, result.history.front().loss / 4);
  EXPECT_FALSE(result.history.back().validation_loss);
}

TEST_P(Stopping, AtTheEpochLimitRestoresTheBestWeights) {
  options.patience = 1000;
  const TrainResult result = run(true);
  EXPECT_EQ(result.stop, Stop::epochs);
  expect_best_weights(result);
}

TEST_P(Stopping, OutOfPatienceRestoresTheBestWeights) {
  options.patience = 7;
  const TrainResult result = run(true);
  EXPECT_EQ(result.stop, Stop::patience);
  EXPECT_EQ(result.epochs, result.best_epoch + 7);
  expect_best_weights(result);
}

TEST_P(Stopping, OnRequestRestoresTheBestWeights) {
  options.patience = 1000;
  const TrainResult result = run(true, [](const Progress& now) { return now.last.number < 150; });
  EXPECT_EQ(result.stop, Stop::interrupted);
  EXPECT_EQ(result.epochs, 150U);
  expect_best_weights(result);
}

TEST_P(Stopping, OutOfTimeKeepsAValidatedEpoch) {
  options.epochs.reset();
  options.time = 0.02;
  const TrainResult result = run(true);
  EXPECT_EQ(result.stop, Stop::time);
  EXPECT_GE(result.seconds, 0.02);
  // How far the run came depends on the machine, but no epoch was better than the one returned.
  const double returned = loss_of(result.model, held);
  for (const Epoch& epoch : result.history)
    EXPECT_LE(returned, epoch.validation_loss.value() + 1e-12);
}

TEST_P(Stopping, WhenNoWeightMovesAnyMore) {
  rows.targets = rows.inputs;
  const Model exact = identity_model(2, Activation::linear, Precision::f64);
  const TrainResult result =
      train({.rows = rows.source(), .from = exact}, {.trainer = Trainer::sgd}, execution());
  EXPECT_EQ(result.stop, Stop::converged);
  EXPECT_LT(result.epochs, 5U);
}

TEST_P(Stopping, AtTheGoalKeepsTheFirstWeightsThatMeetIt) {
  options.goal = 0.1;
  options.epochs = options.patience = 5000;
  const TrainResult result = run(true);
  ASSERT_EQ(result.stop, Stop::goal);
  EXPECT_EQ(result.best_epoch, result.epochs);
  EXPECT_LE(loss_of(result.model, rows), 0.1);
  EXPECT_NEAR(result.history.back().loss, result.loss, 1e-12);
  for (std::size_t epoch = 0; epoch + 1 < result.epochs; ++epoch) {
    EXPECT_GT(result.history[epoch].loss, 0.1);
  }
}

TEST_P(Stopping, ShortOfTheGoalSaysSo) {
  options.goal = 1e-30;
  EXPECT_EQ(run(false).stop, Stop::epochs);
}

TEST_P(Stopping, ReportsEachEpochToTheCallbackAndInTheHistory) {
  options.epochs = 5;
  std::vector<Progress> seen;
  const TrainResult result = run(true, [&](const Progress& now) {
    if (now.epoch_ended) seen.push_back(now);
    return true;
  });
  ASSERT_EQ(seen.size(), 5U);
  ASSERT_EQ(result.history.size(), 5U);
  for (std::size_t at = 0; at < 5; ++at) {
    EXPECT_EQ(seen[at].epochs, 5U);
    EXPECT_DOUBLE_EQ(seen[at].fraction, static_cast<double>(at + 1) / 5);
    EXPECT_EQ(seen[at].last.number, at + 1);
    EXPECT_EQ(seen[at].last.loss, result.history[at].loss);
    EXPECT_EQ(seen[at].last.validation_loss, result.history[at].validation_loss);
    EXPECT_LE(result.history[at].seconds, result.seconds);
  }
}

TEST_P(Stopping, PassesOnWhatTheCallbackThrows) {
  EXPECT_THROW(run(false, [](const Progress&) -> bool { throw std::range_error("mine"); }),
               std::range_error);
}

TEST_P(Stopping, WithinALongEpochGivesAModel) {
  rows = smooth_rows(2000, 2, 1);
  options.hidden = {{256, 256}};
  options.batch = 64;
  const TrainResult result = run(false, [](const Progress& now) { return now.epoch_ended; });
  EXPECT_EQ(result.stop, Stop::interrupted);
  EXPECT_EQ(result.epochs, 0U);
  EXPECT_GT(result.loss, 0);
}

TEST_P(Stopping, OnDivergenceNamesTheEpoch) {
  for (const Trainer trainer : {Trainer::online, Trainer::sgd}) {
    for (const bool validate : {false, true}) {
      options = {.activation = {Activation::linear}, .trainer = trainer, .rate = {100}};
      EXPECT_TRUE(refused<DivergenceError>([&] { return run(validate); }, {"diverged", "epoch"}));
    }
  }
}

}  // namespace
}  // namespace vecprop::testing
