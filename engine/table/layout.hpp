#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "engine/table/text.hpp"
#include "vecprop/table.hpp"

namespace vecprop::table {

/// What the top of a file says about the rest.
struct Layout {
  char separator = ',';
  char decimal = '.';
  bool has_header = false;
  std::vector<std::string> names;  ///< one a column
  const char* first = nullptr;     ///< the header, or else the first row
  const char* body = nullptr;      ///< where the rows start
  /// The cells of `first`. Those past `names` are empty: trailing separators, unless a row further
  /// down has a value there.
  std::size_t width = 0;

  [[nodiscard]] std::size_t columns() const { return names.size(); }
};

[[nodiscard]] Layout find_layout(const Text& text, const ReadOptions& options);

}  // namespace vecprop::table
