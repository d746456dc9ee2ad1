#pragma once

#include <cstdint>
#include <functional>

#include "engine/parallel/workers.hpp"
#include "engine/train/checkpoint/checkpoint.hpp"
#include "kernels/table.hpp"
#include "vecprop/train.hpp"

namespace vecprop {

inline constexpr std::size_t any_number = SIZE_MAX;

/// What a training job runs on.
struct Resources {
  const kernels::Table& table;
  Workers& workers;
  const Callback& callback;
  CheckpointSlot checkpoint = {};
};

/// Calls `job(index, its resources)` for each index below `count`: each on a thread of its own
/// while there are jobs enough, and the last few on several. The callback hears of all, one call at
/// a time. Once it has said stop, no job but the first begins. Of several exceptions, the caller
/// gets that of the first job. No more than `most` run at once.
void side_by_side(std::size_t count, const Resources& resources,
                  const std::function<void(std::size_t, const Resources&)>& job,
                  std::size_t most = any_number);

/// Jobs go in turn, each on all threads, if ranks share them or `most` would leave threads idle.
[[nodiscard]] std::size_t jobs_at_once(const Resources& resources, std::size_t most = any_number);

/// The options of one of `count` such jobs, which share the time limit.
[[nodiscard]] TrainOptions sharing_time(TrainOptions options, std::size_t count,
                                        const Resources& resources, std::size_t most = any_number);

}  // namespace vecprop
