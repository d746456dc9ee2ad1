#pragma once

#include <cstddef>

#include "vecprop/model.hpp"
#include "vecprop/options.hpp"

// What vecprop chooses where the options are silent. docs/training.md lists these rules.

namespace vecprop {

/// The share of `rows` to validate on.
[[nodiscard]] double default_validation(const TrainOptions& options, Task task, std::size_t rows);

/// Fills in the network's options, and returns its shape.
[[nodiscard]] Shape choose_shape(TrainOptions& options, const Schema& schema);

/// Fills in the loss, the trainer and its settings, and the limits.
void choose_training(TrainOptions& options, const Model& start, std::size_t rows, bool validated,
                     bool going_on);

}  // namespace vecprop
