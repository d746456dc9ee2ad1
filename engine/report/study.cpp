#include "engine/report/study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/report/text.hpp"
#include "engine/train/setup/defaults.hpp"
#include "engine/train/setup/splits.hpp"

namespace vecprop::report {
namespace {

/// In one figure of a model with one target.
constexpr std::size_t most_points = 2000;

Part part_of(std::string name, std::size_t series, const Metrics& metrics, const Model& model,
             const Sample& sample) {
  Sampler sampler(model);
  sampler.add(sample);
  return {std::move(name), look_of(series), metrics, {model}, std::move(sampler).rows()};
}

/// Each row is scored by the members that never trained on it.
Part validation_of(const TrainResult& result, const std::vector<Split>& splits) {
  Sampler sampler(result.model);
  std::vector<Model> judges;
  for (std::size_t split = 0; split < splits.size(); ++split) {
    const ModelParts& all = result.model.parts();
    ModelParts parts{{}, all.schema, all.input_scaling, all.output_scaling};
    for (std::size_t member = 0; member < all.networks.size(); ++member) {
      if (result.parts.at(member) == split) parts.networks.push_back(all.networks[member]);
    }
    if (parts.networks.empty()) continue;
    sampler.add(splits[split].validation.value(), judges.size());
    judges.emplace_back(std::move(parts));
  }
  return {"validation",
          look_of(1),
          *result.validation,
          std::move(judges),
          std::move(sampler).rows(),
          splits.size() > 1};
}

}  // namespace

std::string Part::sample_note(std::size_t shown) const {
  if (shown == metrics.rows) return "";
  return fmt::format(" A random {} of the {} {} rows.", grouped(shown), grouped(metrics.rows),
                     name);
}

Study Study::of(const TrainData& data, const TrainResult& result, Execution execution) {
  Workers workers(execution.threads);
  const CheckedData checked = checked_data(data, result.options, workers);
  const std::vector<Split> splits =
      splits_of(checked, result.options, members_of(result.options, checked));
  Study study{result.model, execution};
  study.add(part_of("training", 0, result.train, result.model,
                    splits.size() == 1 ? splits[0].train : checked.rows));
  if (result.validation) study.add(validation_of(result, splits));
  if (result.test) study.add(part_of("test", 2, *result.test, result.model, checked.test.value()));
  return study;
}

void Study::add(Part part) {
  constexpr std::size_t lot = 1024;
  const std::size_t width = model.outputs();
  for (std::size_t first = 0; first < part.rows.size(); first += lot) {
    std::vector<const Row*> rows;
    for (std::size_t i = first; i < std::min(first + lot, part.rows.size()); ++i) {
      rows.push_back(&part.rows[i]);
    }
    Batch batch(part, std::move(rows), execution);
    const double* outputs = batch.predict().data();
    for (const Row* row : batch.rows()) {
      part.rows[static_cast<std::size_t>(row - part.rows.data())].outputs.assign(outputs,
                                                                                 outputs + width);
      outputs += width;
    }
  }
  parts.push_back(std::move(part));
}

std::size_t Study::shown_targets() const {
  return classifies() ? 1 : std::min(model.outputs(), most_targets);
}

std::vector<const Row*> Study::drawn(const Part& part) const {
  return choose(part.rows, most_points / shown_targets());
}

std::string Study::sample_note() const {
  std::string note;
  for (const Part& part : parts) note += part.sample_note(part.rows.size());
  return note;
}

std::string Study::file_name(std::string figure, std::size_t target) const {
  return shown_targets() == 1 ? figure : fmt::format("{}-target-{}", figure, target + 1);
}

Batch::Batch(const Part& part, std::vector<const Row*> rows, Execution execution)
    : rows_(std::move(rows)),
      width_(part.judges[0].inputs()),
      counts_(part.judges.size()),
      outputs_(rows_.size() * part.judges[0].outputs()) {
  for (const Model& judge : part.judges) predictors_.emplace_back(judge, execution);
  std::ranges::stable_sort(rows_, {}, &Row::judge);
  for (const Row* row : rows_) {
    ++counts_[row->judge];
    inputs_.insert(inputs_.end(), row->inputs.begin(), row->inputs.end());
  }
}

const std::vector<double>& Batch::predict() {
  MatrixView inputs(inputs_.data(), rows_.size(), width_);
  inputs.gaps = true;
  const MutableMatrixView outputs(outputs_.data(), rows_.size(), outputs_.size() / rows_.size());
  for (std::size_t judge = 0, first = 0; judge < counts_.size(); first += counts_[judge++]) {
    if (counts_[judge] == 0) continue;
    predictors_[judge].predict(inputs.slice(first, counts_[judge]),
                               outputs.slice(first, counts_[judge]));
  }
  return outputs_;
}

}  // namespace vecprop::report
