#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "engine/io/archive.hpp"
#include "vecprop/train.hpp"

namespace vecprop {

struct Identity;
class CheckpointFile;

/// The place of a job in a checkpoint. Jobs form a tree (sizes, recipes, members) whose leaves are
/// runs of the training loop. Only those have a state: all else is worked out again on resuming.
/// Without a checkpoint, a slot does nothing.
class CheckpointSlot {
 public:
  CheckpointSlot() = default;
  /// That of the whole job. Reads the file, if there is one, and throws DataError unless it is of
  /// this job.
  CheckpointSlot(const Checkpointing& checkpointing, const Identity& identity);

  explicit operator bool() const { return file_ != nullptr; }
  [[nodiscard]] CheckpointSlot part(std::size_t index) const;

  /// Whether the file held anything when it was opened.
  [[nodiscard]] bool resumed() const;
  /// What earlier sittings spent on this job.
  [[nodiscard]] double earlier_seconds() const;
  [[nodiscard]] bool begun_earlier() const { return earlier_seconds() > 0; }

  /// Begins a run, and loads its state if there is one.
  void restore(const Archive::Visit& visit);
  /// Whether it is time for the run to `keep` its state again.
  [[nodiscard]] bool due() const {
    return file_ && std::chrono::steady_clock::now() - kept_ >= spacing_;
  }
  /// Takes a copy of the run's state, and writes the file if its interval has passed.
  void keep(const Archive::Visit& visit);
  /// Writes all that was kept and is not yet in the file. It returns the error, if any, rather than
  /// throw: training is over by then, and its model must not be lost.
  std::optional<std::string> flush() const;

 private:
  std::shared_ptr<CheckpointFile> file_;
  std::string key_;  ///< the indices from the whole job down, as in "/1/3"
  std::chrono::duration<double> spacing_{};
  std::chrono::steady_clock::time_point kept_;
};

}  // namespace vecprop
