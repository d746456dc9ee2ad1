#include "engine/evaluate/metrics.hpp"

#include <algorithm>
#include <cmath>

#include "engine/backend.hpp"
#include "engine/evaluate/overflow.hpp"
#include "engine/evaluate/predictions.hpp"
#include "engine/evaluate/tallies.hpp"
#include "engine/model/scores.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

/// The running totals of any number of samples, whose models have one schema. Each rank holds those
/// of its own rows, and `metrics` joins them.
class Totals {
 public:
  /// Messages count the sample's rows from `first_row` on.
  void add(const Trial& trial, std::size_t first_row, const kernels::Table& table,
           Workers& workers) {
    const Predictions predictions(trial.model, trial.sample, table, workers);
    if (trial.model.schema().task() == Task::classify) {
      add_classes(predictions, trial.model.outputs(), first_row);
    } else {
      add_amounts(predictions, trial.model.parts().output_scaling.spread, first_row);
    }
    rows_ += trial.sample.rows.count();
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }

  [[nodiscard]] Metrics metrics() const {
    Metrics metrics;
    metrics.rows = rows_;
    if (!confusion_.empty()) {
      std::vector<std::vector<double>> confusion = confusion_;
      double log_loss = log_loss_;
      for (std::vector<double>& line : confusion) ranks().combine(line);
      ranks().combine({&log_loss, 1});
      metrics.classification = classification_metrics(std::move(confusion), log_loss);
      return metrics;
    }
    Tallies totals = empty_;
    const Tallies parts = ranks().gather(totals_);
    for (std::size_t i = 0; i < parts.size(); ++i) totals[i % totals.size()].add(parts[i]);
    for (const RegressionTally& total : totals) metrics.by_output.push_back(total.metrics());
    metrics.regression = pooled(metrics.by_output);
    return metrics;
  }

 private:
  using Tallies = std::vector<RegressionTally>;

  void add_amounts(const Predictions& predictions, const std::vector<double>& spreads,
                   std::size_t first_row) {
    const Sample& sample = predictions.sample();
    const MatrixView& truths = sample.source.targets;
    if (empty_.empty()) {
      const std::size_t first = sample.rows.front();
      predictions.for_each(
          first, first + 1, 0, [&](std::size_t row, std::span<const double> outputs) {
            for (std::size_t i = 0; i < outputs.size(); ++i) {
              empty_.emplace_back(truths(row, i), outputs[i], spreads.empty() ? 1 : spreads[i]);
            }
          });
      totals_ = empty_;
    }
    const auto add_row = [&](Tallies& part, std::size_t row, std::span<const double> outputs) {
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (!std::isfinite(outputs[i])) throw OverflowError(first_row + row);
        part[i].add(truths(row, i), outputs[i], sample.weight_of(row));
      }
    };
    const auto merge = [&](const Tallies& part) {
      for (std::size_t i = 0; i < part.size(); ++i) totals_[i].add(part[i]);
    };
    predictions.tally(empty_, add_row, merge, {});
  }

  void add_classes(const Predictions& predictions, std::size_t classes, std::size_t first_row) {
    const Sample& sample = predictions.sample();
    // A list for each chunk, since a confusion matrix for each could be far larger.
    struct Verdict {
      std::size_t truth;
      std::size_t predicted;
      double weight;
      double log_loss;
    };
    using Verdicts = std::vector<Verdict>;
    confusion_.resize(classes, std::vector<double>(classes));
    const auto add_row = [&](Verdicts& part, std::size_t row,
                             std::span<const double> probabilities) {
      if (std::isnan(probabilities[0])) throw OverflowError(first_row + row);
      const auto truth = static_cast<std::size_t>(sample.source.targets(row, 0));
      part.push_back({truth, most_probable(probabilities, first_row + row), sample.weight_of(row),
                      -std::log(std::max(probabilities[truth], least_probability))});
    };
    const auto merge = [&](const Verdicts& part) {
      for (const Verdict& verdict : part) {
        confusion_[verdict.truth][verdict.predicted] += verdict.weight;
        log_loss_ += verdict.weight * verdict.log_loss;
      }
    };
    predictions.tally(Verdicts{}, add_row, merge, {});
  }

  std::size_t rows_ = 0;
  Tallies empty_;
  Tallies totals_;
  std::vector<std::vector<double>> confusion_;
  double log_loss_ = 0;
};

}  // namespace

bool weighs_nothing(const RowSource& rows) {
  if (rows.weights.data == nullptr) return rows.rows() == 0;
  std::size_t row = 0;
  while (row < rows.weights.rows && rows.weights(row, 0) == 0) ++row;
  return row == rows.rows();
}

Metrics evaluate(const std::vector<Trial>& trials, const kernels::Table& table, Workers& workers) {
  Totals totals;
  for (const Trial& trial : trials) totals.add(trial, 0, table, workers);
  return totals.metrics();
}

Metrics evaluate(const Model& model, const RowSource& rows, Execution execution) {
  Workers workers(execution.threads);
  return evaluate({{model, checked_sample(rows, model.schema(), "data", workers)}},
                  table_of(execution.backend), workers);
}

struct Evaluator::State {
  Model model;
  const kernels::Table& table;
  Workers workers;
  Totals totals = {};
  std::size_t seen = 0;
};

Evaluator::Evaluator(const Model& model, Execution execution)
    : state_(std::make_unique<State>(
          State{model, table_of(execution.backend), Workers(execution.threads)})) {}
Evaluator::Evaluator(Evaluator&&) noexcept = default;
Evaluator::~Evaluator() = default;

void Evaluator::add(const RowSource& rows) {
  auto& [model, table, workers, totals, seen] = *state_;
  if (!weighs_nothing(rows)) {
    totals.add({model, checked_sample(rows, model.schema(), "data", workers)}, seen, table,
               workers);
  }
  seen += rows.rows();
}

std::size_t Evaluator::rows() const { return state_->totals.rows(); }

Metrics Evaluator::metrics() const {
  if (rows() == 0) throw DataError("data: there are no rows");
  return state_->totals.metrics();
}

}  // namespace vecprop
