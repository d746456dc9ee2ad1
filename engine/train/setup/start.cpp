#include "engine/train/setup/start.hpp"

#include <fmt/format.h>

#include "engine/data/robust.hpp"
#include "engine/options/checks.hpp"
#include "engine/options/fill.hpp"
#include "engine/train/setup/defaults.hpp"
#include "engine/trainers/traits.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

Scaling scaling_for(const std::vector<ColumnRange>& ranges, std::optional<Scale> scale) {
  return scale == Scale::minmax ? range_scaling(ranges, -1, 1) : standard_scaling(ranges);
}

/// Targets go to the range that the output units can reach.
Scaling target_scaling(const Sample& sample, const Schema& schema, const TrainOptions& options,
                       const std::vector<ColumnRange>& ranges) {
  const bool entropy = options.loss == Loss::cross_entropy;
  if (schema.task() == Task::classify || (options.scale == Scale::none && !entropy)) return {};
  if (entropy || options.output_activation == Activation::softmax) {
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      if (ranges[i].low >= 0 && ranges[i].high <= 1) continue;
      throw DataError(fmt::format(
          "target {} runs from {} to {}, but softmax and cross-entropy fit values from 0 to 1",
          schema.targets[i], ranges[i].low, ranges[i].high));
    }
    return {};
  }
  if (options.output_activation == Activation::linear) {
    // Outliers that widened the scale would turn Huber's loss into a squared error.
    const bool robust = options.scale == Scale::robust &&
                        (options.loss == Loss::huber || options.loss == Loss::mae);
    return robust ? robust_target_scaling(sample, ranges) : scaling_for(ranges, options.scale);
  }
  return range_scaling(ranges, options.output_activation == Activation::tanh ? -1 : 0, 1);
}

}  // namespace

bool is_sparse(const std::vector<ColumnRange>& inputs) {
  const auto varying = std::ranges::count_if(
      inputs, [](const ColumnRange& range) { return range.low < range.high; });
  const auto rare = std::ranges::count_if(inputs, [](const ColumnRange& range) {
    return range.low < range.high && 2 * (range.mean - range.low) < range.deviation;
  });
  return 2 * rare > varying;
}

Ranges ranges_of(const Sample& sample, const Schema& schema, Workers& workers) {
  Ranges ranges{column_ranges(sample.source.inputs, sample, workers)};
  if (schema.task() == Task::regress) {
    ranges.targets = column_ranges(sample.source.targets, sample, workers);
  }
  return ranges;
}

void set_scaling(ModelParts& parts, const Ranges& ranges, const Sample& sample,
                 const TrainOptions& options) {
  parts.input_scaling = {};
  if (options.scale == Scale::robust) {
    parts.input_scaling = robust_input_scaling(sample, ranges.inputs);
  } else if (options.scale != Scale::none) {
    parts.input_scaling = scaling_for(ranges.inputs, options.scale);
  }
  fit_to_columns(parts.input_scaling, ranges.inputs, parts.schema);
  parts.output_scaling = target_scaling(sample, parts.schema, options, ranges.targets);
}

Model starting_model(const CheckedData& data, const Sample& sample, const Ranges& ranges,
                     TrainOptions& options) {
  if (data.from) {
    check_options_for_warm_start(options);
    check_memory(trainer_for(options), data.from->network().shape(), data.from->members());
    options.precision = options.precision.value_or(data.from->network().precision());
    return data.from->with_precision(*options.precision);
  }
  fill(options.scale, is_sparse(ranges.inputs) ? Scale::robust : Scale::standard);
  Shape shape = choose_shape(options, data.schema);
  check_memory(trainer_for(options), shape, members_of(options, data));
  ModelParts parts{{Network::random(std::move(shape), options.precision.value_or(Precision::f32),
                                    options.init.value_or(Init{}), options.seed)},
                   data.schema};
  set_scaling(parts, ranges, sample, options);
  return Model(std::move(parts));
}

}  // namespace vecprop
