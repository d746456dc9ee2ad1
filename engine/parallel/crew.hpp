#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

#include "engine/parallel/spin.hpp"
#include "engine/parallel/subnormals.hpp"
#include "engine/parallel/workers.hpp"

namespace vecprop {

/// Threads that stay together for many short phases of training. Handing out a phase takes a
/// fraction of a microsecond, where a oneTBB region takes a few. The leader does the share of any
/// member that has no thread, so the work never depends on threads being free.
class Crew {
 public:
  explicit Crew(std::size_t size) : seats_(size) {}

  [[nodiscard]] std::size_t size() const { return seats_.size(); }

  /// Returns `lead()`, called on one thread while the others stand by. Subnormals are flushed on
  /// all. Neither `lead` nor its tasks may use `workers`. An exception from `lead` reaches the
  /// caller.
  template <class Lead>
  double assemble(Workers& workers, const Lead& lead) {
    double result = 0;
    std::atomic<std::size_t> arrivals = 0;
    tell_all(State::idle);
    workers.run(size(), [&](std::size_t /*worker*/) {
      const FlushSubnormals flush;
      if (const std::size_t member = arrivals++; member > 0) return serve(member);
      try {
        result = lead();
      } catch (...) {
        tell_all(State::dismissed);
        throw;
      }
      tell_all(State::dismissed);
    });
    return result;
  }

  /// Within `lead`: calls `task(member)` for every member, and returns when all are done. A task
  /// must not throw, since the others would go on with what it unwinds.
  template <class Task>
  void run(const Task& task) noexcept {
    for (std::size_t member = 1; member < size(); ++member) {
      Seat& seat = seats_[member];
      seat.task = &task;
      seat.call = [](const void* erased, std::size_t i) { (*static_cast<const Task*>(erased))(i); };
      seat.state.store(State::posted, std::memory_order_release);
    }
    task(0);
    for (std::size_t member = 1; member < size(); ++member) {
      if (!attend(member)) spin_until([&] { return seats_[member].state == State::idle; });
    }
  }

 private:
  enum class State { idle, posted, taken, dismissed };

  /// Two cache lines, because CPUs fetch them in pairs.
  struct alignas(128) Seat {
    std::atomic<State> state = State::idle;
    const void* task = nullptr;
    void (*call)(const void*, std::size_t) = nullptr;
  };

  void tell_all(State state) {
    for (Seat& seat : seats_) seat.state = state;
  }

  /// Does the member's share if nobody has begun it, and returns whether it did.
  bool attend(std::size_t member) noexcept {
    Seat& seat = seats_[member];
    State state = seat.state.load(std::memory_order_acquire);
    if (state != State::posted || !seat.state.compare_exchange_strong(state, State::taken)) {
      return false;
    }
    seat.call(seat.task, member);
    seat.state.store(State::idle, std::memory_order_release);
    return true;
  }

  void serve(std::size_t member) {
    const auto dismissed = [&] { return seats_[member].state == State::dismissed; };
    while (!dismissed()) spin_until([&] { return attend(member) || dismissed(); });
  }

  std::vector<Seat> seats_;
};

}  // namespace vecprop
