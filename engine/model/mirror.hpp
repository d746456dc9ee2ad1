#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/plan.hpp"
#include "vecprop/model.hpp"

// The kernels find derivatives with one backward pass for each output. Going backward through a
// network's mirror image is going forward through the network, which takes one pass for each input.

namespace vecprop {

/// Whether a model's derivatives are found in its mirror image.
[[nodiscard]] bool derives_in_mirror(const Model& model);

/// The layers from the last to the first, each with its inputs and units exchanged. They use the
/// same parameters and workspace. `spare` is a place there with room for the network's inputs.
[[nodiscard]] std::vector<kernels::LayerPlan> mirrored(std::span<const kernels::LayerPlan> layers,
                                                       std::size_t spare = 0);

}  // namespace vecprop
