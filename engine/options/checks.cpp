#include "engine/options/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/objective/problem.hpp"
#include "engine/parallel/ranks.hpp"
#include "engine/trainers/traits.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

struct Range {
  bool (*contains)(double);
  std::string_view text;
};

constexpr Range positive{[](double x) { return x > 0; }, "above 0"};
constexpr Range not_negative{[](double x) { return x >= 0; }, "0 or more"};
constexpr Range run_count{[](double x) { return x >= 1 && x <= max_members; }, "from 1 to 1024"};
constexpr Range share{[](double x) { return x >= 0 && x < 1; }, "at least 0 and below 1"};
constexpr Range damping{[](double x) { return x > 0 && x <= most_damping; },
                        "above 0 and at most 1e10"};

template <class Number>
void check(std::string_view name, const std::optional<Number>& value, const Range& range) {
  if (!value) return;
  const auto number = static_cast<double>(*value);
  if (std::isfinite(number) && range.contains(number)) return;
  throw UsageError(fmt::format("--{} must be {}, not {}", name, range.text, *value));
}

void check_values(const TrainOptions& options) {
  // One layer, or the biases, may be frozen with a rate of 0.
  for (const double rate : options.rate) check("rate", std::optional(rate), not_negative);
  if (!options.rate.empty()) check("rate", std::optional(std::ranges::max(options.rate)), positive);
  for (const double rate : options.bias_rate) check("bias-rate", std::optional(rate), not_negative);
  check("momentum", options.momentum, share);
  check("beta2", options.beta2, share);
  check("batch", options.batch, positive);
  check("weight-decay", options.weight_decay, not_negative);
  check("l2", options.l2, not_negative);
  check("input-rate", options.input_rate, not_negative);
  check("input-lasso", options.input_lasso, not_negative);
  check("ensemble", options.ensemble, run_count);
  check("restarts", options.restarts, run_count);
  for (const auto& [label, weight] : options.class_weights.value_or(ClassWeights{}).by_label) {
    check(fmt::format("class-weights: the weight of {}", label), std::optional(weight), positive);
  }
  check("damping", options.damping, damping);
  check("epochs", options.epochs, positive);
  check("goal", options.goal, not_negative);
  check("time", options.time, positive);
  check("patience", options.patience, positive);
  check("tolerance", options.tolerance, not_negative);
  check("validation", options.validation, share);
  check("test", options.test, share);
  if (options.init && options.init->rule == Init::Rule::uniform) {
    check("init uniform:R", std::optional(options.init->range), positive);
  }
  if (options.validation.value_or(0) + options.test.value_or(0) >= 1) {
    throw UsageError("--validation and --test together leave no rows to train on");
  }
}

void check_network(const TrainOptions& options) {
  if (std::ranges::contains(options.activation, Activation::softmax)) {
    throw UsageError("--activation is for hidden layers; softmax goes in --output-activation");
  }
  if (options.loss && options.output_activation) {
    check_loss(*options.loss, *options.output_activation);
  }
  if (!options.hidden) return;
  if (*options.hidden == std::vector<std::size_t>{0}) {
    throw UsageError("--hidden: a layer has at least 1 unit; for no hidden layer, give none");
  }
  if (options.hidden->empty() && !options.activation.empty()) {
    throw UsageError("--activation has no effect without a hidden layer; see --output-activation");
  }
  Shape shape{1, {}};
  for (const std::size_t units : *options.hidden) shape.layers.push_back({units});
  shape.layers.push_back({1});
  try {
    shape.check();
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--hidden: {}", error.what()));
  }
  check_one_a_layer("activation", options.activation.size(), options.hidden->size(),
                    "hidden layers");
}

}  // namespace

void check_one_a_layer(std::string_view name, std::size_t values, std::size_t layers,
                       std::string_view kind) {
  if (values == 0 || values == layers || (values == 1 && layers > 0)) return;
  throw UsageError(fmt::format("--{} has {} values for {} {}; give one, or one for each", name,
                               values, layers, kind));
}

void check_options_for_warm_start(const TrainOptions& options) {
  for (const OptionInfo& option : train_options()) {
    if (option.group != "Network" || option.name == "precision" || !option.get(options)) continue;
    throw UsageError(fmt::format(
        "--{} has no effect with --from, which keeps the model's shape, weights and scaling",
        option.name));
  }
}

void check_options(const TrainOptions& options) {
  check_values(options);
  check_network(options);
  if (trainer_for(options) == Trainer::online && !ranks().alone()) {
    throw UsageError(
        "ranks cannot share the online trainer, which learns from one row at a time; take "
        "--trainer sgd, or run without mpirun");
  }
}

}  // namespace vecprop
