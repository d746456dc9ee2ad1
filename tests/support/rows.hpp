#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "vecprop/matrix.hpp"
#include "vecprop/model.hpp"

namespace vecprop::testing {

/// Row-major values that own their memory.
struct Matrix {
  std::size_t columns = 1;
  std::vector<double> values = {};

  [[nodiscard]] std::size_t rows() const { return values.size() / columns; }
  [[nodiscard]] MatrixView view() const { return {values.data(), rows(), columns}; }
  [[nodiscard]] std::vector<double> row(std::size_t number) const;
  double& operator()(std::size_t row, std::size_t column) { return values[row * columns + column]; }
  double operator()(std::size_t row, std::size_t column) const {
    return values[row * columns + column];
  }
};

struct Rows {
  Matrix inputs;
  Matrix targets;
  Matrix weights = {};

  [[nodiscard]] std::size_t count() const { return inputs.rows(); }
  [[nodiscard]] RowSource source() const;
  /// The rows with these numbers, without their weights.
  [[nodiscard]] Rows pick(const std::vector<std::size_t>& numbers) const;
};

/// Uniform in [-1, 1).
[[nodiscard]] Matrix random_matrix(std::size_t rows, std::size_t columns, std::uint64_t seed);

/// Targets in (0, 1) that a small network can learn.
[[nodiscard]] Rows smooth_rows(std::size_t count, std::size_t inputs, std::size_t outputs,
                               std::uint64_t seed = 1);

/// Two inputs; `sizes[k]` rows of class k lie close around a point of their own. Sorted by class.
[[nodiscard]] Rows clustered_rows(const std::vector<std::size_t>& sizes);

/// Gives the rows the weights 0, 1, 2, 0, 1, ... and returns the unweighted rows that mean the
/// same.
Rows weigh(Rows& rows);

/// No weight or bias is zero, and there is no scaling.
[[nodiscard]] Model random_model(const Shape& shape, Precision precision, std::uint64_t seed = 1);

/// One layer whose sums are its inputs.
[[nodiscard]] Model identity_model(std::size_t width, Activation activation,
                                   Precision precision = Precision::f32);

/// The same network with the classes "0", "1", ...
[[nodiscard]] Model as_classifier(const Model& model);

[[nodiscard]] std::vector<double> parameters_of(const Model& model);

}  // namespace vecprop::testing
