#pragma once

#include <chrono>
#include <cmath>
#include <optional>

#include "engine/io/archive.hpp"
#include "engine/parallel/ranks.hpp"

namespace vecprop {

/// The time of one run over all its sittings, and its limit. Only `read` looks at the clock.
class RunClock {
 public:
  explicit RunClock(std::optional<double> limit) : left_(limit) {}

  /// Returns the seconds so far, by the clock of rank 0, so that all ranks decide alike.
  double read() {
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began_;
    sitting_ = ranks().first(taken.count());
    return seconds();
  }

  [[nodiscard]] double seconds() const { return earlier_ + sitting_; }
  [[nodiscard]] bool is_up() const { return left_ && sitting_ >= *left_; }
  /// Of the limit that is used, from 0 to 1; 0 without a limit.
  [[nodiscard]] double share() const {
    if (!left_) return 0;
    return is_up() ? 1 : earlier_share_ + (1 - earlier_share_) * sitting_ / *left_;
  }

  /// A run's part of the job's limit depends on the threads, so it is the share that carries over.
  void visit(Archive& archive) {
    double spent = seconds();
    double used = share();
    archive(spent, used);
    if (!archive.loading()) return;
    archive.require(std::isfinite(spent) && spent >= 0 && used >= 0 && used <= 1);
    earlier_ = spent;
    earlier_share_ = used;
    if (left_) *left_ *= 1 - used;
  }

 private:
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::optional<double> left_;  ///< when this sitting began
  double earlier_ = 0;
  double earlier_share_ = 0;
  double sitting_ = 0;
};

}  // namespace vecprop
