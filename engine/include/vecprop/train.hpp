#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "vecprop/execution.hpp"
#include "vecprop/matrix.hpp"
#include "vecprop/metrics.hpp"
#include "vecprop/model.hpp"
#include "vecprop/options.hpp"

namespace vecprop {

/// What to learn from. The rows stay in the caller's memory.
struct TrainData {
  RowSource rows;
  /// Names are optional. Giving `classes` makes the task classification.
  Schema schema = {};
  /// Rows to use in place of the `validation` and `test` fractions of `rows`.
  std::optional<RowSource> validation = {};
  std::optional<RowSource> test = {};
  /// Go on from this model's weights, with its shape, columns, task and scaling.
  std::optional<Model> from = {};
  /// Let `auto` go on at the rate that Adam trained `from` with, and not at a tenth of its usual
  /// one.
  bool same_rate = false;
};

enum class Stop { goal, epochs, time, patience, converged, interrupted };

struct Epoch {
  std::size_t number = 0;  ///< from 1
  /// Over all training rows after the epoch if there is a goal; otherwise as the steps met them.
  double loss = 0;
  std::optional<double> validation_loss;
  double seconds = 0;  ///< since training began
};

struct Progress {
  std::size_t epochs = 0;  ///< the most that the run will take
  double fraction = 0;     ///< of all runs together that is done, by the epoch or time limit
  Epoch last;              ///< the run's last finished epoch; number 0 before the first
  bool epoch_ended = false;
  std::size_t run = 0;  ///< which of the members and restarts this is about, from 0
  std::size_t runs = 1;
};

/// Called after each epoch, and every few milliseconds within a long one. Returning false stops all
/// runs with Stop::interrupted. One run calls it on the caller's thread; several call it from
/// theirs, one at a time.
using Callback = std::function<bool(const Progress&)>;

/// Where a job saves its state, so that the same call can go on from there to the same model. The
/// file stays when the job ends, and the same call then returns its result without training.
struct Checkpointing {
  std::filesystem::path file = {};  ///< empty for none
  /// Seconds between saves. There is one more when the callback stops the job, or when it ends.
  double interval = 60;
};

/// How the training of one network went.
struct Run {
  Stop stop = Stop::epochs;
  std::size_t epochs = 0;      ///< finished
  std::size_t best_epoch = 0;  ///< the one that the weights come from
  double loss = 0;             ///< of those weights, on the training rows
  double seconds = 0;          ///< of training alone
  std::vector<Epoch> history = {};
  /// Only of `br`: how many of the parameters the rows determine.
  std::optional<double> effective_parameters = {};
};

/// Of an ensemble, the epochs and history are the first member's; `loss` and `seconds` are those of
/// the whole, and `stop` is Stop::goal only if every member met it.
struct TrainResult : Run {
  Model model;
  TrainOptions options;  ///< as given, with all that was chosen filled in
  Backend backend = Backend::scalar;
  bool resumed = false;           ///< from a checkpoint
  std::size_t recipes = 1;        ///< sets of options that `auto` tried; `options` is the best
  std::vector<Run> members = {};  ///< of an ensemble; over 32,768 rows, `loss` is an estimate
  Metrics train = {};
  /// Each row is scored by the members that never trained on it.
  std::optional<Metrics> validation = {};
  std::optional<Metrics> test = {};
  std::optional<double> validation_loss = {};
  std::optional<double> test_loss = {};
  std::optional<std::string> checkpoint_error = {};  ///< if the last save, after training, failed
  std::vector<std::string> warnings = {};  ///< reasons to doubt the model, for the user to read
  /// For each network of the model, the part of the validation rows that it never trained on.
  std::vector<std::size_t> parts = {};
};

/// Trains a model. A stop at the goal returns the weights that met it; any other stop returns
/// those with the lowest validation loss or, without validation rows, the last.
[[nodiscard]] TrainResult train(const TrainData& data, const TrainOptions& options = {},
                                Execution execution = {}, const Callback& callback = {},
                                const Checkpointing& checkpointing = {});

}  // namespace vecprop
