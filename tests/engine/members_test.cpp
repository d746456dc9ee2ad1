// Several runs in one call: ensembles, restarts and search; and class weights.

#include <algorithm>
#include <cmath>

#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"
#include "vecprop/files.hpp"
#include "vecprop/search.hpp"

namespace vecprop::testing {
namespace {

const Schema three_classes{.inputs = {}, .targets = {}, .classes = {"a", "b", "c"}};

TEST(Ensemble, PredictsTheMeanAndSpreadOfItsMembers) {
  const Rows rows = smooth_rows(150, 3, 2);
  const Model model =
      train({rows.source()}, {.hidden = {{6}}, .ensemble = 3, .epochs = 2, .validation = 0}).model;
  ASSERT_EQ(model.members(), 3U);
  const std::vector<double> a = model.member(0).predict(rows.inputs.view());
  const std::vector<double> b = model.member(1).predict(rows.inputs.view());
  const std::vector<double> c = model.member(2).predict(rows.inputs.view());
  std::vector<double> mean;
  std::vector<double> spread;
  for (std::size_t i = 0; i < a.size(); ++i) {
    mean.push_back((a[i] + b[i] + c[i]) / 3);
    spread.push_back(std::hypot(a[i] - mean[i], b[i] - mean[i], c[i] - mean[i]) / std::sqrt(2.0));
  }
  const std::vector<double> found = model.predict(rows.inputs.view());
  EXPECT_FALSE(all_near(a, b, 1e-3));
  EXPECT_FALSE(all_near(b, c, 1e-3));
  EXPECT_TRUE(all_near(found, mean, 1e-14));
  EXPECT_TRUE(all_near(model.spread(rows.inputs.view()), spread, 1e-14));
  EXPECT_TRUE(same_bits(model.predict(rows.inputs.view().slice(0, 1)), {found[0], found[1]}));
  EXPECT_TRUE(refused<UsageError>([&] { return model.member(0).spread(rows.inputs.view()); },
                                  {"ensemble"}));
}

TEST(Ensemble, ItsValidationLossCountsEachRowByItsWeight) {
  Rows rows = smooth_rows(26, 2, 1);
  weigh(rows);
  const TrainResult fit = train({rows.source()}, {.hidden = {{3}},
                                                  .scale = Scale::none,
                                                  .precision = Precision::f64,
                                                  .ensemble = 10,
                                                  .epochs = 2});
  EXPECT_NEAR(fit.validation_loss.value(),
              std::pow(fit.validation.value().regression.value().rmse, 2), 1e-12);
}

TEST(Ensemble, SurvivesBothFileFormats) {
  const Rows rows = smooth_rows(30, 2, 1);
  const Model model = train({rows.source()}, {.hidden = {{2}}, .ensemble = 12, .epochs = 1}).model;
  EXPECT_TRUE(
      same_bits(parameters_of(decode_model(encode_model(model), "file")), parameters_of(model)));
  EXPECT_TRUE(
      same_bits(parameters_of(from_weights_json(to_weights_json(model))), parameters_of(model)));

  ModelParts parts = model.parts();
  parts.networks[1] = parts.networks[1].with_precision(Precision::f64);
  EXPECT_TRUE(refused<DataError>([&] { return Model(parts); }, {"member 2"}));
}

TEST(Ensemble, ReportsTheLossOfItsMean) {
  Rows rows = smooth_rows(90, 2, 1);
  weigh(rows);
  const TrainResult fit =
      train({rows.source()}, {.hidden = {{5}}, .scale = Scale::none, .ensemble = 3, .epochs = 2});
  EXPECT_NEAR(fit.loss, std::pow(fit.train.regression.value().rmse, 2), 1e-9);

  const Rows classes = clustered_rows({20, 20, 20});
  const TrainResult sorted =
      train({classes.source(), three_classes}, {.hidden = {{5}}, .ensemble = 3, .epochs = 2});
  EXPECT_NEAR(sorted.loss, sorted.train.classification.value().log_loss, 1e-9);
}

// Each row has an input of its own and a target that nothing else predicts.
TEST(Ensemble, ScoresAValidationRowOnlyByMembersThatNeverTrainedOnIt) {
  constexpr std::size_t count = 40;
  Rows rows{{count, std::vector<double>(count * count)}, random_matrix(count, 1, 3)};
  for (std::size_t row = 0; row < count; ++row) rows.inputs(row, row) = 1;
  for (const std::size_t members : {4, 6}) {
    const TrainResult result = train({rows.source()}, {.hidden = std::vector<std::size_t>{},
                                                       .init = Init{Init::Rule::uniform, 1e-6},
                                                       .ensemble = members,
                                                       .trainer = Trainer::lm,
                                                       .epochs = 1,
                                                       .validation = 0.25,
                                                       .rotate_validation = true});
    EXPECT_EQ(result.validation.value().rows, count);
    EXPECT_GT(result.train.regression.value().r2.value(), 0.8);
    EXPECT_LT(result.validation.value().regression.value().r2.value(), 0.1);
  }
}

TEST(Ensemble, InterruptedKeepsTheMembersThatWereFinished) {
  const Rows rows = smooth_rows(100, 2, 1);
  const TrainOptions options{.hidden = {{4}}, .ensemble = 5, .epochs = 3};
  const TrainResult result = train({rows.source()}, options, {.threads = 1},
                                   [](const Progress& progress) { return progress.run < 2; });
  EXPECT_EQ(result.stop, Stop::interrupted);
  ASSERT_EQ(result.model.members(), 2U);
  EXPECT_TRUE(same_bits(parameters_of(result.model.member(1)),
                        parameters_of(train({rows.source()}, options).model.member(1))));
  EXPECT_EQ(train({rows.source()}, options, {.threads = 1}, [](const Progress&) { return false; })
                .model.members(),
            1U);
}

TEST(Ensemble, GoesOnFromEachOfItsMembers) {
  const Rows rows = smooth_rows(60, 2, 1);
  const Model old = train({rows.source()}, {.hidden = {{4}}, .ensemble = 3, .epochs = 2}).model;
  const Model next =
      train({.rows = rows.source(), .from = old}, {.rate = {1e-7}, .epochs = 1}).model;
  EXPECT_TRUE(all_near(parameters_of(next), parameters_of(old), 1e-5));
  EXPECT_FALSE(same_bits(parameters_of(next), parameters_of(old)));
}

TEST(Restarts, KeepTheBestStart) {
  const Rows rows = smooth_rows(100, 2, 1);
  for (const double validation : {0.0, 0.2}) {
    std::vector<double> losses;
    for (std::size_t restarts = 1; restarts <= 8; ++restarts) {
      const TrainResult result =
          train({rows.source()},
                {.hidden = {{3}}, .restarts = restarts, .epochs = 2, .validation = validation});
      losses.push_back(result.validation_loss.value_or(result.loss));
    }
    EXPECT_TRUE(std::ranges::is_sorted(losses, std::greater{}));
    EXPECT_LT(losses.back(), losses.front());
  }
}

TEST(Restarts, FailOnlyIfEveryStartDiverges) {
  const Rows rows = smooth_rows(40, 2, 1);
  const auto diverges = [&](double rate, std::size_t restarts) -> bool {
    const TrainOptions options{.hidden = {{3}},
                               .restarts = restarts,
                               .trainer = Trainer::sgd,
                               .rate = {rate},
                               .epochs = 20};
    return refused<DivergenceError>([&] { return train({rows.source()}, options); }, {"diverged"});
  };
  bool rescued = false;
  for (double rate = 0.2; rate < 3; rate *= 1.2)
    rescued |= diverges(rate, 1) && !diverges(rate, 12);
  EXPECT_TRUE(rescued);
  EXPECT_TRUE(diverges(1e4, 12));
}

TEST(ClassWeights, EqualRowWeightsInTheLossAndLeaveTheMetricsAlone) {
  Rows rows = clustered_rows({30, 15, 5});
  const auto run = [&](std::optional<ClassWeights> weights) {
    return train({rows.source(), three_classes}, {.hidden = {{4}},
                                                  .scale = Scale::none,
                                                  .precision = Precision::f64,
                                                  .class_weights = std::move(weights),
                                                  .epochs = 3,
                                                  .validation = 0});
  };
  const TrainResult listed = run(ClassWeights{{{"b", 2}, {"c", 6}}});
  const TrainResult balanced = run(ClassWeights{});
  EXPECT_TRUE(all_near(parameters_of(balanced.model), parameters_of(listed.model), 1e-12));
  EXPECT_EQ(listed.train.classification.value().log_loss,
            evaluate(listed.model, rows.source()).classification.value().log_loss);
  EXPECT_TRUE(
      refused<UsageError>([&] { return run(ClassWeights{{{"d", 2}}}); }, {"'d'", "a, b, c"}));
  EXPECT_TRUE(refused<UsageError>([&] { return run(ClassWeights{{{"a", 0}}}); }, {"above 0"}));

  for (const double label : rows.targets.values)
    rows.weights.values.push_back(label == 0 ? 1 : label == 1 ? 2 : 6);
  EXPECT_TRUE(all_near(parameters_of(run({}).model), parameters_of(listed.model), 1e-12));
  EXPECT_TRUE(refused<UsageError>(
      [&] { return train({rows.source()}, {.class_weights = ClassWeights{}}); }, {"classes"}));
}

TEST(Search, RanksSizesAndReturnsTheModelThatTrainWouldGive) {
  const Rows rows = smooth_rows(120, 2, 1);
  for (const std::optional<std::size_t> folds : {std::optional<std::size_t>(3), {}}) {
    const TrainOptions options{
        .restarts = 2, .trainer = Trainer::lm, .epochs = 8, .validation = 0.2};
    const SearchResult result = search({rows.source()}, options, {parse_sizes("none,1,5"), folds});
    ASSERT_EQ(result.ranking.size(), 3U);
    EXPECT_EQ(result.folds, folds.value_or(0));
    EXPECT_TRUE(std::ranges::is_sorted(result.ranking, {}, &Candidate::loss));
    EXPECT_EQ(result.ranking[0].shape.layers[0].units, 5U);
    EXPECT_EQ(result.ranking[0].standard_error.has_value(), folds.has_value());
    EXPECT_EQ(result.best.model.network().shape(), result.ranking[0].shape);
    EXPECT_TRUE(same_bits(parameters_of(train({rows.source()}, result.best.options).model),
                          parameters_of(result.best.model)));
  }
}

TEST(Search, WithAFoldForEachRowEqualsLeavingEachOutByHand) {
  const Rows rows = smooth_rows(7, 2, 1);
  const TrainOptions options{
      .hidden = {{2}}, .precision = Precision::f64, .trainer = Trainer::gd, .epochs = 5};
  double total = 0;
  for (std::size_t left = 0; left < rows.count(); ++left) {
    std::vector<std::size_t> others;
    for (std::size_t row = 0; row < rows.count(); ++row) {
      if (row != left) others.push_back(row);
    }
    const Model model = train({rows.pick(others).source()}, options).model;
    total += std::pow(model.predict(rows.pick({left}).inputs.view())[0] - rows.targets(left, 0), 2);
  }
  EXPECT_NEAR(search({rows.source()}, options, {.folds = 7}).ranking.at(0).rmse.value(),
              std::sqrt(total / 7), 1e-12);
  EXPECT_TRUE(refused<DataError>([&] { return search({rows.source()}, options, {.folds = 8}); },
                                 {"7 rows", "8 folds"}));
}

TEST(Search, InterruptedRanksTheSizesThatWereFinished) {
  const Rows rows = smooth_rows(60, 2, 1);
  const auto run = [&](std::size_t runs) {
    return search({rows.source()}, {.epochs = 2}, {parse_sizes("2-4"), 2}, {.threads = 1},
                  [&](const Progress& progress) { return progress.run < runs; });
  };
  const SearchResult result = run(3);
  ASSERT_EQ(result.ranking.size(), 1U);
  EXPECT_EQ(result.best.stop, Stop::interrupted);
  EXPECT_EQ(result.best.epochs, 2U);
  EXPECT_TRUE(refused<Error>([&] { return run(1); }, {"interrupted"}));
}

TEST(Search, TheFitAfterAnInterruptionCanBeStoppedToo) {
  const Rows rows = smooth_rows(60, 2, 1);
  const SearchResult result = search(
      {rows.source()}, {.trainer = Trainer::adam, .epochs = 9}, {parse_sizes("2-4"), 2},
      {.threads = 1}, [](const Progress& progress) { return progress.run < 3; }, {},
      [](const Progress& progress) { return progress.last.number < 2; });
  EXPECT_EQ(result.best.stop, Stop::interrupted);
  EXPECT_EQ(result.best.epochs, 2U);
}

TEST(Search, ReadsSizesAndRefusesWrongOnes) {
  EXPECT_EQ(parse_sizes("4, 6-7,8X2,none"), (std::vector<Hidden>{{4}, {6}, {7}, {8, 2}, {}}));
  EXPECT_TRUE(refused<UsageError>([] { return parse_sizes("64-32"); }, {"64x32"}));
  EXPECT_TRUE(refused<UsageError>([] { return parse_sizes("4,,5"); }, {"whole number"}));
  EXPECT_TRUE(refused<UsageError>([] { check_options({}, {parse_sizes("4x0")}); }, {"4x0"}));
  EXPECT_TRUE(refused<UsageError>([] { check_options({.hidden = {{3}}}, {parse_sizes("4")}); },
                                  {"not both"}));
}

}  // namespace
}  // namespace vecprop::testing
