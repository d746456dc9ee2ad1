#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "engine/parallel/workers.hpp"
#include "engine/trainers/full_batch/square_matrix.hpp"
#include "kernels/table.hpp"

namespace vecprop {

/// A + shift × I = U'U, by halves, so that nearly all the work is in the kernels' product.
class Cholesky {
 public:
  /// The arguments must outlive it.
  Cholesky(std::size_t size, const kernels::Kernels<double>& kernels, Workers& workers,
           const Pulse& pulse);

  // Both read the upper half of `matrix`, and fail if, within rounding, the shifted matrix is not
  // positive definite.

  /// Multiplies `vector` by the inverse.
  [[nodiscard]] bool solve(const SquareMatrix& matrix, double shift, std::span<double> vector);
  [[nodiscard]] std::optional<double> trace_of_inverse(const SquareMatrix& matrix, double shift);

 private:
  struct Range {
    std::size_t begin;
    std::size_t end;
  };

  [[nodiscard]] bool factor(const SquareMatrix& matrix, double shift,
                            std::span<const double> vector);
  [[nodiscard]] bool eliminate(SquareMatrix& target, Range lines);
  [[nodiscard]] bool factor_corner(std::size_t first);
  void update(SquareMatrix& target, Range lines, Range finished);
  void update_strip(SquareMatrix& target, Range lines, Range finished);

  const kernels::Kernels<double>& kernels_;
  Workers& workers_;
  const Pulse& pulse_;
  std::size_t size_;
  SquareMatrix upper_;             ///< with a column for the vector, and padded to whole corners
  SquareMatrix inverse_;           ///< of U', once it is needed
  AlignedVector<double> factors_;  ///< -1 over U's diagonal
};

}  // namespace vecprop
