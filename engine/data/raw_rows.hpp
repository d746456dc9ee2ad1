#pragma once

#include <vector>

#include "kernels/assembly.hpp"
#include "vecprop/matrix.hpp"

namespace vecprop {

/// A view as the kernels read it, without scaling.
[[nodiscard]] inline kernels::Columns unscaled(const MatrixView& view) {
  return {view.data, view.precision, view.columns,  view.stride,   nullptr,
          nullptr,   nullptr,        view.assembly, view.first_row};
}

/// The rows of any view as arrays. T is the view's own number type.
template <class T>
class RawRows {
 public:
  explicit RawRows(const MatrixView& view)
      : columns_(unscaled(view)), room_(view.assembly != nullptr ? view.columns : 0) {}

  /// Valid until the next call.
  [[nodiscard]] const T* operator[](std::size_t row) {
    if (room_.empty()) return static_cast<const T*>(columns_.data) + row * columns_.stride;
    kernels::assemble_row(columns_, row, room_.data());
    return room_.data();
  }

 private:
  kernels::Columns columns_;
  std::vector<T> room_;
};

}  // namespace vecprop
