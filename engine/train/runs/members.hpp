#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/train/runs/loop.hpp"
#include "engine/train/setup/splits.hpp"

namespace vecprop {

struct Member {
  Outcome outcome;
  std::size_t split;
};

struct Members {
  std::vector<Member> kept;
  bool interrupted = false;
  std::size_t left_out = 0;  ///< runs for which there was no time
};

/// Trains `count` networks, which take the splits in turn. Each is the best of the options'
/// restarts; with `warm_start`, each starts from a member of `start`. An interruption keeps the
/// members that were finished or, if there are none, those that were begun. `memories`, if given,
/// has one for each member, as `run_loop` takes it.
[[nodiscard]] Members train_members(const Model& start, bool warm_start, std::size_t count,
                                    const std::vector<Split>& splits, const TrainOptions& options,
                                    const Resources& resources,
                                    std::span<std::string> memories = {});

}  // namespace vecprop
