#include "engine/train/checkpoint/checkpoint.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <mutex>
#include <utility>

#include "engine/io/checkpoint_file.hpp"
#include "engine/parallel/ranks.hpp"
#include "engine/train/checkpoint/identity.hpp"
#include "vecprop/error.hpp"
#include "vecprop/files.hpp"

namespace vecprop {
namespace {

using Clock = std::chrono::steady_clock;

/// Runs hand in their states this many times an interval, so that the one that writes the
/// file finds fresh ones and need not wait for the others.
constexpr double copies_an_interval = 4;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

struct JobState {
  std::string state;   ///< of a run
  double seconds = 0;  ///< of all sittings, up to the last state of a run within it
  double earlier_seconds = 0;
  std::optional<Clock::time_point> began;  ///< in this sitting

  void visit(Archive& archive) {
    double reserved = 0;  // a field of the format that has no use
    archive(state, seconds, reserved);
    archive.require(std::isfinite(seconds) && seconds >= 0);
    if (archive.loading()) earlier_seconds = seconds;
  }
};

}  // namespace

/// The last state of every run that has begun, and the file that holds them.
class CheckpointFile {
 public:
  CheckpointFile(const Checkpointing& checkpointing, const Identity& identity)
      : settings_(checkpointing) {
    if (!(settings_.interval >= 0)) {
      throw UsageError(
          fmt::format("the interval between checkpoints must be 0 seconds or more, not {}",
                      settings_.interval));
    }
    if (ranks().own() == 0 && OutputFile(settings_.file).is_stream()) {
      throw UsageError(fmt::format("the checkpoint {} must be a regular file", name()));
    }
    resumed_ = load_checkpoint(settings_.file, [&](Archive& archive) { visit(archive); });

    if (!resumed_) identity_ = identity;
    if (const std::string found = differences(identity_, identity); !found.empty()) {
      throw DataError(
          fmt::format("the checkpoint {} is of another run:\n  {}\nRepeat that run's command to "
                      "resume it. To start anew, remove the file or give another name.",
                      name(), found));
    }
  }

  [[nodiscard]] bool resumed() const { return resumed_; }

  [[nodiscard]] double earlier_seconds(const std::string& key) {
    const std::lock_guard lock(mutex_);
    return jobs_[key].earlier_seconds;
  }

  void restore(const std::string& key, const Archive::Visit& visit) {
    const std::lock_guard lock(mutex_);
    up_from(key, [](JobState& job) { job.began = job.began.value_or(Clock::now()); });
    const std::string& state = jobs_[key].state;
    if (state.empty()) return;
    Archive::load(state,
                  fmt::format("the state in the checkpoint {} does not fit this run; resume with "
                              "the vecprop that wrote it, or remove it to start anew",
                              name()),
                  visit);
  }

  void keep(const std::string& key, std::string state) {
    {
      const std::lock_guard lock(mutex_);
      jobs_[key].state = std::move(state);
      up_from(key, [](JobState& job) {
        job.seconds = job.earlier_seconds + seconds_since(job.began.value());
      });
      ++changes_;
      if (seconds_since(written_) < settings_.interval) return;
      written_ = Clock::now();
    }
    flush();
  }

  /// Runs may hand in states while another waits for the disk, and one write then serves them
  /// all.
  void flush() {
    const std::lock_guard writing(file_mutex_);
    std::unique_lock lock(mutex_);
    const std::size_t changes = changes_;
    if (changes == changes_written_) return;
    const std::string bytes = encode_checkpoint([&](Archive& archive) { visit(archive); });
    lock.unlock();
    OutputFile file(settings_.file);
    file.write(bytes);
    file.commit();
    lock.lock();
    changes_written_ = changes;
    written_ = Clock::now();
  }

 private:
  void visit(Archive& archive) { archive(identity_.settings, identity_.data, jobs_); }

  /// Calls `change` for a job and for each that it is a part of.
  template <class Change>
  void up_from(std::string key, const Change& change) {
    for (change(jobs_[key]); !key.empty(); change(jobs_[key])) key.resize(key.rfind('/'));
  }

  [[nodiscard]] std::string name() const { return settings_.file.string(); }

  Checkpointing settings_;
  Identity identity_;
  bool resumed_ = false;

  std::mutex file_mutex_;
  std::mutex mutex_;  ///< of all below
  std::map<std::string, JobState> jobs_;
  std::size_t changes_ = 0;
  std::size_t changes_written_ = 0;
  Clock::time_point written_ = Clock::now();
};

CheckpointSlot::CheckpointSlot(const Checkpointing& checkpointing, const Identity& identity)
    : file_(std::make_shared<CheckpointFile>(checkpointing, identity)),
      spacing_(checkpointing.interval / copies_an_interval) {}

CheckpointSlot CheckpointSlot::part(std::size_t index) const {
  CheckpointSlot part = *this;
  if (file_) part.key_ += fmt::format("/{}", index);
  return part;
}

bool CheckpointSlot::resumed() const { return file_ && file_->resumed(); }

double CheckpointSlot::earlier_seconds() const { return file_ ? file_->earlier_seconds(key_) : 0; }

void CheckpointSlot::restore(const Archive::Visit& visit) {
  if (!file_) return;
  file_->restore(key_, visit);
  kept_ = Clock::now();
}

void CheckpointSlot::keep(const Archive::Visit& visit) {
  if (!file_) return;
  std::string state;
  Archive::save(state, visit);
  file_->keep(key_, std::move(state));
  kept_ = Clock::now();
}

std::optional<std::string> CheckpointSlot::flush() const {
  try {
    if (file_) file_->flush();
    return std::nullopt;
  } catch (const DataError& error) {
    return error.what();
  }
}

}  // namespace vecprop
