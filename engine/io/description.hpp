#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "engine/io/json_values.hpp"
#include "vecprop/model.hpp"

// What the model file and the weights JSON share: all of a model but its networks, as JSON.

namespace vecprop {

inline constexpr std::array<std::string_view, 10> description_keys = {
    "columns", "left_out", "missing",       "inputs",         "outputs",
    "classes", "named",    "input_scaling", "output_scaling", "settings"};

/// An object with those of `description_keys` that the model needs.
[[nodiscard]] Json description_of(const Model& model);
[[nodiscard]] Model described_model(std::vector<Network> networks, const Json& description);

}  // namespace vecprop
