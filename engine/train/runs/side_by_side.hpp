#pragma once

#include <cstdint>
#include <functional>

#include "engine/train/runs/resources.hpp"

namespace vecprop {

struct Jobs {
  std::size_t count;
  std::size_t most_at_once = SIZE_MAX;
  std::size_t essential = 1;  ///< so many begin though the time is up
};

/// Calls `job(index, its resources)` for each job: each on a thread of its own while there are jobs
/// enough, and the last few on several. The callback hears of all, one call at a time. Once it has
/// said stop, no job but the first begins. Of several exceptions, the caller gets that of the first
/// job.
///
/// A job gets an equal part of the time that is left when it begins. Returns the number of jobs
/// that were left out because there was none.
std::size_t side_by_side(const Jobs& jobs, const Resources& resources,
                         const std::function<void(std::size_t, const Resources&)>& job);

/// How many times as long as one job they take together.
[[nodiscard]] std::size_t rounds_of(const Jobs& jobs, const Resources& resources);

}  // namespace vecprop
