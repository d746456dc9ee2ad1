#include <oneapi/tbb/global_control.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include "tests/engine/known_steps.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"
#include "vecprop/names.hpp"
#include "vecprop/objective.hpp"
#include "vecprop/train.hpp"

namespace vecprop::testing {
namespace {

using enum Activation;

ON_EVERY_BACKEND(KnownSteps);

const std::vector<std::string> full_batch = {"gd",  "gdm",   "gda", "gdx", "rprop",
                                             "scg", "lbfgs", "lm",  "br"};

// From names and values in turn. No rows validate unless the words ask for it.
TrainOptions plain_options(const std::string& words) {
  TrainOptions options{.validation = 0};
  std::istringstream stream(words);
  for (std::string name, value; stream >> name >> value;) set_option(options, name, value);
  return options;
}

TrainResult run(const Rows& rows, const std::string& words, Execution execution = {}) {
  return train({rows.source()}, plain_options(words), execution);
}

TEST_P(KnownSteps, EqualThoseOfPyTorchSciPyAndNumPy) {
  const Rows rows{{2, known::inputs}, {2, known::targets}};
  Network network({2, {{3, tanh}, {2, linear}}}, Precision::f64);
  std::ranges::copy(known::start, network.parameters<double>().begin());
  for (const auto& [words, weights] : known::weights) {
    TrainOptions options = plain_options(words);
    options.epochs = options.epochs.value_or(known::steps);
    const TrainResult result =
        train({.rows = rows.source(), .from = Model({{network}})}, options, execution());
    EXPECT_TRUE(all_near(parameters_of(result.model), weights, 1e-8)) << words;
  }
}

TEST(Trainers, TakeALinearNetworkToTheLeastSquaresSolution) {
  Rows rows{random_matrix(40, 1, 1), random_matrix(40, 1, 2), random_matrix(40, 1, 3)};
  double n = 0, x = 0, y = 0, xx = 0, xy = 0;
  for (std::size_t row = 0; row < rows.count(); ++row) {
    const double weight = rows.weights(row, 0) += 1.5;
    const double input = rows.inputs(row, 0);
    const double target = rows.targets(row, 0) = 0.5 + 2 * input + 0.01 * rows.targets(row, 0);
    n += weight;
    x += weight * input;
    y += weight * target;
    xx += weight * input * input;
    xy += weight * input * target;
  }
  const double slope = (n * xy - x * y) / (n * xx - x * x);
  // The rates of the first three must fall, and the penalty of br shifts the answer a little.
  for (const char* trainer :
       {"online schedule cosine", "sgd batch 8 schedule cosine", "adam rate 0.05 schedule cosine",
        "gd rate 0.3", "gdm rate 0.3", "gda", "gdx", "rprop", "scg", "lbfgs", "lm", "br"}) {
    for (const std::string precision : {"f32", "f64"}) {
      const TrainResult result = run(
          rows, "hidden none scale none epochs 600 precision " + precision + " trainer " + trainer);
      EXPECT_TRUE(all_near(parameters_of(result.model), {(y - slope * x) / n, slope}, 2e-5))
          << trainer << " " << precision;
    }
  }
}

TEST(FullBatch, LowersEveryLossThroughEveryOutput) {
  const Rows rows = smooth_rows(30, 2, 2);
  for (const std::string& trainer : full_batch) {
    for (const std::string head : {"linear loss mse", "linear loss mae", "tanh loss huber",
                                   "relu loss half-sse", "silu loss mse", "softmax loss mse",
                                   "sigmoid loss cross-entropy", "softmax loss cross-entropy"}) {
      const std::string words =
          "hidden 3 epochs 12 trainer " + trainer + " output-activation " + head;
      SCOPED_TRACE(words);
      if ((trainer == "lm" || trainer == "br") && head.ends_with("mae")) {
        EXPECT_TRUE(refused<UsageError>([&] { return run(rows, words); }, {"mae", "lbfgs"}));
      } else if (trainer == "br" && head.ends_with("huber")) {
        EXPECT_TRUE(refused<UsageError>([&] { return run(rows, words); }, {"huber", "lm"}));
      } else {
        const TrainResult result = run(rows, words + " precision f64");
        // The penalty of br may outweigh what little there is to learn.
        if (trainer != "br") {
          EXPECT_LT(result.loss, result.history[0].loss);
        }
        Objective<double> objective(result.model, rows.source(), result.options.loss.value());
        EXPECT_DOUBLE_EQ(result.loss, objective.loss(parameters_of(result.model)));
      }
    }
  }
}

TEST(FullBatch, Classifies) {
  const Rows rows = clustered_rows({20, 12, 8});
  for (const std::string trainer : {"gdx", "rprop", "scg", "lbfgs", "lm", "br", "lm loss mse"}) {
    const TrainResult result = train({rows.source(), {{}, {}, {"a", "b", "c"}}},
                                     plain_options("hidden 4 epochs 100 trainer " + trainer));
    EXPECT_EQ(result.train.classification.value().accuracy, 1) << trainer;
  }
}

TEST(FullBatch, NeverRaisesTheLossInAnAcceptedStep) {
  for (const std::string trainer : {"lm", "lm precision f32", "scg", "lbfgs"}) {
    const TrainResult result = run(smooth_rows(60, 3, 2), "hidden 4 epochs 40 trainer " + trainer);
    EXPECT_EQ(result.history.size(), 40) << trainer;
    EXPECT_TRUE(std::ranges::is_sorted(result.history, std::greater(), &Epoch::loss)) << trainer;
  }
}

TEST(FullBatch, BrFitsANoisySineBetterThanLm) {
  const Matrix fresh = random_matrix(200, 1, 99);
  for (const std::uint64_t seed : {1, 2, 3}) {
    Rows rows{random_matrix(40, 1, seed), random_matrix(40, 1, 10 + seed)};
    for (std::size_t row = 0; row < rows.count(); ++row) {
      rows.targets(row, 0) = std::sin(4 * rows.inputs(row, 0)) + 0.3 * rows.targets(row, 0);
    }
    const auto error_of = [&](const TrainResult& result) {
      const std::vector<double> found = result.model.predict(fresh.view());
      double sum = 0;
      for (std::size_t row = 0; row < found.size(); ++row) {
        sum += std::pow(found[row] - std::sin(4 * fresh(row, 0)), 2);
      }
      return std::sqrt(sum / 200);
    };
    const TrainResult lm = run(rows, "trainer lm epochs 200");
    const TrainResult br = run(rows, "trainer br epochs 200");
    EXPECT_LT(error_of(br), 0.12);
    EXPECT_LT(error_of(br), 0.7 * error_of(lm));
    EXPECT_NEAR(br.effective_parameters.value(), 7, 3) << "of 31";
    EXPECT_FALSE(lm.effective_parameters);
  }
}

// At a minimum of a linear model, λ Σw² = -Σ error × prediction; the evidence asks for γ σ².
TEST(FullBatch, BrSettlesWhereThePenaltyIsMostProbable) {
  const Rows rows = smooth_rows(12, 3, 1);
  const TrainResult result = run(rows, "trainer br hidden none scale none");
  const std::vector<double> found = result.model.predict(rows.inputs.view());
  double squares = 0;
  double pull = 0;
  for (std::size_t row = 0; row < rows.count(); ++row) {
    const double error = found[row] - rows.targets(row, 0);
    squares += error * error;
    pull -= error * found[row];
  }
  const double gamma = result.effective_parameters.value();
  EXPECT_NEAR(pull / (gamma * squares / (12 - gamma)), 1, 0.01);
}

TEST(FullBatch, BrFindsNextToNothingInNoiseAndNeedsNoValidationRows) {
  const Rows rows{random_matrix(200, 2, 1), random_matrix(200, 1, 2)};
  const TrainResult result = train({rows.source()}, {.trainer = Trainer::br});
  EXPECT_LT(result.effective_parameters.value(), 4);
  EXPECT_EQ(result.stop, Stop::converged);
  EXPECT_FALSE(result.validation);
  EXPECT_EQ(result.model.network().precision(), Precision::f64);
}

TEST(FullBatch, StopsAtTheGoalAtConvergenceAndAtTheBestValidatedEpoch) {
  const Rows rows = smooth_rows(40, 2, 1);
  for (const std::string& trainer : full_batch) {
    SCOPED_TRACE(trainer);
    const TrainResult reached = run(rows, "hidden 3 goal 0.5 trainer " + trainer);
    EXPECT_EQ(reached.stop, Stop::goal);
    EXPECT_LE(reached.loss, 0.5);
    const std::string rate = trainer.starts_with("gd") ? " rate 0.3" : "";
    EXPECT_EQ(run(rows, "hidden none epochs 5000 trainer " + trainer + rate).stop, Stop::converged);
    // One row has no spread, so the gradient is zero from the start.
    EXPECT_EQ(run(smooth_rows(1, 2, 1), "hidden 2 trainer " + trainer).stop, Stop::converged);
  }
  const Rows noise{random_matrix(60, 2, 1), random_matrix(60, 1, 2)};
  const TrainResult result = run(noise, "trainer lm validation 0.3");
  EXPECT_EQ(result.stop, Stop::patience);
  EXPECT_EQ(result.epochs, result.best_epoch + 10);
  EXPECT_EQ(result.loss, result.history[result.best_epoch - 1].loss);
}

TEST(FullBatch, CanBeStoppedWithinAnEpoch) {
  // An epoch is 10^11 multiply-adds.
  const Rows rows{random_matrix(100'000, 1, 1), random_matrix(100'000, 1, 2)};
  const std::string words = "trainer lm hidden 500 ";
  const TrainResult interrupted =
      train({rows.source()}, plain_options(words), {}, [](const Progress&) { return false; });
  EXPECT_EQ(interrupted.stop, Stop::interrupted);
  EXPECT_EQ(interrupted.epochs, 0);
  const TrainResult late = run(rows, words + "time 1e-6");
  EXPECT_EQ(late.stop, Stop::time);
  EXPECT_TRUE(same_bits(parameters_of(late.model), parameters_of(interrupted.model)));
}

TEST(FullBatch, GivesTheSameBitsAtAnyThreadCount) {
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 8);
  const Rows rows = smooth_rows(1500, 12, 2);
  for (const std::string trainer : {"gdx", "lbfgs", "lm precision f32", "br"}) {
    const std::string words = "hidden 20 epochs 2 trainer " + trainer;
    const std::vector<double> serial = parameters_of(run(rows, words, {.threads = 1}).model);
    for (const std::size_t threads : {2, 5}) {
      EXPECT_TRUE(same_bits(parameters_of(run(rows, words, {.threads = threads}).model), serial))
          << trainer;
    }
  }
}

TEST(FullBatch, EitherHeedsAnOptionOrRefusesIt) {
  const Rows rows = smooth_rows(20, 2, 1);
  std::set<std::string> heeded;
  for (const std::string& trainer : full_batch) {
    const std::string words = "hidden 2 epochs 3 trainer " + trainer + " ";
    const TrainResult plain = run(rows, words);
    EXPECT_TRUE(same_bits(parameters_of(train({rows.source()}, plain.options).model),
                          parameters_of(plain.model)));
    for (const std::string option :
         {"rate 0.02", "bias-rate 0.02", "momentum 0.5", "weight-decay 0.1", "schedule cosine",
          "damping 1", "beta2 0.9", "batch 4", "no-shuffle true", "eager-updates true",
          "input-rate 0.1", "input-lasso 0.1", "averaging 5"}) {
      try {
        EXPECT_FALSE(
            same_bits(parameters_of(run(rows, words + option).model), parameters_of(plain.model)))
            << trainer << " " << option;
        heeded.insert(option);
      } catch (const UsageError& error) {
        EXPECT_TRUE(
            mentions(error.what(), {option.substr(0, option.find(' ')), trainer, "is for"}));
      }
    }
  }
  EXPECT_EQ(heeded.size(), 6);
  EXPECT_EQ(run(rows, "damping 0.1 epochs 1").options.trainer, Trainer::lm);
}

TEST(FullBatch, RefusesTooLargeANetworkAndReportsDivergence) {
  const Rows rows = smooth_rows(20, 2, 1);
  for (const std::string trainer : {"lm", "br"}) {
    EXPECT_TRUE(refused<UsageError>([&] { return run(rows, "hidden 200,200 trainer " + trainer); },
                                    {"57.2 GB", "41001 parameters", "lbfgs"}));
  }
  EXPECT_TRUE(
      refused<DivergenceError>([&] { return run(rows, "trainer gd rate 100"); }, {"epoch"}));
  EXPECT_LT(run(rows, "trainer gdx rate 1e20 epochs 400").loss, 0.1);
}

}  // namespace
}  // namespace vecprop::testing
