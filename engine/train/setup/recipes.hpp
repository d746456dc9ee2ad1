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

/// From the validation losses of all others. The last of several recipes is the one before it at
/// five times the length, and it seldom wins if that one is far behind.
[[nodiscard]] bool is_last_recipe_futile(const std::vector<double>& losses);

/// The most rows in a step of `auto`, for so many training rows.
[[nodiscard]] std::size_t automatic_batch(std::size_t rows);

/// Fills in Adam's settings and limits. The batch is filled in already.
void fill_automatic_adam(TrainOptions& options, const Model& start, std::size_t rows,
                         bool validated, bool warm_start);

}  // namespace vecprop
