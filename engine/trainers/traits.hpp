#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "vecprop/options.hpp"

// What each trainer takes, and what it chooses where the options are silent. docs/trainers.md
// lists the same.

namespace vecprop {

class Method;
struct MethodContext;

/// Past this damping, `lm` and `br` have converged.
inline constexpr double most_damping = 1e10;

struct TrainerTraits {
  Trainer trainer;
  /// Of the options that not every trainer takes, by name.
  std::vector<std::string_view> takes;
  std::vector<Loss> refused_losses = {};
  /// Null unless every step takes all rows.
  std::unique_ptr<Method> (*method)(const MethodContext&) = nullptr;
  /// The bytes of one run. Null unless that is far more than a few copies of the network.
  double (*bytes)(const Shape&) = nullptr;

  std::vector<std::size_t> hidden = {16};
  Activation activation = Activation::tanh;
  Precision precision = Precision::f32;
  double rate = 0.01;
  double momentum = 0;
  double damping = 0;
  /// 0 for a trainer that needs no validation rows.
  std::size_t patience = 50;

  /// A full-batch run has converged when, for so many epochs, its loss stays within this share.
  struct {
    std::size_t epochs = 50;
    double change = 1e-9;
  } stall = {};
};

/// For any trainer but `automatic`.
[[nodiscard]] const TrainerTraits& traits_of(Trainer trainer);

/// Whether the trainer takes every option that is set, and the loss.
[[nodiscard]] bool takes_options(Trainer trainer, const TrainOptions& options);

/// The trainer that is named or, for `automatic`, the first of adam, online and lm that takes the
/// options. Throws UsageError, naming trainers that would do, for an option that it would ignore.
[[nodiscard]] Trainer trainer_for(const TrainOptions& options);

/// Fills in the hidden layers, their activation and the precision that suit `trainer`.
void fill_network_for(Trainer trainer, TrainOptions& options);

/// How many runs on a network of this shape fit side by side within the trainer's limit of memory.
[[nodiscard]] std::size_t runs_in_memory(Trainer trainer, const Shape& shape);

/// Throws UsageError for a network, or an ensemble of them, that is too large to train.
void check_memory(Trainer trainer, const Shape& shape, std::size_t members);

/// Fills in the settings of `options.trainer`, all but the batch, and its limits.
void fill_settings(TrainOptions& options, bool validated);

}  // namespace vecprop
