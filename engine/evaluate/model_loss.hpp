#pragma once

#include "engine/data/sample.hpp"
#include "kernels/table.hpp"
#include "vecprop/model.hpp"

namespace vecprop {

/// The loss of a model on a sample. That of an ensemble is the loss of its members' mean.
[[nodiscard]] double model_loss(const Model& model, const Sample& sample, Loss loss,
                                const kernels::Table& table, Workers& workers);

}  // namespace vecprop
