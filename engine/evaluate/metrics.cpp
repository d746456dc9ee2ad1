#include "engine/evaluate/metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/backend.hpp"
#include "engine/evaluate/tallies.hpp"
#include "engine/model/inference.hpp"
#include "engine/parallel/reduce.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

/// The log loss takes no probability as lower than this, so one sure mistake leaves it finite.
constexpr double least_probability = 1e-15;

/// A model's predictions for the rows of a sample, a tile at a time.
class Predictions {
 public:
  Predictions(const Model& model, const Sample& sample, const kernels::Table& table,
              Workers& workers)
      : inference_(Inference::make(model, table, workers.threads())),
        sample_(sample),
        workers_(workers),
        width_(model.outputs()) {}

  /// Calls `visit(row, outputs)` for the sample's rows from `begin` to `end`.
  template <class Visit>
  void for_each(std::size_t begin, std::size_t end, std::size_t worker, const Visit& visit) const {
    std::vector<double> outputs(std::min(inference_->tile_rows(), end - begin) * width_);
    RowCursor cursor(inference_->tile_rows());
    for (cursor.start(sample_.rows, begin, end); cursor.current().count > 0; cursor.advance()) {
      const kernels::Pick& rows = cursor.current();
      inference_->predict_tile(worker, sample_.source.inputs, rows, cursor.next(),
                               {outputs.data(), rows.count, width_});
      for (std::size_t i = 0; i < rows.count; ++i) {
        visit(RowSet::row_at(rows, i), std::span<const double>(&outputs[i * width_], width_));
      }
    }
  }

  /// Each chunk's rows go through `add(part, row, outputs)` into a copy of `empty`, which then goes
  /// to `merge`.
  template <class Part, class Add, class Merge>
  void tally(const Part& empty, const Add& add, const Merge& merge) const {
    std::vector<Part> parts(slots_of(workers_));
    const auto sum = [&](const Chunk& chunk) {
      Part part = empty;
      for_each(chunk.begin, chunk.end, chunk.worker,
               [&](std::size_t row, std::span<const double> outputs) { add(part, row, outputs); });
      parts[chunk.slot] = std::move(part);
    };
    const Chunks chunks(sample_.rows.span(), inference_->tile_rows(),
                        inference_->row_cost() + 200 * width_);
    reduce(workers_, chunks, sum, [&](std::size_t slot) { merge(parts[slot]); });
  }

 private:
  std::unique_ptr<Inference> inference_;
  const Sample& sample_;
  Workers& workers_;
  std::size_t width_;
};

std::vector<RegressionMetrics> regression(const Predictions& predictions, const Sample& sample,
                                          const std::vector<double>& spreads) {
  const MatrixView& truths = sample.source.targets;
  using Tallies = std::vector<RegressionTally>;
  Tallies empty;
  const std::size_t first = sample.rows.front();
  predictions.for_each(first, first + 1, 0, [&](std::size_t row, std::span<const double> outputs) {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      empty.emplace_back(truths(row, i), outputs[i], spreads.empty() ? 1 : spreads[i]);
    }
  });

  Tallies totals = empty;
  const auto add = [&](Tallies& part, std::size_t row, std::span<const double> outputs) {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (!std::isfinite(outputs[i])) {
        throw DataError(
            fmt::format("row {} has no finite prediction: its inputs are too large", row + 1));
      }
      part[i].add(truths(row, i), outputs[i], sample.weight_of(row));
    }
  };
  predictions.tally(empty, add, [&](const Tallies& part) {
    for (std::size_t i = 0; i < part.size(); ++i) totals[i].add(part[i]);
  });
  std::vector<RegressionMetrics> metrics;
  for (const RegressionTally& total : totals) metrics.push_back(total.metrics());
  return metrics;
}

ClassificationMetrics classification(const Predictions& predictions, const Sample& sample,
                                     std::size_t classes) {
  // A list for each chunk, since a confusion matrix for each could be far larger.
  struct Verdict {
    std::size_t truth;
    std::size_t predicted;
    double weight;
    double log_loss;
  };
  using Verdicts = std::vector<Verdict>;
  std::vector<std::vector<double>> confusion(classes, std::vector<double>(classes));
  double log_loss = 0;
  const auto add = [&](Verdicts& part, std::size_t row, std::span<const double> probabilities) {
    const auto truth = static_cast<std::size_t>(sample.source.targets(row, 0));
    part.push_back({truth, most_probable(probabilities, row), sample.weight_of(row),
                    -std::log(std::max(probabilities[truth], least_probability))});
  };
  predictions.tally(Verdicts{}, add, [&](const Verdicts& part) {
    for (const Verdict& verdict : part) {
      confusion[verdict.truth][verdict.predicted] += verdict.weight;
      log_loss += verdict.weight * verdict.log_loss;
    }
  });
  return classification_metrics(std::move(confusion), log_loss);
}

}  // namespace

Metrics evaluate(const Model& model, const Sample& sample, const kernels::Table& table,
                 Workers& workers) {
  const Predictions predictions(model, sample, table, workers);
  Metrics metrics;
  metrics.rows = sample.rows.count();
  if (model.schema().task() == Task::classify) {
    metrics.classification = classification(predictions, sample, model.outputs());
  } else {
    metrics.by_output = regression(predictions, sample, model.parts().output_scaling.spread);
    metrics.regression = pooled(metrics.by_output);
  }
  return metrics;
}

Metrics evaluate(const Model& model, const RowSource& rows, Execution execution) {
  Workers workers(execution.threads);
  return evaluate(model, checked_sample(rows, model.schema(), "data", workers),
                  table_of(execution.backend), workers);
}

}  // namespace vecprop
