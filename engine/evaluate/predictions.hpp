#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "engine/data/sample.hpp"
#include "engine/model/inference.hpp"
#include "engine/parallel/reduce.hpp"

namespace vecprop {

/// Log losses take no probability as lower than this, so one sure mistake leaves them finite.
inline constexpr double least_probability = 1e-15;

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
  /// to `merge`. Ranks share the rows, and `total` is as in `reduce_shared`.
  template <class Part, class Add, class Merge>
  void tally(const Part& empty, const Add& add, const Merge& merge, std::span<double> total) const {
    std::vector<Part> parts(slots_of(workers_));
    const auto sum = [&](const Chunk& chunk) {
      Part part = empty;
      for_each(chunk.begin, chunk.end, chunk.worker,
               [&](std::size_t row, std::span<const double> outputs) { add(part, row, outputs); });
      parts[chunk.slot] = std::move(part);
    };
    const Chunks chunks(sample_.rows.span(), inference_->tile_rows(),
                        inference_->row_cost() + 200 * width_);
    reduce_shared(workers_, chunks, sum, [&](std::size_t slot) { merge(parts[slot]); }, total);
  }

  [[nodiscard]] const Sample& sample() const { return sample_; }

 private:
  std::unique_ptr<Inference> inference_;
  const Sample& sample_;
  Workers& workers_;
  std::size_t width_;
};

}  // namespace vecprop
