#include "engine/train/setup/defaults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "engine/network/layout.hpp"
#include "engine/options/checks.hpp"
#include "engine/options/fill.hpp"
#include "engine/train/setup/recipes.hpp"
#include "engine/trainers/traits.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

constexpr std::size_t min_rows_to_validate = 200;
/// A classifier that nothing stops ends up sure of every answer, so it spares rows sooner.
constexpr std::size_t min_rows_to_validate_classes = 50;
/// And `auto` takes steps enough to learn any noise by heart.
constexpr std::size_t min_rows_to_validate_automatic = 30;
/// Ten members each spare another tenth, so no row is lost to the ensemble.
constexpr std::size_t min_rows_to_rotate = 10;
constexpr std::size_t ample_validation_rows = 100'000;

/// The largest batch up to `most` whose last one is at least half full: the gradient of a row or
/// two is mostly noise, and it would get a full step.
std::size_t even_batch(std::size_t rows, std::size_t most) {
  std::size_t batch = std::min(rows, most);
  while (rows % batch != 0 && 2 * (rows % batch) < batch) --batch;
  return batch;
}

/// Whether the rows hold every pattern of some two-valued inputs once. No new row can then come,
/// and one that was held out would be lost.
bool is_truth_table(const Sample& sample) {
  const MatrixView& inputs = sample.source.inputs;
  if (inputs.columns > 16 || sample.rows.count() != std::size_t{1} << inputs.columns) return false;
  const std::size_t first = sample.rows.front();
  std::set<std::pair<std::size_t, double>> others;
  std::set<std::size_t> patterns;
  sample.rows.for_each(0, sample.rows.span(), [&](std::size_t row) {
    std::size_t pattern = 0;
    for (std::size_t i = 0; i < inputs.columns; ++i) {
      if (!std::islessgreater(inputs(row, i), inputs(first, i))) continue;
      others.emplace(i, inputs(row, i));
      pattern |= std::size_t{1} << i;
    }
    patterns.insert(pattern);
  });
  return others.size() == inputs.columns && patterns.size() == sample.rows.count();
}

double default_validation(const TrainOptions& options, const CheckedData& data,
                          std::size_t members) {
  const std::size_t rows = data.rows.rows.count();
  if (rows <= data.schema.classes.size()) return 0;
  const Trainer trainer = trainer_for(options);
  const bool automatic = options.trainer == Trainer::automatic && trainer == Trainer::adam;
  const bool classes = data.schema.task() == Task::classify;
  const std::size_t enough = members >= 10 ? min_rows_to_rotate
                             : automatic   ? min_rows_to_validate_automatic
                             : classes     ? min_rows_to_validate_classes
                                           : min_rows_to_validate;
  const bool needless = traits_of(trainer).patience == 0 || is_truth_table(data.rows);
  if (!options.patience && (needless || options.goal || rows < enough)) return 0;
  if (automatic && members < 10 && rows < min_rows_to_validate) return 0.2;
  return std::min(0.1, ample_validation_rows / static_cast<double>(rows));
}

}  // namespace

std::size_t members_of(const TrainOptions& options, const CheckedData& data) {
  return data.from ? data.from->members() : options.ensemble.value_or(1);
}

void choose_validation(TrainOptions& options, const CheckedData& data) {
  const std::size_t members = members_of(options, data);
  if (!data.validation && !options.validation) {
    options.validation = default_validation(options, data, members);
    if (members > 1 && options.validation > 0) options.rotate_validation = true;
  }
  if (options.keep_last && (options.patience || (!data.validation && options.validation == 0))) {
    throw UsageError("--keep-last needs validation rows, and cannot go with --patience");
  }
  if (options.rotate_validation && (members == 1 || options.validation.value_or(0) == 0)) {
    throw UsageError(
        "--rotate-validation needs an --ensemble, and a fraction of rows to validate on");
  }
}

std::vector<Hidden> sizes_to_search(const TrainOptions& options) {
  const Trainer trainer = trainer_for(options);
  if (trainer == Trainer::adam || trainer == Trainer::sgd) {
    return parse_sizes("none,4,16,64,16x16,32x32,64x64,32x32x32,64x64x64");
  }
  return parse_sizes("2,4,6,8,12,16,24");
}

Shape choose_shape(TrainOptions& options, const Schema& schema) {
  const Trainer trainer = trainer_for(options);

  fill_network_for(trainer, options);
  const std::vector<std::size_t>& hidden = options.hidden.value();
  check_one_a_layer("activation", options.activation.size(), hidden.size(), "hidden layers");
  const bool probabilities = schema.task() == Task::classify;
  const bool entropy = options.loss == Loss::cross_entropy;
  fill(options.output_activation, probabilities ? Activation::softmax
                                  : entropy     ? Activation::sigmoid
                                                : Activation::linear);
  const bool rectified = std::ranges::any_of(options.activation, [](Activation activation) {
    return activation == Activation::relu || activation == Activation::silu;
  });
  fill(options.init, {rectified ? Init::Rule::he : Init::Rule::glorot});

  Shape shape{schema.inputs.size(), {}};
  for (std::size_t i = 0; i < hidden.size(); ++i) {
    shape.layers.push_back({hidden[i], options.activation[options.activation.size() == 1 ? 0 : i]});
  }
  shape.layers.push_back({schema.outputs(), fill(options.output_activation, Activation::linear)});
  if (shape.layers.back() == Layer{1, Activation::softmax}) {
    throw UsageError("softmax over one output is always 1; take sigmoid, or classify");
  }
  return shape;
}

void choose_training(TrainOptions& options, const Model& start, std::size_t rows, bool validated,
                     bool warm_start) {
  const Shape& shape = start.network().shape();
  check_one_a_layer("rate", options.rate.size(), shape.layers.size(), "layers");
  check_one_a_layer("bias-rate", options.bias_rate.size(), shape.layers.size(), "layers");
  if (options.patience && !validated && !options.tolerance) {
    throw UsageError(
        "--patience needs validation rows, and there are none; raise --validation, or give a "
        "--tolerance");
  }
  const Activation output = shape.layers.back().activation;
  const bool probabilities = start.schema().task() == Task::classify &&
                             (output == Activation::softmax || output == Activation::sigmoid);
  fill(options.loss, probabilities ? Loss::cross_entropy : Loss::mse);

  const bool automatic = options.trainer == Trainer::automatic;
  const Trainer trainer = options.trainer = trainer_for(options);
  if (trainer == Trainer::sgd || trainer == Trainer::adam) {
    options.batch = std::min(
        rows, fill(options.batch, even_batch(rows, automatic ? automatic_batch(rows) : 64)));
  }
  if (automatic && trainer == Trainer::adam)
    fill_automatic_adam(options, start, rows, validated, warm_start);
  if (automatic && trainer == Trainer::online)
    fill_automatic_rate(options, traits_of(trainer).rate, warm_start);
  if ((options.input_rate > 0 || options.input_lasso > 0) && is_narrow(shape, 0)) {
    throw UsageError(fmt::format("--{} needs more units in the first layer than {}",
                                 options.input_rate > 0 ? "input-rate" : "input-lasso",
                                 shape.layers[0].units));
  }
  fill_settings(options, validated);
}

}  // namespace vecprop
