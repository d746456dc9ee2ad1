#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vecprop/table.hpp"

namespace vecprop {

/// Column numbers, from 0.
using Columns = std::vector<std::size_t>;

/// Each column's name, or "column 3" for one that has none.
[[nodiscard]] std::vector<std::string> column_names(const Table& table);

/// The columns that lists such as "age,3,5-9" pick from `names`, each once, in the order given.
/// `option` names the lists in a UsageError.
[[nodiscard]] Columns select_columns(const std::vector<std::string>& names,
                                     std::span<const std::string> lists, std::string_view option);

/// The list of numbers and ranges that picks `columns`.
[[nodiscard]] std::string spell_columns(const Columns& columns);

[[nodiscard]] Columns consecutive(std::size_t first, std::size_t count);
[[nodiscard]] Columns without(Columns columns, Columns removed);
[[nodiscard]] std::vector<std::string> names_at(const std::vector<std::string>& names,
                                                const Columns& columns);

/// The whole of `text` as a number from 1.
[[nodiscard]] std::optional<std::size_t> counting_number(std::string_view text);

}  // namespace vecprop
