#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <exception>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "engine/parallel/pulse.hpp"
#include "engine/parallel/ranks.hpp"
#include "engine/parallel/spin.hpp"
#include "engine/parallel/workers.hpp"

namespace vecprop {

/// A span of rows cut into near-equal chunks. The problem's shape alone fixes the cuts, and with
/// them the order of every sum.
class Chunks {
 public:
  /// Cuts fall on multiples of `grain` rows. `row_cost` is in multiply-adds.
  Chunks(std::size_t rows, std::size_t grain, std::size_t row_cost)
      : rows_(rows), grain_(grain), row_cost_(row_cost), grains_((rows + grain - 1) / grain) {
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

  /// One of `parts` near-equal runs of the rows, cut anew.
  [[nodiscard]] Chunks share(std::size_t part, std::size_t parts) const {
    const std::size_t first = rows_ * part / parts;
    Chunks chunks(rows_ * (part + 1) / parts - first, grain_, row_cost_);
    chunks.first_ = first;
    return chunks;
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  /// Of one chunk, in multiply-adds.
  [[nodiscard]] std::size_t cost() const { return count_ == 0 ? 0 : rows_ / count_ * row_cost_; }
  [[nodiscard]] bool worth_threads() const { return shared_; }
  [[nodiscard]] std::size_t begin(std::size_t chunk) const {
    return first_ + std::min(rows_, chunk * grains_ / count_ * grain_);
  }

 private:
  std::size_t first_ = 0;
  std::size_t rows_;
  std::size_t grain_;
  std::size_t row_cost_;
  std::size_t grains_;
  std::size_t count_;
  bool shared_;
};

struct Chunk {
  std::size_t begin;
  std::size_t end;
  std::size_t worker;  ///< selects scratch memory
  std::size_t slot;    ///< selects where its sums wait to be merged
};

/// With more slots than threads, a quick thread need not wait for a slow one.
[[nodiscard]] inline std::size_t slots_of(const Workers& workers) {
  return 3 * workers.threads() - 2;
}

/// Every total over rows passes here, for the chunks from `begin` to `end`. `sum(chunk)` works out
/// one chunk; `merge(slot)` then adds it to the total, alone and in the order of the chunks. Of
/// several exceptions, the caller gets that of the first chunk.
template <class Sum, class Merge>
void reduce(Workers& workers, const Chunks& chunks, std::size_t begin, std::size_t end,
            const Sum& sum, const Merge& merge) {
  struct Slot {
    bool full = false;
    std::exception_ptr failure;
  };
  std::vector<Slot> slots(slots_of(workers));
  std::mutex merging;
  std::atomic<std::size_t> next = begin;
  std::atomic<std::size_t> merged = begin;
  std::exception_ptr failure;
  const auto attempt = [&](const auto& work) -> std::exception_ptr {
    try {
      work();
      return nullptr;
    } catch (...) {
      next = end;
      return std::current_exception();
    }
  };

  const std::size_t threads = chunks.worth_threads() ? workers.threads() : 1;
  workers.run(std::clamp<std::size_t>(end - begin, 1, threads), [&](std::size_t worker) {
    for (std::size_t index = next++; index < end; index = next++) {
      // Earlier chunks were claimed by running threads, so this wait ends.
      spin_until([&] { return index < merged + slots.size(); });
      const Chunk chunk{chunks.begin(index), chunks.begin(index + 1), worker, index % slots.size()};
      const std::exception_ptr thrown = attempt([&] { sum(chunk); });

      const std::lock_guard lock(merging);
      slots[chunk.slot] = {true, thrown};
      for (std::size_t slot = merged % slots.size(); slots[slot].full;
           slot = ++merged % slots.size()) {
        slots[slot].full = false;
        if (!failure) failure = slots[slot].failure;
        if (!failure) failure = attempt([&] { merge(slot); });
      }
    }
  });
  if (failure) std::rethrow_exception(failure);
}

/// All chunks, on every rank.
template <class Sum, class Merge>
void reduce(Workers& workers, const Chunks& chunks, const Sum& sum, const Merge& merge) {
  reduce(workers, chunks, 0, chunks.count(), sum, merge);
}

/// Each rank takes its share of the rows, and `total`, which `merge` adds to, is then summed over
/// the ranks. The caller must join whatever else `merge` changes.
template <class Sum, class Merge>
void reduce_shared(Workers& workers, const Chunks& chunks, const Sum& sum, const Merge& merge,
                   std::span<double> total, const Pulse& pulse = {}) {
  Ranks& all = ranks();
  if (all.alone()) return reduce(workers, chunks, sum, merge);
  // A thread's multiply-adds between the meetings for a pulse: about a tenth of a second.
  constexpr std::size_t work_of_a_round = 2'000'000'000;
  const Chunks own = chunks.share(all.own(), all.count());
  const std::size_t round =
      pulse ? workers.threads() * (work_of_a_round / (own.cost() + 1) + 1) : own.count();
  for (std::size_t done = 0; true; pulse()) {
    const std::size_t end = std::min(own.count(), done + round);
    reduce(workers, own, std::exchange(done, end), end, sum, merge);
    if (!pulse || !all.any(done < own.count())) break;
  }
  all.combine(total);
}

}  // namespace vecprop
