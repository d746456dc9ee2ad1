#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vecprop/functions.hpp"
#include "vecprop/network.hpp"

namespace vecprop {

enum class Trainer { automatic, online, sgd, adam, gd, gdm, gda, gdx, rprop, scg, lbfgs, lm, br };
enum class Schedule { constant, cosine, one_cycle };
enum class Scale { standard, robust, minmax, none };

/// How much each class counts in the loss. A class that is not listed weighs 1; an empty list
/// balances the classes, so that each has the same total weight.
struct ClassWeights {
  std::map<std::string, double> by_label = {};
};

/// What to train and how. Whatever is left empty is chosen from the data and the trainer;
/// `train_options()` describes each field.
struct TrainOptions {
  std::optional<std::vector<std::size_t>> hidden = {};
  std::vector<Activation> activation = {};
  std::optional<Activation> output_activation = {};
  std::optional<Init> init = {};
  std::optional<Scale> scale = {};
  std::optional<Precision> precision = {};
  std::optional<std::size_t> ensemble = {};
  std::optional<std::size_t> restarts = {};
  std::optional<Loss> loss = {};
  std::optional<ClassWeights> class_weights = {};

  Trainer trainer = Trainer::automatic;
  std::vector<double> rate = {};
  std::vector<double> bias_rate = {};
  std::optional<double> momentum = {};
  std::optional<double> beta2 = {};
  std::optional<std::size_t> batch = {};
  std::optional<double> weight_decay = {};
  std::optional<double> l2 = {};
  std::optional<double> input_rate = {};
  std::optional<double> input_lasso = {};
  std::optional<std::size_t> averaging = {};
  std::optional<double> damping = {};
  std::optional<Schedule> schedule = {};
  bool no_shuffle = false;
  bool eager_updates = false;

  std::optional<std::size_t> epochs = {};
  std::optional<double> goal = {};
  std::optional<double> time = {};
  std::optional<std::size_t> patience = {};
  std::optional<double> tolerance = {};
  std::optional<double> validation = {};
  bool rotate_validation = false;
  bool keep_last = false;
  std::optional<double> test = {};
  std::uint64_t seed = 0;
};

/// One field of TrainOptions as text. Front ends, docs and a model's settings follow this list.
struct OptionInfo {
  std::string_view name;   ///< as on the command line, without the dashes
  std::string_view group;  ///< the heading that it stands under in help
  std::string value;       ///< what the value looks like; empty for a flag
  std::string_view help;
  /// Throws UsageError for text that is no legal value. A flag takes "true" or "false".
  std::function<void(TrainOptions&, std::string_view)> set;
  /// Empty if the option is not set.
  std::function<std::optional<std::string>(const TrainOptions&)> get;
};

[[nodiscard]] std::span<const OptionInfo> train_options();

/// The options that are set, as text.
[[nodiscard]] std::map<std::string, std::string> settings_of(const TrainOptions& options);

/// Sets the option called `name` from its text.
void set_option(TrainOptions& options, std::string_view name, std::string_view value);

/// Throws UsageError for options that are wrong on any data, or that the trainer would ignore.
void check_options(const TrainOptions& options);

}  // namespace vecprop
