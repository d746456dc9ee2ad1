#include "vecprop/options.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/data/random.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"
#include "vecprop/names.hpp"
#include "vecprop/train.hpp"

namespace vecprop::testing {
namespace {

using Settings = std::map<std::string, std::string>;

TrainOptions options_from(const Settings& settings) {
  TrainOptions options;
  for (const auto& [name, value] : settings) set_option(options, name, value);
  return options;
}

TrainResult run(const Settings& settings) {
  if (settings.contains("class-weights")) {
    return train({clustered_rows({90, 30}).source(), {{}, {}, {"a", "b"}}}, options_from(settings));
  }
  return train({smooth_rows(200, 2, 1).source()}, options_from(settings));
}

// For each option, values that must all give different models, and what else they need.
struct Variation {
  std::vector<std::string> values;
  Settings beside = {};
};

const std::map<std::string, Variation> variations = {
    {"hidden", {{"4", "5", "4,3"}}},
    {"activation", {{"tanh", "sigmoid", "relu", "silu", "linear", "tanh,relu"}}},
    {"output-activation", {{"linear", "sigmoid"}}},
    {"init", {{"glorot", "he", "nguyen-widrow", "knots", "fan-in", "uniform:0.5", "uniform:0.1"}}},
    {"scale", {{"standard", "minmax", "none"}}},
    {"precision", {{"f32", "f64"}}},
    {"ensemble", {{"1", "2", "3"}}},
    {"restarts", {{"1", "8"}}},
    {"class-weights", {{"a=2", "balanced", "a=3,b=0.5"}}},
    {"input-rate", {{"0", "0.01"}, {{"hidden", "8"}}}},
    {"input-lasso", {{"0", "0.1"}, {{"hidden", "8"}}}},
    {"averaging", {{"0", "1", "100"}, {{"epochs", "10"}}}},
    {"loss", {{"mse", "half-sse", "mae", "huber"}, {{"trainer", "sgd"}, {"rate", "0.001"}}}},
    {"trainer", {{"online", "sgd", "adam"}}},
    {"rate", {{"0.01", "0.02", "0.01,0.02,0.01"}}},
    {"bias-rate", {{"0.01", "0.02", "0.01,0.02,0.01"}}},
    {"momentum", {{"0", "0.5"}}},
    {"beta2", {{"0.9", "0.99"}}},
    {"batch", {{"7", "8"}}},
    {"weight-decay", {{"0", "0.1"}}},
    {"l2", {{"0", "0.1", "1"}}},
    {"tolerance", {{"0", "10"}, {{"epochs", "20"}}}},
    {"damping", {{"2", "30"}, {{"trainer", "lm"}}}},
    {"schedule", {{"constant", "cosine", "one-cycle"}}},
    {"no-shuffle", {{"false", "true"}}},
    {"eager-updates", {{"false", "true"}, {{"trainer", "online"}}}},
    {"epochs", {{"1", "2"}}},
    {"goal", {{"100", "1e-09"}}},
    {"time", {{"1e-09", "1000"}}},
    {"patience", {{"1", "100"}, {{"epochs", "100"}, {"rate", "0.1"}}}},
    {"validation", {{"0", "0.2"}}},
    {"rotate-validation", {{"false", "true"}, {{"ensemble", "2"}, {"validation", "0.2"}}}},
    {"keep-last",
     {{"false", "true"}, {{"epochs", "100"}, {"rate", "0.3"}, {"schedule", "constant"}}}},
    {"test", {{"0", "0.2"}}},
    {"seed", {{"0", "1", "18446744073709551615"}}},
};

TEST(Options, EachHasAnEffect) {
  for (const OptionInfo& option : train_options()) {
    const std::string name(option.name);
    ASSERT_TRUE(variations.contains(name)) << name << " has no test";
    std::vector<std::vector<double>> models;
    for (const std::string& value : variations.at(name).values) {
      Settings settings = variations.at(name).beside;
      settings[name] = value;
      settings.insert({{"hidden", "4,4"}, {"epochs", "3"}});
      const std::vector<double> model = parameters_of(run(settings).model);
      for (const auto& other : models)
        EXPECT_FALSE(same_bits(model, other)) << name << " " << value;
      models.push_back(model);
    }
  }
}

/// True if the run gives a model, which its settings must then repeat. A refusal must name one.
bool works(const Settings& settings, bool classes) {
  SCOPED_TRACE(::testing::PrintToString(settings));
  const Rows rows = classes ? clustered_rows({25, 15}) : smooth_rows(40, 2, 2);
  TrainData data{rows.source()};
  if (classes) data.schema.classes = {"a", "b"};
  try {
    const TrainResult result = train(data, options_from(settings), {.threads = 1});
    for (const double value : result.model.predict(rows.inputs.view())) {
      EXPECT_TRUE(std::isfinite(value));
    }
    const TrainResult again = train(data, options_from(result.model.parts().settings));
    EXPECT_EQ(again.stop, result.stop);
    // Where the clock ends a run depends on the machine's speed.
    if (result.stop != Stop::time) {
      EXPECT_TRUE(same_bits(parameters_of(again.model), parameters_of(result.model)));
    }
    return true;
  } catch (const UsageError& error) {
    EXPECT_TRUE(std::ranges::any_of(settings, [&](const auto& setting) {
      return std::string_view(error.what()).contains(setting.first);
    })) << error.what();
    return false;
  }
}

TEST(Options, WorkInEveryPairOrAreRefusedByName) {
  Random random(1);
  const auto one_of = [&](const auto& values) { return values[random.bits() % values.size()]; };
  const std::vector<std::string> trainers = {"auto", "auto",  "online", "sgd",   "adam", "gd",
                                             "gdx",  "rprop", "scg",    "lbfgs", "lm",   "br"};
  std::map<bool, int> outcomes;
  for (auto first = variations.begin(); first != variations.end(); ++first) {
    for (auto second = std::next(first); second != variations.end(); ++second) {
      Settings settings = {{first->first, one_of(first->second.values)},
                           {second->first, one_of(second->second.values)}};
      settings.insert({{"trainer", one_of(trainers)}, {"hidden", "3,2"}, {"epochs", "2"}});
      ++outcomes[works(settings, settings.contains("class-weights") || random.bits() % 2 == 0)];
    }
  }
  EXPECT_GT(outcomes[true], 200);
  EXPECT_GT(outcomes[false], 100);
}

TEST(Options, ReadBackAsTheyWereSet) {
  for (const OptionInfo& option : train_options()) {
    const std::string name(option.name);
    const std::string value = variations.at(name).values.back();
    EXPECT_EQ(option.get(options_from({{name, value}})), value);
    EXPECT_FALSE(option.help.empty()) << name;
  }
}

TEST(Options, ThatWereChosenRepeatTheRun) {
  for (const char* trainer : {"auto", "online", "sgd", "adam"}) {
    const TrainResult first = run({{"trainer", trainer}, {"epochs", "3"}});
    const Model again = train({smooth_rows(200, 2, 1).source()}, first.options).model;
    EXPECT_TRUE(same_bits(parameters_of(again), parameters_of(first.model)));
    EXPECT_TRUE(same_bits(parameters_of(run(first.model.parts().settings).model),
                          parameters_of(first.model)));
  }
}

TEST(Options, PickATrainerThatTakesThem) {
  EXPECT_EQ(run({{"eager-updates", "true"}, {"epochs", "1"}}).options.trainer, Trainer::online);
  EXPECT_EQ(run({{"beta2", "0.9"}, {"epochs", "1"}}).options.trainer, Trainer::adam);
}

TEST(Options, OfOnlineAreThePlainestUnlessAskedFor) {
  const TrainOptions chosen = run({{"trainer", "online"}, {"epochs", "1"}}).options;
  EXPECT_EQ(chosen.momentum, 0);
  EXPECT_EQ(chosen.weight_decay, 0);
  EXPECT_EQ(chosen.schedule, Schedule::constant);
}

void expect_refused(const Settings& settings, std::string_view word) {
  EXPECT_TRUE(refused<UsageError>([&] { return run(settings); }, {word}))
      << ::testing::PrintToString(settings);
}

TEST(Options, ThatWouldBeIgnoredAreRefused) {
  expect_refused({{"trainer", "online"}, {"batch", "8"}}, "batch");
  expect_refused({{"trainer", "online"}, {"beta2", "0.9"}}, "beta2");
  expect_refused({{"trainer", "sgd"}, {"beta2", "0.9"}}, "beta2");
  expect_refused({{"trainer", "sgd"}, {"eager-updates", "true"}}, "eager-updates");
  expect_refused({{"trainer", "adam"}, {"eager-updates", "true"}}, "eager-updates");
  expect_refused({{"batch", "8"}, {"eager-updates", "true"}}, "batch");
  expect_refused({{"patience", "5"}, {"validation", "0"}}, "patience");
}

TEST(Options, ThatContradictEachOtherAreRefused) {
  expect_refused({{"hidden", "4"}, {"rate", "0.1,0.1,0.1"}}, "rate");
  expect_refused({{"hidden", "4"}, {"bias-rate", "0.1,0.1,0.1"}}, "bias-rate");
  expect_refused({{"hidden", "4,4"}, {"activation", "tanh,tanh,tanh"}}, "activation");
  expect_refused({{"validation", "0.6"}, {"test", "0.4"}}, "validation");
  expect_refused({{"loss", "cross-entropy"}, {"output-activation", "linear"}}, "cross-entropy");
}

TEST(Options, WithIllegalValuesAreRefusedByName) {
  const std::map<std::string, std::vector<std::string>> illegal = {
      {"hidden", {"4,0", "-1", "4,,4", "4.5", "99999999999999999999999"}},
      {"activation", {"softmax", "swish"}},
      {"init", {"uniform", "uniform:0", "uniform:-1", "uniform:nan", "he:1"}},
      {"rate", {"-1", "nan", "inf", "0.1x", ""}},
      {"momentum", {"1", "-0.1"}},
      {"beta2", {"1"}},
      {"damping", {"0", "1e11"}},
      {"batch", {"0", "-8"}},
      {"weight-decay", {"-1"}},
      {"l2", {"-1"}},
      {"tolerance", {"-1"}},
      {"no-shuffle", {"maybe"}},
      {"goal", {"-1", "nan"}},
      {"time", {"-1"}},
      {"patience", {"0"}},
      {"validation", {"1", "-0.1"}},
      {"test", {"1.5"}},
      {"seed", {"-1"}},
      {"colour", {"red"}},
  };
  for (const auto& [name, values] : illegal) {
    for (const std::string& value : values) expect_refused({{name, value}}, name);
  }
}

TEST(Names, IgnoreCaseAndListTheLegalWords) {
  EXPECT_EQ(parse_name<Activation>("ReLU"), Activation::relu);
  EXPECT_EQ(parse_name<Activation>("tansig"), Activation::tanh);
  EXPECT_EQ(parse_name<Activation>("logistic"), Activation::sigmoid);
  EXPECT_EQ(name_of(Loss::half_sse), "half-sse");
  EXPECT_EQ(names_of<Precision>(), "f32|f64");
  EXPECT_EQ(describe({2, {{9, Activation::sigmoid}, {1, Activation::linear}}}), "2-9-1");
  EXPECT_TRUE(refused<UsageError>([] { return parse_name<Schedule>("step"); }, {"step", "cosine"}));
}

}  // namespace
}  // namespace vecprop::testing
