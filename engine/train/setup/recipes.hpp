#pragma once

#include <vector>

#include "engine/train/setup/splits.hpp"

// What the `auto` trainer chooses, from the size and kind of the data. docs/training.md lists these
// rules.

namespace vecprop {

/// The options to train with: usually one set, or several, of which the validation loss picks one.
/// For `auto`, the networks and their validation are filled in.
[[nodiscard]] std::vector<TrainOptions> recipes_for(const TrainOptions& options,
                                                    const CheckedData& data, Workers& workers);

/// Whether the results of all others show that the last of several recipes would hardly win.
[[nodiscard]] bool is_last_recipe_futile(const std::vector<TrainResult>& results);

/// The most rows in a step of `auto`, for so many training rows.
[[nodiscard]] std::size_t automatic_batch(std::size_t rows);

/// `rate` is the one for new weights.
void fill_automatic_rate(TrainOptions& options, double rate, bool warm_start);

/// Fills in Adam's settings and limits. The batch is filled in already.
void fill_automatic_adam(TrainOptions& options, const Model& start, std::size_t rows,
                         bool validated, bool warm_start);

}  // namespace vecprop
