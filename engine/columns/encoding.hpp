#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/columns/roles.hpp"

namespace vecprop {

/// What became of the cells of one input column.
struct CellCounts {
  std::size_t missing = 0;
  std::size_t unknown = 0;  ///< categories that the model does not have
  std::string first_unknown = {};
  std::size_t first_unknown_row = 0;  ///< in the piece that has it
};

/// The rows of a table as a network takes them.
struct Encoded {
  RowSource rows;
  std::vector<std::shared_ptr<void>> memory = {};  ///< all that they need beside the table
};

/// `columns` are those of `roles.inputs`, and `counts` has an entry for each, to which this adds.
/// Rows that lack a target are left out.
[[nodiscard]] Encoded encode(const Table& table, const Roles& roles,
                             const std::vector<InputColumn>& columns,
                             const std::vector<std::string>& classes,
                             std::vector<CellCounts>& counts);

}  // namespace vecprop
