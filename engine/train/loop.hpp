#pragma once

#include <vector>

#include "engine/train/problem.hpp"
#include "kernels/table.hpp"
#include "vecprop/train.hpp"

namespace vecprop {

/// Stands for no limit on the epochs: the time limit ends the run, and the schedule follows it.
inline constexpr std::size_t endless_epochs = 1'000'000'000'000;

struct Outcome {
  Network network;
  Stop stop = Stop::epochs;
  std::size_t epochs = 0;
  std::size_t best_epoch = 0;
  double loss = 0;
  double seconds = 0;
  std::vector<Epoch> history = {};
};

/// The one training loop. `options` are filled in; `validation` may be null.
[[nodiscard]] Outcome run_loop(const Network& start, const Problem& training,
                               const Problem* validation, const TrainOptions& options,
                               const kernels::Table& table, Workers& workers,
                               const Callback& callback);

}  // namespace vecprop
