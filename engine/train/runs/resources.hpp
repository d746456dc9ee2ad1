#pragma once

#include <algorithm>
#include <optional>

#include "engine/parallel/workers.hpp"
#include "engine/train/checkpoint/checkpoint.hpp"
#include "kernels/table.hpp"
#include "vecprop/train.hpp"

namespace vecprop {

/// What a training job runs on.
struct Resources {
  const kernels::Table& table;
  Workers& workers;
  const Callback& callback;
  CheckpointSlot checkpoint = {};
  std::optional<double> seconds = {};  ///< its part of --time, from now on

  /// The same, with what earlier sittings of the job have left of `limit`.
  [[nodiscard]] Resources within(std::optional<double> limit) const {
    if (limit) limit = std::max(0.0, *limit - checkpoint.earlier_seconds());
    return {table, workers, callback, checkpoint, limit};
  }
};

}  // namespace vecprop
