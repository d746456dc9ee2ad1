#pragma once

#include "engine/train/runs/resources.hpp"
#include "engine/train/setup/splits.hpp"

namespace vecprop {

/// All of `train` that follows the checks of its arguments. It leaves TrainResult::backend unset.
[[nodiscard]] TrainResult fit(const CheckedData& data, const TrainOptions& options,
                              const Resources& resources);

}  // namespace vecprop
