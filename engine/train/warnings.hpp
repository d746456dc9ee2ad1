#pragma once

#include <string>
#include <vector>

#include "engine/data/sample.hpp"
#include "vecprop/train.hpp"

// Signs that a run, though it does not fail, gives a model that its user cannot have meant.

namespace vecprop {

/// Adds a warning if the output units cannot give some target of the sample.
void warn_of_unreachable_targets(const Model& model, const Sample& sample, Workers& workers,
                                 std::vector<std::string>& warnings);

/// Adds a warning that names an input or target with a value far beyond its robust scale.
void warn_of_wild_values(const Model& model, const TrainOptions& options, const Sample& sample,
                         Workers& workers, std::vector<std::string>& warnings);

/// Adds a warning if the model does hardly better than a constant.
void warn_of_poor_fit(const TrainResult& result, std::vector<std::string>& warnings);

/// Adds a warning if going on from a model raised its training loss.
void warn_of_lost_progress(double first_loss, double last_loss, const TrainOptions& options,
                           std::vector<std::string>& warnings);

}  // namespace vecprop
