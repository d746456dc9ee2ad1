#pragma once

#include <cstddef>
#include <type_traits>

#include "vecprop/functions.hpp"

namespace vecprop {

namespace kernels {
struct Assembly;
[[nodiscard, gnu::pure]] double assembled_input(const Assembly& assembly, std::size_t row,
                                                std::size_t input);
}  // namespace kernels

template <class T>
concept Real = (std::is_same_v<const T, const float> || std::is_same_v<const T, const double>);

template <Real T>
inline constexpr Precision precision_of = sizeof(T) == 4 ? Precision::f32 : Precision::f64;

/// Row-major f32 or f64 values in the caller's memory. Nothing is copied or owned.
template <class Void>
struct BasicMatrixView {
  Void* data = nullptr;
  Precision precision = Precision::f32;
  /// For inputs: a NaN is a missing value, which the model fills. Otherwise it is a fault.
  bool gaps = false;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t stride = 0;  ///< values from one row to the next
  /// The inputs of a Dataset may have no `data`, but be expanded from its columns as they are read.
  /// They are then the rows of this from `first_row` on. Read them with `(row, column)`.
  const kernels::Assembly* assembly = nullptr;
  std::size_t first_row = 0;

  BasicMatrixView() = default;

  /// A `row_stride` of 0 means that the rows follow each other without a gap.
  template <Real T>
  BasicMatrixView(T* values, std::size_t row_count, std::size_t column_count,
                  std::size_t row_stride = 0)
      : data(values),
        precision(precision_of<T>),
        rows(row_count),
        columns(column_count),
        stride(row_stride == 0 ? column_count : row_stride) {}

  [[nodiscard]] double operator()(std::size_t row, std::size_t column) const {
    if (assembly != nullptr) [[unlikely]] {
      return kernels::assembled_input(*assembly, first_row + row, column);
    }
    const std::size_t at = row * stride + column;
    return precision == Precision::f32 ? static_cast<const float*>(data)[at]
                                       : static_cast<const double*>(data)[at];
  }

  /// The view of `count` rows from row `first` on.
  [[nodiscard]] BasicMatrixView slice(std::size_t first, std::size_t count) const {
    using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
    BasicMatrixView part = *this;
    part.data = static_cast<Byte*>(data) + first * stride * (precision == Precision::f32 ? 4 : 8);
    part.rows = count;
    if (assembly != nullptr) part.first_row += first;
    return part;
  }
};

using MatrixView = BasicMatrixView<const void>;
using MutableMatrixView = BasicMatrixView<void>;

/// Raw, unscaled rows to train or evaluate on.
struct RowSource {
  MatrixView inputs;
  /// One column an output; for classification, one column of class numbers from 0.
  MatrixView targets;
  /// Optional: one column. Weight 2 counts a row twice and weight 0 leaves it out.
  MatrixView weights = {};

  [[nodiscard]] std::size_t rows() const { return inputs.rows; }
};

}  // namespace vecprop
