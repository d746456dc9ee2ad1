#pragma once

#include <optional>

#include "engine/data/sample.hpp"
#include "kernels/table.hpp"
#include "vecprop/metrics.hpp"
#include "vecprop/model.hpp"

namespace vecprop {

/// The loss of a model on a sample. That of an ensemble is the loss of its members' mean.
[[nodiscard]] double model_loss(const Model& model, const Sample& sample, Loss loss,
                                const kernels::Table& table, Workers& workers);

/// The same without a pass over the rows, for those losses that follow from the model's metrics.
[[nodiscard]] std::optional<double> loss_from_metrics(const Model& model, const Metrics& metrics,
                                                      Loss loss);

}  // namespace vecprop
