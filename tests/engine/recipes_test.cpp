// The default model on awkward data. bench/accuracy measures it on real data.

#include <bit>
#include <cmath>

#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"
#include "vecprop/train.hpp"

namespace vecprop::testing {
namespace {

double rmse(const Model& model, const Rows& rows) {
  return evaluate(model, rows.source()).regression.value().rmse;
}

TEST(Recipes, GiveAnEnsembleUnlessTheOptionsAskForOneNetwork) {
  const Rows rows = smooth_rows(300, 2, 1);
  const TrainResult plain = train({rows.source()}, {.epochs = 1});
  EXPECT_EQ(plain.model.members(), 10U);
  EXPECT_EQ(plain.validation.value().rows, 300U);
  EXPECT_EQ(train({smooth_rows(4000, 2, 1).source()}, {.epochs = 1}).model.members(), 4U);
  EXPECT_EQ(train({rows.source()}, {.hidden = {{4}}, .epochs = 1}).model.members(), 1U);
  EXPECT_EQ(train({rows.source()}, {.restarts = 2, .epochs = 1}).model.members(), 1U);
  EXPECT_EQ(train({rows.source()}, {.epochs = 1, .goal = 0.1}).model.members(), 1U);
  EXPECT_EQ(train({rows.source()}, {.trainer = Trainer::adam, .epochs = 1}).model.members(), 1U);
}

TEST(Recipes, FitFewCleanRowsByBrAndGoOnWithIt) {
  const Rows rows = smooth_rows(30, 1, 1);
  const TrainResult result = train({rows.source()}, {.ensemble = 2, .validation = 0.2});
  EXPECT_EQ(result.options.trainer, Trainer::br);
  EXPECT_EQ(result.recipes, 5U);  // Adam is too far behind for its longest run
  EXPECT_LT(rmse(result.model, rows), 3e-3);
  EXPECT_EQ(train({.rows = rows.source(), .from = result.model}, {.epochs = 1}).options.trainer,
            Trainer::br);
}

TEST(Recipes, LearnNothingFromNoise) {
  const auto noise = [](std::uint64_t seed) {
    return Rows{random_matrix(300, 5, seed), random_matrix(300, 1, seed + 1)};
  };
  const TrainResult result = train({noise(1).source()}, {.ensemble = 4});
  EXPECT_EQ(result.stop, Stop::patience);
  EXPECT_LT(rmse(result.model, noise(3)), 1.07 / std::sqrt(3.0));
}

TEST(Recipes, AreNotBlindedByOneWildInput) {
  Rows rows = smooth_rows(300, 2, 1);
  const Rows clean = rows;
  rows.inputs(17, 0) = 9999;
  const auto run = [&](std::optional<Scale> scale) {
    return train({rows.source()},
                 {.hidden = {{16, 16}}, .scale = scale, .epochs = 300, .validation = 0})
        .model;
  };
  const Model model = run({});
  EXPECT_NEAR(model.parts().input_scaling.spread[0], 0.9, 0.4);
  EXPECT_LT(rmse(model, clean), rmse(run(Scale::standard), clean) / 2);
}

TEST(Recipes, FindNoSignalInFewNoisyRowsAndSaySo) {
  const Rows rows{random_matrix(20, 3, 1), random_matrix(20, 1, 2)};
  const TrainResult result =
      train({rows.source()}, {.ensemble = 5, .validation = 0.2, .rotate_validation = true});
  EXPECT_LT(result.validation.value().regression.value().r2.value(), 0.1);
  EXPECT_TRUE(mentions(result.warnings.at(0), {"constant"}));
}

TEST(Recipes, ThatWereInterruptedLoseToFinishedOnes) {
  const Rows rows = smooth_rows(30, 1, 1);
  const TrainResult result = train({rows.source()}, {}, {.threads = 1},
                                   [](const Progress& progress) { return progress.run < 11; });
  EXPECT_EQ(result.stop, Stop::interrupted);
  EXPECT_EQ(result.model.members(), 10U);
  EXPECT_EQ(result.validation.value().rows, 30U);
}

TEST(Recipes, HoldNoRowOfATruthTableOut) {
  Rows parity{{5}, {1}};
  for (unsigned pattern = 0; pattern < 32; ++pattern) {
    for (unsigned bit = 0; bit < 5; ++bit) parity.inputs.values.push_back(pattern >> bit & 1U);
    parity.targets.values.push_back(std::popcount(pattern) % 2);
  }
  const TrainData data{parity.source(), {.inputs = {}, .targets = {}, .classes = {"even", "odd"}}};
  EXPECT_EQ(train(data, {.ensemble = 1}).train.classification.value().accuracy, 1);
  parity.inputs(3, 0) = 2;
  EXPECT_TRUE(train(data, {.epochs = 1}).validation);
}

TEST(Recipes, PassOverAWildTargetAndNameIt) {
  Rows rows = smooth_rows(300, 2, 1);
  const Rows clean = rows;
  rows.targets(17, 0) = -999;
  const TrainResult result = train({rows.source()}, {.hidden = {{16, 16}}, .epochs = 300});
  EXPECT_EQ(result.options.loss, Loss::huber);
  EXPECT_LT(rmse(result.model, clean), 0.03);
  EXPECT_TRUE(mentions(result.warnings.at(0), {"y", "-999", "--missing"}));
  EXPECT_LT(rmse(train({.rows = rows.source(), .from = result.model}).model, clean), 0.03);
}

TEST(Recipes, GoOnAtTheSameRateIfAsked) {
  const Rows rows = smooth_rows(20, 2, 1);
  const Model model = train({rows.source()}, {.hidden = {{2}}, .rate = {0.03}, .epochs = 1}).model;
  const auto rate = [&](bool same) {
    return train({.rows = rows.source(), .from = model, .same_rate = same}, {.epochs = 1})
        .options.rate.at(0);
  };
  EXPECT_EQ(rate(true), 0.03);
  EXPECT_EQ(rate(false), 0.001);
}

TEST(Recipes, SilenceIrrelevantInputs) {
  const auto draw = [](std::uint64_t seed) {
    Rows rows{random_matrix(400, 40, seed), random_matrix(400, 1, seed + 1)};
    for (std::size_t row = 0; row < rows.count(); ++row) {
      rows.targets(row, 0) = std::sin(3 * rows.inputs(row, 0)) + rows.targets(row, 0) / 10;
    }
    return rows;
  };
  const auto error = [&](std::optional<double> lasso) {
    return rmse(train({draw(1).source()}, {.hidden = {{16, 16}}, .input_lasso = lasso}).model,
                draw(3));
  };
  EXPECT_LT(error({}), 0.1);
  EXPECT_GT(error(0), 0.15);

  Rows alike = draw(1);
  for (std::size_t row = 0; row < alike.count(); ++row) {
    for (std::size_t i = 1; i < 40; ++i) alike.inputs(row, i) += alike.inputs(row, 0);
  }
  EXPECT_FALSE(train({alike.source()}, {.hidden = {{16}}, .epochs = 1}).options.input_lasso);
}

TEST(Recipes, TakeNoLassoWithAmpleRows) {
  const auto lasso = [](std::size_t count) {
    const Rows rows{random_matrix(count, 17, 1), random_matrix(count, 1, 2)};
    return train({rows.source()}, {.hidden = {{16}}, .epochs = 1}).options.input_lasso;
  };
  EXPECT_GT(lasso(1699), 0);
  EXPECT_FALSE(lasso(1700));
}

TEST(Recipes, TryCleanRowsWithoutTheLassoToo) {
  Rows rows{random_matrix(260, 17, 1), random_matrix(260, 1, 2)};
  const TrainOptions options{.hidden = {{16}}};
  const TrainResult noisy = train({rows.source()}, options);
  EXPECT_EQ(noisy.recipes, 1U);
  EXPECT_GT(noisy.options.input_lasso, 0);
  EXPECT_NE(noisy.stop, Stop::interrupted);

  for (std::size_t row = 0; row < rows.count(); ++row) rows.targets(row, 0) = rows.inputs(row, 0);
  EXPECT_EQ(train({rows.source()}, options).recipes, 2U);
}

TEST(Recipes, GoOnGentlyWithEagerUpdates) {
  const Rows rows = smooth_rows(20, 2, 1);
  const TrainOptions eager{.eager_updates = true, .epochs = 1};
  const TrainResult first = train({rows.source()}, eager);
  EXPECT_EQ(first.options.rate.at(0), 0.01);
  EXPECT_EQ(train({.rows = rows.source(), .from = first.model}, eager).options.rate.at(0), 0.001);
}

TEST(Recipes, DoNotCallAWeightedClassifierAConstant) {
  // The rare class lies in a third of the range, which a balanced loss gives over to it.
  Rows rows{random_matrix(600, 1, 1), {1}};
  for (std::size_t row = 0; row < rows.count(); ++row) {
    rows.targets.values.push_back(rows.inputs(row, 0) > 0.33 && row % 10 == 0);
  }
  const TrainResult result =
      train({rows.source(), {.inputs = {}, .targets = {}, .classes = {"usual", "rare"}}},
            {.hidden = {{2}},
             .class_weights = ClassWeights{},
             .trainer = Trainer::lbfgs,
             .epochs = 20,
             .validation = 0});
  EXPECT_GT(result.train.classification.value().log_loss, 0.2);
  EXPECT_TRUE(result.warnings.empty());
}

TEST(RobustScaling, IsTheDefaultOfANamedTrainerOnlyForSparseRows) {
  Rows rows = smooth_rows(40, 3, 1);
  const auto scale = [&] {
    return train({rows.source()}, {.hidden = {{2}}, .trainer = Trainer::adam, .epochs = 1})
        .options.scale;
  };
  EXPECT_EQ(scale(), Scale::standard);
  for (std::size_t i = 0; i < rows.inputs.values.size(); ++i) rows.inputs.values[i] = i % 10 == 0;
  EXPECT_EQ(scale(), Scale::robust);
}

TEST(RobustScaling, IsStandardForPlainColumnsAndGivesRareValuesASizeOfOne) {
  Rows rows = smooth_rows(200, 4, 1);
  for (std::size_t row = 0; row < rows.count(); ++row) {
    rows.inputs(row, 1) = row % 50 == 0 ? 1e-4 : 0;
    rows.inputs(row, 2) = row == 7 ? 5 : row == 9 ? -5 : 0;
    rows.inputs(row, 3) = 2;
  }
  const auto spreads = [&](Scale scale) {
    const TrainOptions options{.hidden = {{2}}, .scale = scale, .epochs = 1, .validation = 0};
    return train({rows.source()}, options).model.parts().input_scaling.spread;
  };
  EXPECT_TRUE(all_near(spreads(Scale::robust), {spreads(Scale::standard)[0], 1e-4, 5, 0}, 1e-12));
}

}  // namespace
}  // namespace vecprop::testing
