#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>

#include "engine/io/archive.hpp"
#include "engine/parallel/ranks.hpp"

namespace vecprop {

/// The time of one job over all its sittings, and the limit of this sitting.
class RunClock {
 public:
  explicit RunClock(std::optional<double> limit) : left_(limit) {}

  /// Looks at the clock, and returns the seconds so far. All that follows holds as of this look.
  double read() {
    sitting_ = taken();
    return seconds();
  }

  [[nodiscard]] double seconds() const { return earlier_ + sitting_; }
  [[nodiscard]] bool is_up() const { return left_ && sitting_ >= *left_; }
  /// Of the limit that is used, from 0 to 1; 0 without a limit.
  [[nodiscard]] double share() const {
    if (!left_) return 0;
    return is_up() ? 1 : earlier_share_ + (1 - earlier_share_) * sitting_ / *left_;
  }

  /// By a look of its own, which any thread may take. Empty without a limit.
  [[nodiscard]] std::optional<double> seconds_left() const {
    return left_ ? std::optional(std::max(0.0, *left_ - taken())) : std::nullopt;
  }

  /// Each sitting has a limit of its own, so it is the share that carries over.
  void visit(Archive& archive) {
    double spent = seconds();
    double used = share();
    archive(spent, used);
    if (!archive.loading()) return;
    archive.require(std::isfinite(spent) && spent >= 0 && used >= 0 && used <= 1);
    earlier_ = spent;
    earlier_share_ = used;
  }

 private:
  /// By the clock of rank 0, so that all ranks decide alike.
  [[nodiscard]] double taken() const {
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - began_;
    return ranks().first(time.count());
  }

  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::optional<double> left_;  ///< when this sitting began
  double earlier_ = 0;
  double earlier_share_ = 0;
  double sitting_ = 0;
};

}  // namespace vecprop
