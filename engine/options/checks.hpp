#pragma once

#include <cstddef>
#include <string_view>

#include "vecprop/options.hpp"

namespace vecprop {

/// Throws UsageError unless an option has no value, one, or one for each layer.
void check_one_a_layer(std::string_view name, std::size_t values, std::size_t layers,
                       std::string_view kind);

/// Throws UsageError for options that a model to go on from has settled already.
void check_options_for_warm_start(const TrainOptions& options);

}  // namespace vecprop
