#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <exception>

#include "engine/parallel/spin.hpp"
#include "engine/parallel/workers.hpp"

namespace vecprop {

/// Less work than this, in multiply-adds, is over before a sleeping thread has woken.
inline constexpr std::size_t min_work_of_a_thread = 3'000'000;

/// A span of rows cut into near-equal chunks. The problem's shape alone fixes the cuts, and with
/// them the order of every sum.
class Chunks {
 public:
  /// Cuts fall on multiples of `grain` rows. `row_cost` is in multiply-adds.
  Chunks(std::size_t rows, std::size_t grain, std::size_t row_cost)
      : rows_(rows), grain_(grain), grains_((rows + grain - 1) / grain) {
    // A chunk's own sums may be f32, so it is short. Merging it costs as much as several rows, so
    // it is long, unless that would leave a second core idle.
    constexpr std::size_t most_grains = 64;
    constexpr std::size_t ample_grains = 16;
    const std::size_t by_work = rows * row_cost / min_work_of_a_thread;
    const std::size_t by_length =
        std::max(grains_ / ample_grains, std::min<std::size_t>(grains_, 2));
    const std::size_t parts =
        std::bit_floor(std::clamp<std::size_t>(std::min(by_work, by_length), 1, 16));
    count_ = (grains_ + most_grains * parts - 1) / (most_grains * parts) * parts;
    shared_ = parts > 1;
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] bool worth_threads() const { return shared_; }
  [[nodiscard]] std::size_t begin(std::size_t chunk) const {
    return std::min(rows_, chunk * grains_ / count_ * grain_);
  }

 private:
  std::size_t rows_;
  std::size_t grain_;
  std::size_t grains_;
  std::size_t count_;
  bool shared_;
};

/// Every total over rows passes here. `sum(begin, end, worker)` works out one chunk in the worker's
/// own memory; `merge(worker)` then adds that to the total, alone and in the order of the chunks.
/// Of several exceptions, the caller gets that of the first chunk.
template <class Sum, class Merge>
void reduce(Workers& workers, const Chunks& chunks, const Sum& sum, const Merge& merge) {
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> merged = 0;
  std::exception_ptr failure;
  const std::size_t threads = chunks.worth_threads() ? workers.threads() : 1;
  workers.run(std::clamp<std::size_t>(chunks.count(), 1, threads), [&](std::size_t worker) {
    for (std::size_t chunk = next++; chunk < chunks.count(); chunk = next++) {
      // Earlier chunks were claimed by running threads, so this wait ends.
      const auto await_turn = [&] { spin_until([&] { return merged.load() == chunk; }); };
      try {
        sum(chunks.begin(chunk), chunks.begin(chunk + 1), worker);
        await_turn();
        merge(worker);
      } catch (...) {
        await_turn();
        if (!failure) failure = std::current_exception();
        next = chunks.count();
      }
      merged = chunk + 1;
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace vecprop
