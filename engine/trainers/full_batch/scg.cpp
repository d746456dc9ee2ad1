#include <algorithm>
#include <cmath>

#include "engine/trainers/full_batch/method.hpp"

namespace vecprop {
namespace {

/// Conjugate gradients without a line search: a difference of gradients gives the curvature along
/// the direction, and a damping λ makes up for its errors (Møller, 1993).
class ScaledConjugateGradient final : public Method {
 public:
  explicit ScaledConjugateGradient(const MethodContext& context)
      : surface_(context.surface),
        // In f32, rounding would swamp the difference over MATLAB's distance.
        probe_distance_(context.precision == Precision::f64 ? 5e-5 : 3e-3) {}

  void start(MethodState& state) override {
    state.vectors.resize(1);
    state.scalars = {first_damping, 0};
    restart(state);
  }

  bool step(MethodState& state, double /*rate_factor*/) override {
    const Point& at = state.at;
    Vector& p = state.vectors[direction];
    const double square = dot(p, p);
    const double fall = -dot(p, at.gradient);
    const double sigma = probe_distance_ / std::sqrt(square);
    if (!(fall > 0 && std::isfinite(sigma))) return false;
    move_along(at.weights, sigma, p, next_.weights);
    surface_.differentiate(next_);
    const double curvature = (dot(p, next_.gradient) + fall) / sigma;

    double lambda = state.scalars[damping];
    if (curvature + lambda * square <= 0) lambda = -2 * curvature / square;
    for (int tries = 0; true; ++tries) {
      if (tries == most_tries) {
        // Only a failure of steepest descent ends the run.
        if (state.scalars[steps] == 0) return false;
        restart(state);
        return true;
      }
      const double delta = curvature + lambda * square;
      move_along(at.weights, fall / delta, p, next_.weights);
      surface_.differentiate(next_);
      // The fall of the value, as a share of what the parabola promised.
      const double kept = 2 * delta * (at.value - next_.value) / (fall * fall);
      if (kept >= 0.75) lambda = std::max(lambda / 4, least_damping);
      // The bound keeps one wild trial, or one that is no number, from ending all progress.
      if (!(kept >= 0.25)) lambda += delta * std::fmin(1 - kept, 100) / square;
      if (kept >= 0) break;
    }

    const double beta =
        (dot(next_.gradient, next_.gradient) - dot(next_.gradient, at.gradient)) / fall;
    for (std::size_t i = 0; i < p.size(); ++i) p[i] = beta * p[i] - next_.gradient[i];
    std::swap(state.at, next_);
    state.scalars[damping] = lambda;
    if (++state.scalars[steps] == static_cast<double>(p.size()) || dot(p, at.gradient) >= 0) {
      restart(state);
    }
    return true;
  }

  [[nodiscard]] bool accepts(const MethodState& state) const override {
    return state.vectors.size() == 1 && state.scalars.size() == 2;
  }

 private:
  static constexpr double first_damping = 5e-7;
  static constexpr double least_damping = 1e-30;
  /// Each try at least halves the step.
  static constexpr int most_tries = 40;

  enum Vectors { direction };
  enum Scalars { damping, steps };  ///< `steps` counts from the last restart

  static void restart(MethodState& state) {
    state.vectors[direction] = state.at.gradient;
    for (double& value : state.vectors[direction]) value = -value;
    state.scalars[steps] = 0;
  }

  ErrorSurface& surface_;
  double probe_distance_;
  Point next_;
};

}  // namespace

std::unique_ptr<Method> scaled_conjugate_gradient(const MethodContext& context) {
  return std::make_unique<ScaledConjugateGradient>(context);
}

}  // namespace vecprop
