#include "engine/parallel/workers.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/partitioner.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <pthread.h>

#include <string>

#include "vecprop/error.hpp"
#include "vecprop/execution.hpp"

namespace vecprop {
namespace {

/// Set in a child that was forked after oneTBB had started its threads. They are gone there, and
/// may have left its locks taken, so such a process works on the calling thread alone.
std::atomic<bool> threads_lost = false;

void watch_for_forks() {
  // oneTBB dismisses its threads when its last user ends. In a child that aborts the exit, since
  // they are gone, so this user never ends.
  [[maybe_unused]] static const auto* const user = new tbb::task_scheduler_handle(tbb::attach{});
  [[maybe_unused]] static const int once =
      pthread_atfork(nullptr, nullptr, [] { threads_lost = true; });
}

}  // namespace

std::size_t resolve_threads(std::size_t wanted) {
  if (wanted == 1 || threads_lost) return 1;
  if (wanted == 0) wanted = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  // oneTBB prints a warning when an arena asks for more than the process allows.
  return std::min(wanted,
                  tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

struct Workers::Arena {
  tbb::task_arena arena;
};

Workers::Workers(std::size_t threads) : threads_(resolve_threads(threads)) {}
Workers::Workers(Workers&&) noexcept = default;
Workers::~Workers() {
  if (threads_lost) static_cast<void>(arena_.release());
}

void Workers::run_erased(std::size_t count, const void* task,
                         void (*call)(const void*, std::size_t)) {
  if (threads_lost) {
    for (std::size_t worker = 0; worker < count; ++worker) call(task, worker);
    return;
  }
  watch_for_forks();
  // The caller may be a oneTBB task itself. If its group is cancelled, this work must still be
  // done; and while it waits, it must not begin a sibling that uses the same thread's objects.
  // The tasks get its floating-point mode of this moment, as they would on one thread.
  using Context = tbb::task_group_context;
  Context context(Context::isolated, Context::default_traits | Context::fp_settings);
  const auto spread = [&] {
    tbb::this_task_arena::isolate([&] {
      // The static partitioner gives a worker number the same thread each time, and so warm caches.
      tbb::parallel_for(
          std::size_t{0}, count, [&](std::size_t worker) { call(task, worker); },
          tbb::static_partitioner{}, context);
    });
  };
  const int threads = static_cast<int>(threads_);
  try {
    if (tbb::this_task_arena::max_concurrency() >= threads) return spread();
    if (!arena_) arena_ = std::make_unique<Arena>(Arena{tbb::task_arena(threads)});
    arena_->arena.execute(spread);
  } catch (const std::runtime_error& error) {
    // oneTBB has no type for this failure.
    const std::string cause = error.what();
    if (!cause.starts_with("pthread_create")) throw;
    throw Error("cannot start a thread (" + cause +
                "); raise the limit on memory or processes, or give --threads 1");
  }
}

}  // namespace vecprop
