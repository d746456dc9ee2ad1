#include "tools/cli/terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <string>

namespace vecprop::cli {
namespace {

std::atomic<bool> signalled = false;

constexpr const char* wipe_line = "\r\033[K";

std::size_t terminal_columns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Interruption::Interruption() {
  // No SA_RESTART: Ctrl-C must also end the wait for the reader of a named pipe.
  struct sigaction action{};
  action.sa_handler = [](int) { signalled = true; };
  for (std::size_t i = 0; i < signals.size(); ++i) ::sigaction(signals[i], &action, &old_[i]);
}

Interruption::~Interruption() {
  for (std::size_t i = 0; i < signals.size(); ++i) ::sigaction(signals[i], &old_[i], nullptr);
}

bool Interruption::requested() const { return signalled; }

void Interruption::forget() { signalled = false; }

ProgressBar::ProgressBar(bool wanted) : active_(wanted && ::isatty(STDERR_FILENO) == 1) {}

ProgressBar::~ProgressBar() {
  if (active_) std::fputs(wipe_line, stderr);
}

void ProgressBar::show(const Progress& progress) {
  if (!active_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return;
  next_ = now + std::chrono::milliseconds(100);

  constexpr int cells = 20;
  const double done = std::clamp(progress.fraction, 0.0, 1.0);
  std::string line = fmt::format("[{:<{}}] {:3.0f}%", std::string(std::size_t(done * cells), '='),
                                 cells, 100 * done);
  const Epoch& last = progress.last;
  if (progress.runs > 1) line += fmt::format("  run {} of {}", progress.run + 1, progress.runs);
  if (last.number > 0) line += fmt::format("  epoch {}  loss {:.4g}", last.number, last.loss);
  if (last.validation_loss) line += fmt::format("  validation {:.4g}", *last.validation_loss);
  show(line);
}

void ProgressBar::show(const std::string& line) const {
  if (!active_) return;
  // A line that wraps could not be wiped.
  std::fputs((wipe_line + line.substr(0, terminal_columns() - 1)).c_str(), stderr);
}

}  // namespace vecprop::cli
