#pragma once

#include <memory>

#include "engine/trainers/mini_batch/learner.hpp"

namespace vecprop {

/// How a batch's gradient moves the parameters.
template <Real T>
class Rule {
 public:
  virtual ~Rule() = default;

  /// Begins a step. The gradient is `scale` times the sums that `apply` gets.
  virtual void begin_step(double rate_factor, double scale) = 0;
  /// Moves the packed parameters from `begin` to `end`, with `sums[0]` for the first of them.
  /// Threads may apply separate ranges at once, which must not cut a line of the first layer.
  virtual void apply(std::size_t begin, std::size_t end, const T* sums, T* parameters) = 0;
  /// All that it carries from one step to the next.
  virtual void visit(Archive& archive) = 0;
};

template <Real T>
[[nodiscard]] std::unique_ptr<Rule<T>> make_rule(const TrainerContext<T>& context);

/// Descent with momentum and decoupled weight decay, on sums that are 1 / `scale` of the gradient.
template <Real T>
[[nodiscard]] kernels::Descent<T> descent(const TrainOptions& options, double rate, double scale) {
  return {static_cast<T>(rate * scale), static_cast<T>(options.momentum.value_or(0)),
          static_cast<T>(1 - rate * options.weight_decay.value_or(0))};
}

}  // namespace vecprop
