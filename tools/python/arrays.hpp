#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "vecprop/matrix.hpp"

// The only code that calls NumPy. Its own C API makes an array several times as fast as the general
// protocols do, which is most of the time of a one-row call.

namespace vecprop::python {

namespace nb = nanobind;

void import_numpy();

[[nodiscard]] bool is_matrix_of_floats(nb::handle object);

/// An array of one or two dimensions, as a matrix. Rows of f32 or f64 are viewed where they lie, at
/// any distance from each other; all else is copied.
struct Array {
  explicit Array(nb::handle given);

  nb::object owner;
  MatrixView view;
};

/// A new array in C order, not yet written.
struct NewArray {
  NewArray(std::initializer_list<std::size_t> shape, Precision precision);
  /// A vector of std::int64_t.
  explicit NewArray(std::size_t length);

  nb::object owner;
  /// One row for each index of the first dimension. Of whole numbers, only `data` counts.
  MutableMatrixView view;
};

/// For a vector of any type: the first row of each different value, and each row's position among
/// those. It takes one pass, where NumPy would sort. Objects compare as in a dict, and all else by
/// its bytes.
[[nodiscard]] nb::tuple find_distinct(nb::handle vector);

}  // namespace vecprop::python
