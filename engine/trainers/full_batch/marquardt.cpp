#include "engine/trainers/full_batch/marquardt.hpp"

#include <algorithm>

#include "engine/trainers/traits.hpp"

namespace vecprop {
namespace {

constexpr double damping_step = 10;
/// A damping of 0 could never rise again.
constexpr double least_damping = 1e-20;

}  // namespace

Marquardt::Marquardt(const MethodContext& context)
    : surface_(context.surface),
      pulse_(context.pulse),
      decay_(context.decay),
      cholesky_(context.shape.parameter_count(), context.kernels, context.workers, context.pulse) {}

const SquareMatrix& Marquardt::curvature_at(const Vector& weights) {
  if (curvature_.size() == 0) curvature_ = SquareMatrix(weights.size(), pulse_);
  if (curved_ != weights) {
    curved_.clear();
    surface_.curvature(weights, curvature_);
    curved_ = weights;
  }
  return curvature_;
}

std::optional<double> Marquardt::descend(const Point& from, double penalty, double damping,
                                         Point& next) {
  const auto height = [&](const Point& point) {
    return point.value + penalty / 2 * dot(point.weights, point.weights);
  };
  const SquareMatrix& curvature = curvature_at(from.weights);
  const double first_height = height(from);
  for (; damping <= most_damping; damping *= damping_step) {
    move_along(from.gradient, penalty, from.weights, ascent_);
    if (!cholesky_.solve(curvature, decay_ + penalty + damping, ascent_)) continue;
    move_along(from.weights, -1, ascent_, next.weights);
    surface_.differentiate(next);
    if (height(next) < first_height) return std::max(damping / damping_step, least_damping);
  }
  return std::nullopt;
}

double Marquardt::effective_parameters(const Vector& weights, double penalty) {
  const SquareMatrix& curvature = curvature_at(weights);
  const auto count = static_cast<double>(weights.size());
  // A penalty below the rounding of J'J leaves no factor, and the least that does stands in.
  for (; penalty <= most_damping; penalty *= damping_step) {
    const std::optional<double> trace = cholesky_.trace_of_inverse(curvature, penalty);
    if (trace) return std::max(count - penalty * *trace, 0.0);
  }
  return count;
}

}  // namespace vecprop
