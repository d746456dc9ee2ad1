#include <algorithm>
#include <array>
#include <cmath>

#include "engine/trainers/full_batch/method.hpp"

namespace vecprop {
namespace {

/// The steps that it remembers.
constexpr std::size_t memory = 10;

/// Newton's step on a curvature that is inferred from the last few steps (Liu and Nocedal, 1989).
/// The state holds each step s and its change of gradient y in turn, oldest first, and each s·y.
class LimitedMemoryBfgs final : public Method {
 public:
  explicit LimitedMemoryBfgs(const MethodContext& context) : surface_(context.surface) {}

  void start(MethodState& /*state*/) override {}

  bool step(MethodState& state, double /*rate_factor*/) override {
    find_ascent(state);
    if (!search_line(state.at)) {
      // Only a failure of steepest descent ends the run.
      const bool remembered = !state.scalars.empty();
      state.vectors.clear();
      state.scalars.clear();
      return remembered;
    }
    remember(state);
    std::swap(state.at, next_);
    return true;
  }

  [[nodiscard]] bool accepts(const MethodState& state) const override {
    return state.scalars.size() <= memory && state.vectors.size() == 2 * state.scalars.size();
  }

 private:
  static constexpr int most_tries = 30;
  // Wolfe's conditions: the shares of the first slope that the fall must reach, and the new slope
  // must not.
  static constexpr double enough_fall = 1e-4;
  static constexpr double still_steep = 0.9;

  /// The gradient times the inverse curvature, by the two-loop recursion.
  void find_ascent(const MethodState& state) {
    const std::vector<Vector>& pairs = state.vectors;
    const std::vector<double>& products = state.scalars;
    ascent_ = state.at.gradient;
    std::array<double, memory> shares{};
    for (std::size_t i = products.size(); i-- > 0;) {
      shares[i] = dot(pairs[2 * i], ascent_) / products[i];
      move_along(ascent_, -shares[i], pairs[2 * i + 1], ascent_);
    }
    // With nothing to go by, the first trial is a step of length 1.
    const double scale = products.empty() ? 1 / std::sqrt(dot(ascent_, ascent_))
                                          : products.back() / dot(pairs.back(), pairs.back());
    for (double& value : ascent_) value *= scale;
    for (std::size_t i = 0; i < products.size(); ++i) {
      const double back = dot(pairs[2 * i + 1], ascent_) / products[i];
      move_along(ascent_, shares[i] - back, pairs[2 * i], ascent_);
    }
  }

  /// Leaves a lower point in `next_`, if it finds one. It asks only for the weak form of Wolfe's
  /// conditions, which the kinks of ReLU and mae can meet too (Lewis and Overton, 2013).
  bool search_line(const Point& from) {
    const double fall = dot(ascent_, from.gradient);
    if (!(fall > 0)) return false;
    double too_short = 0;
    double too_long = 0;
    double length = 1;
    for (int tries = 0; tries < most_tries; ++tries) {
      move_along(from.weights, -length, ascent_, trial_.weights);
      surface_.differentiate(trial_);
      const double rise = trial_.value - from.value;
      if (rise <= -enough_fall * length * fall) {
        std::swap(next_, trial_);
        if (dot(ascent_, next_.gradient) <= still_steep * fall) return true;
        too_short = length;
        length = too_long > 0 ? (too_short + too_long) / 2 : 4 * length;
      } else {
        too_long = length;
        // The share of the way at which the parabola through both values is lowest.
        const double lowest = fall * length / (2 * (rise + fall * length));
        length = too_short > 0 ? (too_short + too_long) / 2 : length * std::fmax(lowest, 0.1);
      }
    }
    return too_short > 0;
  }

  void remember(MethodState& state) {
    move_along(next_.weights, -1, state.at.weights, step_);
    move_along(next_.gradient, -1, state.at.gradient, change_);
    const double product = dot(step_, change_);
    if (!(product > 0)) return;
    std::vector<Vector>& pairs = state.vectors;
    if (state.scalars.size() == memory) {
      state.scalars.erase(state.scalars.begin());
      std::rotate(pairs.begin(), pairs.begin() + 2, pairs.end());
    }
    state.scalars.push_back(product);
    pairs.resize(2 * state.scalars.size());
    std::swap(pairs[pairs.size() - 2], step_);
    std::swap(pairs.back(), change_);
  }

  ErrorSurface& surface_;
  Vector ascent_;
  Vector step_;
  Vector change_;
  Point trial_;
  Point next_;
};

}  // namespace

double limited_memory_bfgs_bytes(const Shape& shape) {
  // Three points with their gradients, three more vectors, and the copies that any run holds.
  constexpr std::size_t further_vectors = 15;
  return static_cast<double>(sizeof(double) * (2 * memory + further_vectors) *
                             shape.parameter_count());
}

std::unique_ptr<Method> limited_memory_bfgs(const MethodContext& context) {
  return std::make_unique<LimitedMemoryBfgs>(context);
}

}  // namespace vecprop
