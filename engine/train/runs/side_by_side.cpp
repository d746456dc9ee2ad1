#include "engine/train/runs/side_by_side.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <vector>

#include "engine/network/layout.hpp"
#include "engine/parallel/ranks.hpp"
#include "engine/train/runs/run_clock.hpp"

namespace vecprop {
namespace {

/// Joins the progress of all jobs, and tells each whether to go on.
class ProgressBoard {
 public:
  ProgressBoard(std::size_t count, const Callback& callback)
      : callback_(callback), fractions_(count), wanted_(count) {}

  [[nodiscard]] bool may_begin(std::size_t job) {
    const std::lock_guard lock(mutex_);
    return job == 0 || job < wanted_;
  }

  bool report(std::size_t job, Progress progress) {
    const std::lock_guard lock(mutex_);
    advance(job, progress.fraction);
    progress.fraction = std::min(1.0, done_ / static_cast<double>(fractions_.size()));
    progress.run += job * progress.runs;
    progress.runs *= fractions_.size();
    if (job < wanted_ && callback_ && !callback_(progress)) wanted_ = 0;
    return job < wanted_;
  }

  /// Jobs before a failed one go on, so that the threads do not decide which error is seen.
  void finish(std::size_t job, const std::exception_ptr& failure) {
    const std::lock_guard lock(mutex_);
    advance(job, 1);
    if (!failure || (failure_ && failed_ < job)) return;
    failure_ = failure;
    failed_ = job;
    wanted_ = std::min(wanted_, job);
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void advance(std::size_t job, double fraction) {
    done_ += fraction - fractions_[job];
    fractions_[job] = fraction;
  }

  const Callback& callback_;
  std::mutex mutex_;
  std::vector<double> fractions_;
  double done_ = 0;
  std::size_t wanted_;  ///< jobs from this one on are to stop
  std::exception_ptr failure_;
  std::size_t failed_ = 0;
};

/// Jobs go in turn, each on all threads, if ranks share them or their limit would leave threads
/// idle.
std::size_t jobs_at_once(const Jobs& jobs, const Resources& resources) {
  const std::size_t threads = resources.workers.threads();
  return ranks().alone() && jobs.most_at_once >= threads ? threads : 1;
}

}  // namespace

std::size_t rounds_of(const Jobs& jobs, const Resources& resources) {
  return divide_up(jobs.count, jobs_at_once(jobs, resources));
}

std::size_t side_by_side(const Jobs& jobs, const Resources& resources,
                         const std::function<void(std::size_t, const Resources&)>& job) {
  if (jobs.count == 1) {
    job(0, resources);
    return 0;
  }
  const std::size_t at_once = jobs_at_once(jobs, resources);
  const RunClock clock(resources.seconds);
  ProgressBoard board(jobs.count, resources.callback);
  std::atomic<std::size_t> left_out = 0;
  const auto run = [&](std::size_t index, std::size_t threads) {
    if (!board.may_begin(index)) return;
    const CheckpointSlot checkpoint = resources.checkpoint.part(index);
    std::optional<double> seconds = clock.seconds_left();
    if (seconds == 0 && index >= jobs.essential && !checkpoint.begun_earlier()) {
      ++left_out;
      return;
    }
    const std::size_t rounds_left = rounds_of(jobs, resources) - index / at_once;
    if (seconds) *seconds /= static_cast<double>(rounds_left);
    try {
      Workers workers(threads);
      job(index, {resources.table, workers,
                  [&](const Progress& progress) { return board.report(index, progress); },
                  checkpoint, seconds});
      board.finish(index, nullptr);
    } catch (...) {
      board.finish(index, std::current_exception());
    }
  };
  const std::size_t threads = resources.workers.threads();
  if (at_once == 1) {
    for (std::size_t i = 0; i < jobs.count; ++i) run(i, threads);
  } else {
    const std::size_t last = jobs.count % threads;
    resources.workers.for_each(jobs.count - last, [&](std::size_t i, std::size_t) { run(i, 1); });
    resources.workers.for_each(
        last, [&](std::size_t i, std::size_t) { run(jobs.count - last + i, threads / last); });
  }
  board.rethrow();
  return left_out;
}

}  // namespace vecprop
