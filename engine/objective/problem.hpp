#pragma once

#include <cstddef>

#include "engine/data/sample.hpp"
#include "engine/data/scaling.hpp"
#include "kernels/plan.hpp"
#include "vecprop/model.hpp"

namespace vecprop {

/// A sample as a model sees it, and the loss over it. The sample must outlive the problem.
class Problem {
 public:
  /// Throws UsageError if the loss does not suit the model's outputs.
  Problem(const Model& model, const Sample& sample, Loss loss, Workers& workers);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;
  ~Problem() = default;

  [[nodiscard]] const kernels::Examples& examples() const { return examples_; }
  [[nodiscard]] const RowSet& rows() const { return rows_; }

  /// What turns the kernels' sum over `count` rows into the loss, and its gradient likewise.
  [[nodiscard]] double factor(std::size_t count) const {
    return examples_.loss == Loss::half_sse ? mean_weight_
                                            : 1 / (terms_ * static_cast<double>(count));
  }
  [[nodiscard]] double factor() const { return factor(rows_.count()); }
  [[nodiscard]] double mean_row_weight() const { return mean_weight_; }

 private:
  Model model_;
  const RowSet& rows_;
  double terms_;  ///< that a row adds to the mean
  double mean_weight_;
  Scaler weights_;  ///< to a mean of 1, which keeps them within f32
  kernels::Examples examples_;
};

/// The kernels' sum of the losses is this many times the error, in which squares are halved.
[[nodiscard]] inline double sum_per_error(Loss loss) { return loss == Loss::mse ? 2 : 1; }

void check_loss(Loss loss, Activation output);

}  // namespace vecprop
