#include "engine/trainers/traits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/trainers/full_batch/curvature.hpp"
#include "engine/trainers/full_batch/method.hpp"
#include "vecprop/error.hpp"
#include "vecprop/names.hpp"

namespace vecprop {
namespace {

/// The limit is fixed, so that a command works on every machine or on none.
constexpr double most_bytes = 4e9;
constexpr std::size_t most_parameters_of_an_ensemble = 1'000'000'000;
constexpr std::size_t patience_with_tolerance = 10;

const std::vector<TrainerTraits>& all_traits() {
  using enum Trainer;
  static const std::vector<TrainerTraits> table = {
      {.trainer = online,
       .takes = {"rate", "bias-rate", "momentum", "weight-decay", "schedule", "no-shuffle",
                 "averaging", "eager-updates"}},
      {.trainer = sgd,
       .takes = {"rate", "bias-rate", "momentum", "weight-decay", "schedule", "no-shuffle",
                 "averaging", "batch", "l2"},
       .hidden = {64, 64},
       .activation = Activation::silu,
       .momentum = 0.9},
      {.trainer = adam,
       .takes = {"rate", "bias-rate", "momentum", "weight-decay", "schedule", "no-shuffle", "batch",
                 "averaging", "beta2", "input-rate", "input-lasso", "l2"},
       .hidden = {64, 64},
       .activation = Activation::silu,
       .rate = 0.001,
       .momentum = 0.9},
      {.trainer = gd,
       .takes = {"rate", "bias-rate", "momentum", "weight-decay", "schedule", "l2"},
       .method = gradient_descent},
      {.trainer = gdm,
       .takes = {"rate", "bias-rate", "momentum", "weight-decay", "schedule", "l2"},
       .method = gradient_descent,
       .momentum = 0.9},
      {.trainer = gda,
       .takes = {"rate", "bias-rate", "weight-decay", "l2"},
       .method = adaptive_descent,
       .stall = {.epochs = 250}},
      {.trainer = gdx,
       .takes = {"rate", "bias-rate", "momentum", "weight-decay", "l2"},
       .method = adaptive_descent,
       .momentum = 0.9,
       .stall = {.epochs = 250}},
      {.trainer = rprop,
       .takes = {"rate", "bias-rate", "weight-decay", "l2"},
       .method = resilient_propagation,
       .hidden = {32},
       .rate = 0.07},
      {.trainer = scg,
       .takes = {"weight-decay", "l2"},
       .method = scaled_conjugate_gradient,
       .hidden = {32},
       .stall = {.epochs = 20}},
      {.trainer = lbfgs,
       .takes = {"weight-decay", "l2"},
       .method = limited_memory_bfgs,
       .bytes = limited_memory_bfgs_bytes,
       .hidden = {32},
       .stall = {.epochs = 20}},
      {.trainer = lm,
       .takes = {"weight-decay", "damping"},
       .refused_losses = {Loss::mae},
       .method = levenberg_marquardt,
       .bytes = curvature_bytes,
       .hidden = {10},
       .precision = Precision::f64,
       .damping = 0.001,
       .patience = 10,
       .stall = {.epochs = 10}},
      {.trainer = br,
       .takes = {"damping"},
       .refused_losses = {Loss::mae, Loss::huber},
       .method = bayesian_regularisation,
       .bytes = curvature_bytes,
       .hidden = {10},
       .precision = Precision::f64,
       .damping = 0.005,
       .patience = 0,
       .stall = {.epochs = 10, .change = 1e-5}},
  };
  return table;
}

bool takes(const TrainerTraits& traits, std::string_view option) {
  return std::ranges::contains(traits.takes, option);
}

bool lowers(const TrainerTraits& traits, std::optional<Loss> loss) {
  return !loss || !std::ranges::contains(traits.refused_losses, *loss);
}

template <class Test>
std::string trainers_that(const Test& test) {
  std::vector<std::string_view> names;
  for (const TrainerTraits& traits : all_traits()) {
    if (test(traits)) names.push_back(name_of(traits.trainer));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

/// Why the trainer cannot take the options, if it cannot.
std::optional<std::string> objection(Trainer trainer, const TrainOptions& options) {
  const TrainerTraits& traits = traits_of(trainer);
  for (const OptionInfo& option : train_options()) {
    const auto is_taker = [&](const TrainerTraits& other) { return takes(other, option.name); };
    if (is_taker(traits) || std::ranges::none_of(all_traits(), is_taker) || !option.get(options)) {
      continue;
    }
    return fmt::format("--{} has no effect on the {} trainer; it is for {}", option.name,
                       name_of(trainer), trainers_that(is_taker));
  }
  if (lowers(traits, options.loss)) return std::nullopt;
  return fmt::format(
      "the {} trainer rests on squared errors or cross-entropy; --loss {} is for {}",
      name_of(trainer), name_of(*options.loss),
      trainers_that([&](const TrainerTraits& other) { return lowers(other, options.loss); }));
}

}  // namespace

const TrainerTraits& traits_of(Trainer trainer) {
  return *std::ranges::find(all_traits(), trainer, &TrainerTraits::trainer);
}

bool takes_options(Trainer trainer, const TrainOptions& options) {
  return !objection(trainer, options);
}

Trainer trainer_for(const TrainOptions& options) {
  const Trainer trainer = options.trainer != Trainer::automatic ? options.trainer
                          : options.eager_updates               ? Trainer::online
                          : options.damping                     ? Trainer::lm
                                                                : Trainer::adam;
  if (const auto reason = objection(trainer, options)) throw UsageError(*reason);
  return trainer;
}

void fill_network_for(Trainer trainer, TrainOptions& options) {
  const TrainerTraits& traits = traits_of(trainer);
  if (!options.hidden) options.hidden = traits.hidden;
  if (options.activation.empty() && !options.hidden->empty()) {
    options.activation = {traits.activation};
  }
  if (!options.precision) options.precision = traits.precision;
}

std::size_t runs_in_memory(Trainer trainer, const Shape& shape) {
  const auto bytes = traits_of(trainer).bytes;
  return bytes == nullptr ? SIZE_MAX : static_cast<std::size_t>(most_bytes / bytes(shape));
}

void check_memory(Trainer trainer, const Shape& shape, std::size_t members) {
  shape.check();
  if (runs_in_memory(trainer, shape) == 0) {
    const bool lbfgs_fits = runs_in_memory(Trainer::lbfgs, shape) > 0;
    throw UsageError(fmt::format(
        "{} would need {:.1f} GB for the {} parameters of {}, and its limit is {:.0f} GB; take "
        "--trainer {}adam, or fewer --hidden units",
        name_of(trainer), traits_of(trainer).bytes(shape) / 1e9, shape.parameter_count(),
        describe(shape), most_bytes / 1e9, lbfgs_fits ? "lbfgs or " : ""));
  }
  if (members * shape.parameter_count() > most_parameters_of_an_ensemble) {
    throw UsageError(
        fmt::format("{} networks of {} have {} parameters, and the limit is {}; take a smaller "
                    "--ensemble, or fewer --hidden units",
                    members, describe(shape), members * shape.parameter_count(),
                    most_parameters_of_an_ensemble));
  }
}

void fill_settings(TrainOptions& options, bool validated) {
  const TrainerTraits& traits = traits_of(options.trainer);
  const auto fill = [&](std::string_view name, auto& option, auto value) {
    if (!option && takes(traits, name)) option = value;
  };
  if (options.rate.empty() && takes(traits, "rate")) options.rate = {traits.rate};
  fill("momentum", options.momentum, traits.momentum);
  fill("beta2", options.beta2, 0.999);
  fill("damping", options.damping, traits.damping);
  fill("weight-decay", options.weight_decay, 0.0);
  fill("schedule", options.schedule, Schedule::constant);
  if (options.tolerance && !options.patience) options.patience = patience_with_tolerance;

  if (options.epochs || options.time) return;
  options.epochs = options.goal ? 10'000 : 1'000;
  const bool constant = options.schedule.value_or(Schedule::constant) == Schedule::constant;
  if (validated && constant && !options.goal && !options.patience && traits.patience > 0) {
    options.patience = traits.patience;
  }
}

}  // namespace vecprop
