#pragma once

#include <optional>
#include <vector>

#include "engine/data/scaling.hpp"
#include "engine/train/setup/splits.hpp"

namespace vecprop {

/// Whether the options leave the lasso to `auto`, and the table is wide enough for one.
[[nodiscard]] bool may_take_lasso(const TrainOptions& options, const CheckedData& data);

/// The --input-lasso of `auto` for training on these rows, if they gain from one.
[[nodiscard]] std::optional<double> automatic_lasso(const Sample& sample,
                                                    const std::vector<ColumnRange>& inputs,
                                                    std::size_t batch);

}  // namespace vecprop
