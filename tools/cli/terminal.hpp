#pragma once

#include <chrono>
#include <csignal>

#include "vecprop/train.hpp"

namespace vecprop::cli {

/// While it lives, Ctrl-C and SIGTERM are noted rather than fatal.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  [[nodiscard]] bool requested() const;

 private:
  struct sigaction old_interrupt_ {};
  struct sigaction old_terminate_ {};
};

/// One line on standard error, if that is a terminal. It is wiped at the end.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(const Progress& progress);

 private:
  bool active_;
  std::chrono::steady_clock::time_point next_ = {};
};

}  // namespace vecprop::cli
