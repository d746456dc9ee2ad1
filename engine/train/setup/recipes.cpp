#include "engine/train/setup/recipes.hpp"

#include <algorithm>
#include <array>

#include "engine/data/robust.hpp"
#include "engine/network/layout.hpp"
#include "engine/options/fill.hpp"
#include "engine/train/setup/defaults.hpp"
#include "engine/train/setup/lasso.hpp"
#include "engine/trainers/traits.hpp"
#include "vecprop/names.hpp"

namespace vecprop {
namespace {

/// Few rows gain most from more members, and many rows from wider layers and more steps.
struct Tier {
  std::size_t from_rows;
  std::size_t members;
  std::size_t units;
  std::size_t batch;
  std::size_t most_steps;
};
constexpr std::array<Tier, 4> tiers = {{{0, 10, 64, 64, 16'000},
                                        {3'000, 4, 64, 64, 20'000},
                                        {15'000, 2, 128, 128, 20'000},
                                        {200'000, 1, 128, 256, 40'000}}};

constexpr std::size_t fewest_steps = 4'000;
constexpr std::size_t usual_epochs = 200;
constexpr std::size_t averaged_steps = 100;
/// More inputs than this, such as pixels, get a wider and shallower network.
constexpr std::size_t many_inputs = 128;
constexpr std::size_t fewest_knots = 16;
/// Up to here, a member's validation rows are too few to pick an epoch by.
constexpr std::size_t few_rows = 250;
constexpr std::size_t most_columns_for_br = 24;
/// A target's deviation is this many times what its quantiles suggest.
constexpr double wild_target = 4;
/// Above this R², rows are so clean that the faint inputs which a lasso silences may count.
constexpr double clean_fit = 0.9;

const Tier& tier_of(std::size_t rows) {
  return *std::find_if(tiers.rbegin(), tiers.rend(),
                       [&](const Tier& tier) { return rows >= tier.from_rows; });
}

/// A squared error would chase a few far values of such a target, and neglect all others.
bool has_wild_target(const Sample& sample, Workers& workers) {
  const std::vector<ColumnRange> ranges = column_ranges(sample.source.targets, sample, workers);
  const Scaling robust = robust_target_scaling(sample, ranges);
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    if (ranges[i].deviation > wild_target * robust.spread[i]) return true;
  }
  return false;
}

bool needs_huber(const TrainOptions& adam, const CheckedData& data, Workers& workers) {
  const bool free =
      !adam.loss && !adam.goal && !adam.output_activation && adam.scale == Scale::robust;
  if (!free || data.schema.task() == Task::classify || !has_wild_target(data.rows, workers))
    return false;
  // Rows that no member trains on have no say.
  return adam.rotate_validation || has_wild_target(splits_of(data, adam, 1)[0].train, workers);
}

TrainOptions adam_recipe(TrainOptions options, const CheckedData& data) {
  const std::size_t rows = data.rows.rows.count();
  const Tier& tier = tier_of(rows);
  const bool one_network = options.hidden || options.goal || options.restarts;
  if (!one_network) fill(options.ensemble, tier.members);
  const bool wide = data.schema.inputs.size() > many_inputs;
  using Sizes = std::vector<std::size_t>;
  fill(options.hidden, wide ? Sizes{2 * tier.units, tier.units} : Sizes(3, tier.units));
  fill_network_for(Trainer::adam, options);
  const bool standardised = fill(options.scale, Scale::robust) <= Scale::robust;
  const bool bendable = !options.activation.empty() && options.activation[0] == Activation::silu &&
                        options.hidden->front() >= fewest_knots;
  fill(options.init, {standardised && bendable && !wide ? Init::Rule::knots : Init::Rule::glorot});
  return options;
}

/// Keeps those of the model's own settings that `auto` would do worse without.
TrainOptions warm_start_recipe(TrainOptions options, const CheckedData& data) {
  const auto last = [&settings = data.from->parts().settings](const std::string& name) {
    return settings.contains(name) ? settings.at(name) : "";
  };
  // A squared error would chase the far targets that its scaling and loss passed over.
  if (last("loss") == "huber" && !options.goal) fill(options.loss, Loss::huber);
  if (last("trainer") == "br" || last("trainer") == "lm") {
    // Adam's steps are too coarse for such a fit.
    const auto same = parse_name<Trainer>(last("trainer"));
    if (takes_options(same, options)) options.trainer = same;
  } else if (data.same_rate && last("trainer") == "adam" && options.rate.empty() &&
             !last("rate").empty()) {
    set_option(options, "rate", last("rate"));
  }
  return options;
}

/// Runs from timid to bold, each to its end, so that all validation rows together choose
/// once. Bayesian regularisation fits a line, or a smooth curve through clean rows, far better than
/// Adam.
std::vector<TrainOptions> few_row_recipes(const TrainOptions& given, TrainOptions adam,
                                          const CheckedData& data) {
  adam.keep_last = true;
  TrainOptions br = given;
  br.trainer = Trainer::br;
  br.loss = adam.loss;
  br.ensemble = adam.ensemble;
  br.validation = adam.validation;
  br.rotate_validation = adam.rotate_validation;
  br.keep_last = true;
  br.scale = adam.scale;

  std::vector<TrainOptions> recipes;
  const Schema& schema = data.schema;
  const bool takes_br = given.activation.empty() && takes_options(br.trainer, br);
  if (takes_br && schema.inputs.size() * schema.outputs() <= many_inputs) {
    recipes.push_back(br);
    recipes.back().hidden.emplace();
    recipes.back().epochs = 50;
  }
  if (takes_br && schema.task() == Task::regress &&
      schema.inputs.size() + schema.outputs() <= most_columns_for_br) {
    recipes.push_back(br);
    recipes.back().epochs = 200;
  }
  const std::size_t steps = divide_up(data.rows.rows.count(), adam.batch.value_or(tiers[0].batch));
  for (const std::size_t total : {40, 150, 600, 3000}) {
    adam.epochs = divide_up(total, steps);
    recipes.push_back(adam);
  }
  return recipes;
}

}  // namespace

std::vector<TrainOptions> recipes_for(const TrainOptions& options, const CheckedData& data,
                                      Workers& workers) {
  if (options.trainer != Trainer::automatic || trainer_for(options) != Trainer::adam)
    return {options};
  if (data.from) return {warm_start_recipe(options, data)};
  TrainOptions adam = adam_recipe(options, data);
  choose_validation(adam, data);
  if (needs_huber(adam, data, workers)) adam.loss = Loss::huber;
  const bool limited =
      options.epochs || options.time || options.goal || options.patience || options.tolerance;
  const bool validated = data.validation || adam.validation > 0;
  if (limited || !validated) return {adam};
  if (!options.hidden && data.rows.rows.count() <= few_rows)
    return few_row_recipes(options, adam, data);
  if (data.schema.task() == Task::classify || !may_take_lasso(adam, data)) return {adam};
  TrainOptions no_lasso = adam;
  no_lasso.input_lasso = 0;
  return {adam, no_lasso};
}

bool is_last_recipe_futile(const std::vector<TrainResult>& results) {
  const TrainResult& before = results.back();
  if (results.size() == 1) {  // The last recipe is this one without its lasso.
    return !before.options.input_lasso || !before.validation ||
           before.validation->regression.value().r2 < clean_fit;
  }
  // The last recipe is the one before it at five times the length.
  const auto best = std::ranges::min_element(results, {}, &TrainResult::validation_loss);
  return before.validation_loss > 1.5 * best->validation_loss.value_or(0);
}

std::size_t automatic_batch(std::size_t rows) { return tier_of(rows).batch; }

void fill_automatic_rate(TrainOptions& options, double rate, bool warm_start) {
  // The full rate would undo what a trained model knows before it improved on it.
  if (options.rate.empty()) options.rate = {warm_start ? rate / 10 : rate};
}

void fill_automatic_adam(TrainOptions& options, const Model& start, std::size_t rows,
                         bool validated, bool warm_start) {
  const Shape& shape = start.network().shape();
  std::size_t widest = shape.inputs;
  for (const Layer& layer : shape.layers) widest = std::max(widest, layer.units);
  // Adam moves every weight about equally far, so a wide layer's sums move further.
  double rate = std::clamp(0.5 / static_cast<double>(widest), 0.001, widest <= 32 ? 0.01 : 0.004);
  // Once its rows are right, a classifier only grows surer of itself, unless its steps die down.
  const bool cautious = start.schema().task() == Task::classify && rows < tiers[2].from_rows;
  if (cautious && validated && widest > 32)
    rate = std::min(rate, rows < tiers[1].from_rows ? 0.001 : 0.002);
  fill_automatic_rate(options, rate, warm_start);
  fill(options.beta2, cautious ? 0.999 : 0.9);
  fill(options.weight_decay, options.l2 ? 0.0 : cautious && validated ? 0.3 : 0.02);
  fill(options.schedule, Schedule::cosine);
  if (shape.inputs <= many_inputs && !is_narrow(shape, 0))
    fill(options.input_rate, 2.5 * options.rate[0]);

  const std::size_t steps = divide_up(rows, options.batch.value_or(1));
  const bool selecting = validated && !options.goal;
  if (!options.epochs && !options.time) {
    const std::size_t most_steps = tier_of(rows).most_steps / (shape.inputs > many_inputs ? 2 : 1);
    const std::size_t epochs =
        divide_up(std::clamp(usual_epochs * steps, fewest_steps, most_steps), steps);
    options.epochs = options.goal ? 10 * epochs : epochs;
    // Noisy rows are soon overfitted, and the rest of the run would be wasted.
    if (selecting && epochs >= 20 && !options.tolerance) fill(options.patience, epochs / 4);
  }
  const bool brief = options.epochs && *options.epochs < divide_up(10 * averaged_steps, steps);
  if (selecting && !brief) fill(options.averaging, averaged_steps);
}

}  // namespace vecprop
