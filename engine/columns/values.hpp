#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "vecprop/table.hpp"

// Which values a column holds.

namespace vecprop {

/// The different numbers of a column without words, each with the first row that has it. Gives up
/// at one more than `most`.
[[nodiscard]] std::map<double, std::size_t> distinct_numbers(const Table& table, std::size_t column,
                                                             std::size_t most);

/// The different values of a column that are not missing, each spelt as it first appears. Numbers
/// alone are told apart and sorted by value. Gives up at one more than `most`.
[[nodiscard]] std::vector<std::string> distinct_values(const Table& table, std::size_t column,
                                                       std::size_t most);

/// The rows of the first words in a column, which speak for the rest.
[[nodiscard]] std::vector<std::size_t> first_word_rows(const Table& table, std::size_t column);

}  // namespace vecprop
