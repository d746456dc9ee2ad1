#pragma once

#include "engine/trainers/full_batch/cholesky.hpp"
#include "engine/trainers/full_batch/method.hpp"

namespace vecprop {

/// Marquardt's (1963) search for a step, which `lm` and `br` share: solve (J'J + μI) step =
/// -gradient, and raise the damping μ until the step goes down.
class Marquardt {
 public:
  explicit Marquardt(const MethodContext& context);

  /// Finds a point below `from` on the surface plus ½ × `penalty` × Σ weight², and leaves it in
  /// `next` with its gradient. Returns the damping for the next step, or nothing past the cap.
  [[nodiscard]] std::optional<double> descend(const Point& from, double penalty, double damping,
                                              Point& next);

  /// How many parameters the rows, rather than the penalty, determine at these weights.
  [[nodiscard]] double effective_parameters(const Vector& weights, double penalty);

 private:
  [[nodiscard]] const SquareMatrix& curvature_at(const Vector& weights);

  ErrorSurface& surface_;
  const Pulse& pulse_;
  double decay_;
  SquareMatrix curvature_;  ///< made in the first step, which the pulse can end
  Vector curved_;           ///< the weights that the curvature is of
  Cholesky cholesky_;
  Vector ascent_;
};

}  // namespace vecprop
