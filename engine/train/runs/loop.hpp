#pragma once

#include "engine/objective/problem.hpp"
#include "engine/train/runs/outcome.hpp"
#include "engine/train/runs/resources.hpp"

namespace vecprop {

/// Stands for no limit on the epochs: the time limit ends the run, and the schedule follows it.
inline constexpr std::size_t endless_epochs = 1'000'000'000'000;

/// A run that has more rows, and does not know its last loss anyway, takes it from a random draw of
/// this many. A pass over all could take longer than its part of --time, and would delay Ctrl-C.
inline constexpr std::size_t most_rows_of_a_last_loss = 1 << 15;

/// The one training loop. `options` are filled in; `validation` may be null. It goes on from the
/// state in the checkpoint, if there is one. A trainer that takes steps within an epoch can be
/// given a `memory`, empty at first, in which it carries its moments from one run to the next.
[[nodiscard]] Outcome run_loop(const Network& start, const Problem& training,
                               const Problem* validation, const TrainOptions& options,
                               const Resources& resources, std::string* memory = nullptr);

}  // namespace vecprop
