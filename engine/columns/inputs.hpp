#pragma once

#include <vector>

#include "engine/columns/encoding.hpp"
#include "engine/columns/kept_rows.hpp"

namespace vecprop {

/// The inputs that `columns` make, which stand at `positions` in the table. Numbers stay where they
/// lie if all rows are kept, and a category or date takes one more cell a row. Adds to `counts`.
[[nodiscard]] MatrixView inputs_of(const Table& table, KeptRows& rows, const Columns& positions,
                                   const std::vector<InputColumn>& columns,
                                   std::vector<CellCounts>& counts);

}  // namespace vecprop
