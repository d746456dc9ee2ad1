#pragma once

#include <cstddef>

#include "engine/train/setup/splits.hpp"
#include "vecprop/search.hpp"

// What vecprop chooses where the options are silent. docs/training.md lists these rules.

namespace vecprop {

/// The number of networks to train.
[[nodiscard]] std::size_t members_of(const TrainOptions& options, const CheckedData& data);

/// Fills in the share of rows to validate on, and whether they rotate.
void choose_validation(TrainOptions& options, const CheckedData& data);

[[nodiscard]] std::vector<Hidden> sizes_to_search(const TrainOptions& options);

/// Fills in the network's options, and returns its shape.
[[nodiscard]] Shape choose_shape(TrainOptions& options, const Schema& schema);

/// Fills in the loss, the trainer and its settings, and the limits.
void choose_training(TrainOptions& options, const Model& start, std::size_t rows, bool validated,
                     bool warm_start);

}  // namespace vecprop
