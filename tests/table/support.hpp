#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <string>

#include "vecprop/error.hpp"
#include "vecprop/table.hpp"

namespace vecprop {

inline Table parse(const std::string& text, const ReadOptions& options = {}) {
  return Table::parse(text, "t.csv", options);
}

/// One line for a whole table: names in angle brackets, numbers by value, other cells in square
/// brackets, and a slash after each row.
inline std::string show(const Table& table) {
  std::string shown;
  if (table.has_header()) {
    for (const std::string& name : table.names()) shown += "<" + name + "> ";
  }
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (std::size_t column = 0; column < table.columns(); ++column) {
      const double value = table.numbers()(row, column);
      shown += std::isnan(value) ? "[" + table.text(row, column) + "] " : fmt::format("{} ", value);
    }
    shown += "/ ";
  }
  shown.pop_back();
  return shown;
}

/// The table that a text gives, or else its error.
inline std::string outcome(const std::string& text, const ReadOptions& options = {}) {
  try {
    return show(parse(text, options));
  } catch (const DataError& error) {
    return std::string("error: ") + error.what();
  }
}

inline auto refused(const std::string& place, const std::string& cause) {
  return testing::AllOf(testing::StartsWith("error: t.csv" + place), testing::HasSubstr(cause));
}

inline std::string repeat(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

}  // namespace vecprop
