#pragma once

#include "kernels/table.hpp"
#include "vecprop/compare.hpp"

namespace vecprop {

/// The scalar reference against any table of kernels. Leaves Comparison::backend alone.
[[nodiscard]] Comparison compare(const Model& model, const RowSource& rows, Loss loss,
                                 const kernels::Table& table, std::size_t threads);

}  // namespace vecprop
