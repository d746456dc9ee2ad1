#include "engine/train/runs/side_by_side.hpp"

#include <algorithm>
#include <exception>
#include <mutex>
#include <vector>

#include "engine/network/layout.hpp"
#include "engine/parallel/ranks.hpp"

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

}  // namespace

void side_by_side(std::size_t count, const Resources& resources,
                  const std::function<void(std::size_t, const Resources&)>& job, std::size_t most) {
  if (count == 1) return job(0, resources);
  ProgressBoard board(count, resources.callback);
  const auto run = [&](std::size_t index, std::size_t threads) {
    if (!board.may_begin(index)) return;
    try {
      Workers workers(threads);
      job(index, {resources.table, workers,
                  [&](const Progress& progress) { return board.report(index, progress); },
                  resources.checkpoint.part(index)});
      board.finish(index, nullptr);
    } catch (...) {
      board.finish(index, std::current_exception());
    }
  };
  const std::size_t threads = resources.workers.threads();
  if (jobs_at_once(resources, most) == 1) {
    for (std::size_t i = 0; i < count; ++i) run(i, threads);
    return board.rethrow();
  }
  const std::size_t last = count % threads;
  resources.workers.for_each(count - last, [&](std::size_t i, std::size_t) { run(i, 1); });
  resources.workers.for_each(
      last, [&](std::size_t i, std::size_t) { run(count - last + i, threads / last); });
  board.rethrow();
}

std::size_t jobs_at_once(const Resources& resources, std::size_t most) {
  return ranks().alone() && most >= resources.workers.threads() ? resources.workers.threads() : 1;
}

TrainOptions sharing_time(TrainOptions options, std::size_t count, const Resources& resources,
                          std::size_t most) {
  if (options.time)
    *options.time /= static_cast<double>(divide_up(count, jobs_at_once(resources, most)));
  return options;
}

}  // namespace vecprop
