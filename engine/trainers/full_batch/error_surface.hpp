#pragma once

#include <memory>
#include <numeric>
#include <vector>

#include "engine/objective/sweep.hpp"
#include "engine/trainers/context.hpp"
#include "engine/trainers/full_batch/square_matrix.hpp"

namespace vecprop {

/// In the order of Network::parameters, and in f64 whatever the network's precision.
using Vector = std::vector<double>;

[[nodiscard]] inline double dot(const Vector& a, const Vector& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

/// to = from + factor × step. `to` may be either of the others.
inline void move_along(const Vector& from, double factor, const Vector& step, Vector& to) {
  to.resize(from.size());
  for (std::size_t i = 0; i < from.size(); ++i) to[i] = from[i] + factor * step[i];
}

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
