#pragma once

#include <memory>

#include "engine/objective/sweep.hpp"
#include "engine/trainers/context.hpp"
#include "engine/trainers/full_batch/square_matrix.hpp"
#include "engine/trainers/full_batch/vectors.hpp"

namespace vecprop {

struct Point {
  Vector weights;
  /// The loss as a sum over rows whose weights average 1, with squared errors halved.
  double error = 0;
  double value = 0;      ///< the error and the penalties of --weight-decay and --l2
  Vector gradient = {};  ///< of the value
};

/// The error over all training rows, as a function of the weights. It is all that a full-batch
/// trainer knows of the rows.
class ErrorSurface {
 public:
  virtual ~ErrorSurface() = default;

  /// Fills in the rest of a point from its weights.
  virtual void differentiate(Point& point) = 0;
  /// The upper half of J'J, which stands for the second derivatives of the error.
  virtual void curvature(const Vector& weights, SquareMatrix& matrix) = 0;
};

/// The value is the error and ½ × `decay` × Σ weight², with the penalty of --l2. The arguments
/// must outlive the surface.
template <Real T>
[[nodiscard]] std::unique_ptr<ErrorSurface> make_surface(const TrainerContext<T>& context,
                                                         Sweep<T>& sweep, double decay);

}  // namespace vecprop
