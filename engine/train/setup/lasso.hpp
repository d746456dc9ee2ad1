#pragma once

#include <optional>
#include <vector>

#include "engine/data/scaling.hpp"

namespace vecprop {

/// The --input-lasso of `auto` for training on these rows, if they gain from one.
[[nodiscard]] std::optional<double> automatic_lasso(const Sample& sample,
                                                    const std::vector<ColumnRange>& inputs,
                                                    std::size_t batch);

}  // namespace vecprop
