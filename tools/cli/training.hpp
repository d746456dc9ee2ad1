#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "engine/parallel/ranks.hpp"
#include "tools/cli/arguments.hpp"
#include "tools/cli/terminal.hpp"
#include "vecprop/files.hpp"

namespace vecprop::cli {

/// What `train` and `search` share: their files, the progress bar, and the account of the model.
class Training {
 public:
  /// Refuses all that it can without the data, and then reads that and says what it found.
  explicit Training(const Arguments& arguments);

  /// Returns `job(data, callback)`, which Ctrl-C on any rank ends early.
  template <class Job>
  [[nodiscard]] auto run(const Job& job) const {
    ProgressBar bar(!arguments_.quiet);
    bar.show("preparing");
    return job(data_, [&](const Progress& progress) {
      const bool stop = ranks().any(interruption_->requested());
      // Many rows take a while to score.
      stop ? bar.show("stopping, and scoring the best weights") : bar.show(progress);
      return !stop;
    });
  }

  /// Comes before printing, which a closed pipe would end.
  void save(const Model& model);
  /// Comes after `save`, for a TrainResult or a SearchResult. `describe` tells of a failure.
  template <class Result>
  void report(const Result& result);
  /// Unless the arguments ask for JSON or quiet.
  void say(const std::string& text) const;
  /// Ends with the error of a checkpoint or a report that could not be saved.
  void describe(const TrainResult& result, const SearchResult* search = nullptr) const;

 private:
  void read();
  /// Reads one file, and adds its rows to `sets_`.
  [[nodiscard]] Table add_set(const std::string& path);
  [[nodiscard]] bool talking() const { return !arguments_.json && !arguments_.quiet; }
  [[nodiscard]] bool saving() const { return !arguments_.output.empty(); }

  const Arguments& arguments_;
  OutputFile output_;
  std::unique_ptr<OutputFile> report_;
  std::FILE* stream_;
  std::vector<Dataset> sets_;  ///< the training file's comes first; `data_` views their rows
  TrainData data_;
  std::string name_;                ///< of the training file
  std::vector<std::string> notes_;  ///< about each file, for the report
  std::optional<std::string> report_error_;
  std::optional<Interruption> interruption_;
};

}  // namespace vecprop::cli
