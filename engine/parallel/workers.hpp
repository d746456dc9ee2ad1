#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>

namespace vecprop {

/// Less work than this, in multiply-adds, takes about as long as handing it to another thread.
inline constexpr std::size_t min_work_of_a_thread = 700'000;

/// The threads of one job. This is the only code that calls oneTBB; with one thread, or one item
/// of work, it does not.
class Workers {
 public:
  /// `threads` as in Execution.
  explicit Workers(std::size_t threads);
  Workers(Workers&& other) noexcept;
  ~Workers();

  [[nodiscard]] std::size_t threads() const { return threads_; }

  /// Calls `task(worker)` for each worker number below `count`, side by side where threads are
  /// free, so no task may wait for another. An exception from a task reaches the caller.
  template <class Task>
  void run(std::size_t count, const Task& task) {
    if (count == 1) return task(std::size_t{0});
    run_erased(count, &task, [](const void* erased, std::size_t worker) {
      (*static_cast<const Task*>(erased))(worker);
    });
  }

  /// Calls `task(item, worker)` for each item below `count`. Calls with the same `worker`, which
  /// is below `threads()`, never overlap: it can select scratch memory.
  template <class Task>
  void for_each(std::size_t count, const Task& task) {
    if (count == 0) return;
    std::atomic<std::size_t> next = 0;
    run(std::min(count, threads_), [&](std::size_t worker) {
      for (std::size_t item = next++; item < count; item = next++) task(item, worker);
    });
  }

 private:
  void run_erased(std::size_t count, const void* task, void (*call)(const void*, std::size_t));

  struct Arena;
  std::size_t threads_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace vecprop
