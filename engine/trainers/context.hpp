#pragma once

#include "engine/network/layout.hpp"
#include "engine/objective/problem.hpp"
#include "engine/parallel/pulse.hpp"
#include "engine/parallel/workers.hpp"
#include "kernels/table.hpp"
#include "vecprop/options.hpp"

namespace vecprop {

/// What a trainer works with. All of it outlives the trainer.
template <Real T>
struct TrainerContext {
  const TrainOptions& options;  ///< filled in
  const Problem& problem;
  const Layout<T>& layout;
  const kernels::Kernels<T>& kernels;
  Workers& workers;
  const Pulse& pulse;  ///< empty if steps are short
};

/// What --l2 is beside an error whose row weights average 1.
template <Real T>
[[nodiscard]] double l2_strength(const TrainerContext<T>& context) {
  return context.options.l2.value_or(0) / context.problem.mean_row_weight();
}

}  // namespace vecprop
