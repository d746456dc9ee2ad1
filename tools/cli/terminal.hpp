#pragma once

#include <array>
#include <chrono>
#include <csignal>
#include <string>

#include "vecprop/train.hpp"

namespace vecprop::cli {

/// While it lives, Ctrl-C and SIGTERM are noted rather than fatal. So is SIGUSR1, which mpirun
/// hands on to its ranks without the SIGKILL that follows the other two.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  [[nodiscard]] bool requested() const;
  /// From here on, only a new signal counts.
  static void forget();

 private:
  static constexpr std::array signals = {SIGINT, SIGTERM, SIGUSR1};
  std::array<struct sigaction, signals.size()> old_ = {};
};

/// One line on standard error, if that is a terminal. It is wiped at the end.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(const Progress& progress);
  void show(const std::string& line) const;

 private:
  bool active_;
  std::chrono::steady_clock::time_point next_ = {};
};

}  // namespace vecprop::cli
