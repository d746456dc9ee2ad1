#pragma once

#include "engine/io/archive.hpp"
#include "engine/trainers/full_batch/method.hpp"
#include "engine/trainers/traits.hpp"

namespace vecprop {

/// A full-batch trainer under way: its method, its state, and whether it has converged.
class FullBatchRun {
 public:
  /// The arguments must outlive the run. `kernels` are those of the context's back end.
  template <Real T>
  FullBatchRun(const Network& start, const TrainerContext<T>& context, Sweep<T>& sweep,
               const kernels::Kernels<double>& kernels);

  /// One epoch. Returns false once the run has converged.
  [[nodiscard]] bool advance(double rate_factor);

  [[nodiscard]] const MethodState& state() const { return state_; }
  /// The kernels' sum of the losses at the state's weights, once an epoch has ended.
  [[nodiscard]] double sum() const { return sum_per_error_ * state_.at.error; }

  void visit(Archive& archive);

 private:
  void begin();
  [[nodiscard]] bool has_stalled();

  const TrainerTraits& traits_;
  double least_change_;
  bool scheduled_;
  double sum_per_error_;
  double rows_;
  std::unique_ptr<ErrorSurface> surface_;
  std::unique_ptr<Method> method_;
  MethodState state_;
};

}  // namespace vecprop
