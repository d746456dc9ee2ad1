#pragma once

#include <Eigen/Core>

namespace vecprop::bench {

/// A dense matrix whose storage order is chosen at run time.
struct View {
  float* data;
  Eigen::Index rows;
  Eigen::Index columns;
  bool row_major;

  [[nodiscard]] Eigen::Index size() const { return rows * columns; }
  [[nodiscard]] View transposed() const { return {data, columns, rows, !row_major}; }
  /// A single row or column reads the same in both orders, and is fastest along its length.
  [[nodiscard]] bool along_rows() const { return columns > 1 && (row_major || rows == 1); }

  template <int Order>
  [[nodiscard]] auto as() const {
    using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Order>;
    return Eigen::Map<Matrix>(data, rows, columns);
  }

  /// Calls `use` with the Eigen matrix of the right order.
  template <class Use>
  void visit(const Use& use) const {
    if (along_rows()) {
      use(as<Eigen::RowMajor>());
    } else {
      use(as<Eigen::ColMajor>());
    }
  }
};

}  // namespace vecprop::bench
