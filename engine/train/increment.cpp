#include "vecprop/increment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/backend.hpp"
#include "engine/data/class_weights.hpp"
#include "engine/options/fill.hpp"
#include "engine/train/runs/members.hpp"
#include "engine/train/setup/defaults.hpp"
#include "engine/train/setup/start.hpp"
#include "engine/trainers/traits.hpp"
#include "vecprop/error.hpp"
#include "vecprop/names.hpp"

namespace vecprop {
namespace {

/// `auto` chooses as for a set of this size, since that of a stream is unknown.
constexpr std::size_t nominal_rows = 4096;
/// A running mean of the weights stands in for a rate that falls towards the end.
constexpr std::size_t steps_of_the_mean = 100;

/// What one column has held so far.
struct RunningRange {
  double weight = 0;
  ColumnRange range = {};

  void add(const ColumnRange& part, double part_weight) {
    if (part_weight == 0) return;
    if (weight == 0) range = part;
    weight += part_weight;
    const double share = part_weight / weight;
    const double shift = part.mean - range.mean;
    range = {std::min(range.low, part.low), std::max(range.high, part.high),
             range.mean + share * shift,
             std::hypot(std::sqrt(1 - share) * range.deviation, std::sqrt(share) * part.deviation,
                        std::sqrt(share * (1 - share)) * shift)};
  }

  void visit(Archive& archive) {
    archive(weight, range.low, range.high, range.mean, range.deviation);
  }
};

struct Memory {
  std::uint64_t pieces = 0;
  std::optional<Scale> scale;  ///< of a model that began with the stream
  std::vector<RunningRange> inputs;
  std::vector<RunningRange> targets;
  std::string layout;  ///< the choices that fix what a learner keeps
  std::vector<std::string> learners;

  void visit(Archive& archive) { archive(pieces, scale, inputs, targets, layout, learners); }
};

void check_for_a_stream(const TrainData& data, const TrainOptions& options) {
  const Trainer trainer = trainer_for(options);
  if (traits_of(trainer).method != nullptr) {
    throw UsageError(fmt::format(
        "the {} trainer needs all rows at once; to learn piece by piece, take adam, sgd or online",
        name_of(trainer)));
  }
  const std::pair<bool, std::string_view> needs[] = {
      {options.epochs > 1U, "--epochs"},
      {options.goal.has_value(), "--goal"},
      {options.time.has_value(), "--time"},
      {options.validation > 0 || data.validation, "--validation"},
      {options.patience.has_value(), "--patience"},
      {options.tolerance.has_value(), "--tolerance"},
      {options.test > 0 || data.test, "--test"},
      {options.rotate_validation, "--rotate-validation"},
      {options.keep_last, "--keep-last"},
      {options.restarts > 1U, "--restarts"},
      {options.schedule > Schedule::constant, "--schedule"},
      {options.scale == Scale::robust, "--scale robust"},
      {options.class_weights && options.class_weights->by_label.empty(),
       "--class-weights balanced"}};
  for (const auto& [given, option] : needs) {
    if (!given) continue;
    throw UsageError(fmt::format(
        "{} needs all rows, or a whole run; leave it out to learn piece by piece", option));
  }
}

/// Adds a piece's ranges to the running ones, and replaces them with those of all pieces.
void join_ranges(const MatrixView& columns, const Sample& sample, std::vector<ColumnRange>& ranges,
                 std::vector<RunningRange>& running) {
  running.resize(ranges.size());
  std::vector<double> weights(ranges.size());
  sample.rows.for_each(0, sample.rows.span(), [&](std::size_t row) {
    const double weight = sample.weight_of(row);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      if (!columns.gaps || !std::isnan(columns(row, i))) weights[i] += weight;
    }
  });
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    running[i].add(ranges[i], weights[i]);
    ranges[i] = running[i].range;
  }
}

/// The weights stay as they are: the scaling soon settles, and they learn what is left of its
/// drift.
Model rescaled(const Model& model, const Sample& sample, Ranges ranges, TrainOptions options,
               Memory& memory) {
  join_ranges(sample.source.inputs, sample, ranges.inputs, memory.inputs);
  join_ranges(sample.source.targets, sample, ranges.targets, memory.targets);
  options.scale = memory.scale;
  options.output_activation = model.network().shape().layers.back().activation;
  ModelParts parts = model.parts();
  set_scaling(parts, ranges, sample, options);
  return Model(std::move(parts));
}

void choose_steps(TrainOptions& options, const Model& start, std::size_t rows, bool trained) {
  options.epochs = 1;
  options.schedule = Schedule::constant;
  if (options.trainer == Trainer::automatic && trainer_for(options) == Trainer::adam) {
    fill(options.averaging, steps_of_the_mean);
    fill(options.beta2, 0.999);  // a piece may be one row
  }
  choose_training(options, start, std::max(options.batch.value_or(0), nominal_rows), false,
                  trained);
  if (options.batch) options.batch = std::min(*options.batch, rows);
}

}  // namespace

std::optional<Increment> train_increment(const TrainData& data, std::string_view bytes,
                                         TrainOptions options, Execution execution,
                                         const Callback& callback) {
  check_options(options);
  check_for_a_stream(data, options);
  Workers workers(execution.threads);
  const CheckedData checked = checked_data(data, options, workers);

  Memory memory;
  const Archive::Visit state = [&](Archive& archive) { archive(memory); };
  if (!bytes.empty()) {
    if (!data.from) throw UsageError("a memory needs the model that it came with");
    Archive::load(bytes, "the memory is damaged, or from another version", state);
  }
  const bool scales = !data.from || memory.scale;
  const Ranges ranges = scales ? ranges_of(checked.rows, checked.schema, workers) : Ranges{};
  if (!data.from) {
    memory.scale = fill(options.scale, is_sparse(ranges.inputs) ? Scale::minmax : Scale::standard);
  }
  Model start = starting_model(checked, checked.rows, ranges, options);
  if (memory.scale) start = rescaled(start, checked.rows, ranges, options, memory);
  choose_steps(options, start, checked.rows.rows.count(), !memory.scale);

  const std::size_t members = members_of(options, checked);
  const std::string layout =
      fmt::format("{} {} {} {}", name_of(options.trainer), name_of(start.network().precision()),
                  options.averaging > 0U, options.momentum > 0 || options.weight_decay > 0);
  if (std::exchange(memory.layout, layout) != layout) memory.learners.clear();
  memory.learners.resize(members);

  ModelParts parts{{},
                   start.schema(),
                   start.parts().input_scaling,
                   start.parts().output_scaling,
                   settings_of(options)};
  if (memory.pieces > 0) options.seed = Random(options.seed, Stream::shuffle, memory.pieces).bits();
  ++memory.pieces;
  Weighing weighing(options.class_weights, checked.schema, checked.rows);
  const Members taught =
      train_members(start, data.from.has_value(), members, {{weighing.applied(checked.rows), {}}},
                    options, {table_of(execution.backend), workers, callback}, memory.learners);
  if (taught.interrupted) return std::nullopt;

  for (const Member& member : taught.kept) parts.networks.push_back(member.outcome.network);
  Increment increment{Model(std::move(parts)), {}, taught.kept[0].outcome.history.at(0).loss};
  Archive::save(increment.memory, state);
  return increment;
}

}  // namespace vecprop
