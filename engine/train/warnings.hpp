#pragma once

#include <string>
#include <vector>

#include "engine/train/setup/start.hpp"
#include "vecprop/train.hpp"

// Signs that a run, though it does not fail, gives a model that its user cannot have meant.

namespace vecprop {

/// Adds a warning if the output units cannot give some target.
void warn_of_unreachable_targets(const Model& model, const Ranges& ranges,
                                 std::vector<std::string>& warnings);

/// Adds a warning that names an input or target with a value far beyond its robust scale.
void warn_of_wild_values(const Model& model, const Ranges& ranges,
                         std::vector<std::string>& warnings);

/// Adds a warning if the model does hardly better than a constant.
void warn_of_poor_fit(const TrainResult& result, std::vector<std::string>& warnings);

/// Adds the warning that --time left out some of the `wanted` networks or sizes.
void warn_of_short_time(std::size_t left_out, std::size_t wanted, std::string_view kind,
                        std::vector<std::string>& warnings);

/// Adds a warning if going on from a model raised its training loss.
void warn_of_lost_progress(double first_loss, double last_loss, const TrainOptions& options,
                           std::vector<std::string>& warnings);

}  // namespace vecprop
