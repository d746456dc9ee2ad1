#pragma once

#include "engine/data/sample.hpp"
#include "kernels/table.hpp"
#include "vecprop/metrics.hpp"

namespace vecprop {

[[nodiscard]] Metrics evaluate(const Model& model, const Sample& sample,
                               const kernels::Table& table, Workers& workers);

}  // namespace vecprop
