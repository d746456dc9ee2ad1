#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/columns/selection.hpp"
#include "vecprop/columns.hpp"

// What the cells of a training file show its columns to be.

namespace vecprop {

struct Survey {
  Columns positions;  ///< of the inputs that are learned from
  std::vector<InputColumn> columns;
  std::vector<std::string> left_out;
  std::vector<std::string> reasons;  ///< one for each of those
  std::vector<std::string> warnings;
};

/// Nothing is left out if the options name the inputs.
[[nodiscard]] Survey survey_inputs(const Table& table, const Columns& inputs,
                                   const Columns& targets, const ColumnOptions& options);

/// Whether a column's words are labels, and not slips among its numbers.
[[nodiscard]] bool holds_text(const Table& table, std::size_t column);

/// The order that the dates of a column show, or else `usual`; empty if they need none. Throws
/// UsageError if they need one and there is neither.
[[nodiscard]] std::optional<DateOrder> date_order(const Table& table, std::size_t column,
                                                  std::optional<DateOrder> usual);

}  // namespace vecprop
