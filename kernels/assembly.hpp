#pragma once

#include <cstddef>

#include "kernels/plan.hpp"

// Inputs that are stored one cell for each column of a table, and expanded only as they are read.

namespace vecprop::kernels {

/// In place of a category's number: the cell is not missing, but its inputs are filled all the
/// same.
inline constexpr double unknown_category = -1;

/// One stored cell of each row, and the inputs that it makes. A NaN is a missing cell.
struct Field {
  std::size_t store;
  std::size_t cell;   ///< counted in a row of that store
  std::size_t input;  ///< the first
  /// 0 if the cell is an input's value. Else there are so many inputs, and the cell has the number
  /// of the one that is 1.
  std::size_t categories;
  bool indicator;  ///< one more input follows, which is 1 for a missing cell
};

struct Assembly {
  /// Unscaled; the second may have no cells. Most of a row's bytes should be in the first.
  Columns stores[2];
  const Field* fields;  ///< in the order of their inputs
  std::size_t count;
};

/// One raw input, which is NaN if it is to be filled.
[[nodiscard]] double assembled_input(const Assembly& assembly, std::size_t row, std::size_t input);

/// All inputs of one row, as reading `from` gives them.
void assemble_row(const Columns& from, std::size_t row, float* to);
void assemble_row(const Columns& from, std::size_t row, double* to);

/// Not for the SIMD source, which must share no code.
inline double stored_value(const Columns& from, std::size_t row, std::size_t column) {
  const std::size_t at = row * from.stride + column;
  return from.precision == Precision::f32 ? static_cast<const float*>(from.data)[at]
                                          : static_cast<const double*>(from.data)[at];
}

}  // namespace vecprop::kernels
