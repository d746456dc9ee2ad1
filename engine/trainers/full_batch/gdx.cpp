#include <algorithm>

#include "engine/trainers/full_batch/method.hpp"

namespace vecprop {
namespace {

/// Descent at a rate that grows while the loss falls (Vogl, Mangis, Rigler, Zink and Alkon, 1988),
/// with the constants of MATLAB's traingdx.
class AdaptiveDescent final : public Method {
 public:
  explicit AdaptiveDescent(const MethodContext& context)
      : context_(context), rates_(parameter_rates(context)) {}

  void start(MethodState& state) override {
    state.vectors = {Vector(rates_.size()), state.at.weights};
    state.scalars = {1, 0, state.at.value, 0};
  }

  bool step(MethodState& state, double /*rate_factor*/) override {
    // The rate grows until it throws the weights out of a minimum, so they never rest in one.
    if (state.scalars[epochs_since_lowest] == most_idle_epochs) {
      next_.weights = state.vectors[lowest_weights];
      context_.surface.differentiate(next_);
      std::swap(state.at, next_);
      return false;
    }
    const double kept = state.scalars[momentum];
    const double scale = (1 - kept) * state.scalars[growth] * context_.loss_per_error;
    descent_step(kept, state.vectors[velocity], scale, rates_, state.at.gradient, step_);
    move_along(state.at.weights, 1, step_, next_.weights);
    context_.surface.differentiate(next_);

    std::vector<double>& scalars = state.scalars;
    // Small rises can add up without end, so there is a second bound.
    if (next_.value <= std::min(tolerated_rise * state.at.value, 2 * scalars[lowest_value])) {
      if (next_.value < state.at.value) scalars[growth] *= faster;
      scalars[momentum] = context_.options.momentum.value_or(0);
      std::swap(state.at, next_);
      std::swap(state.vectors[velocity], step_);
    } else {
      scalars[growth] *= slower;
      scalars[momentum] = 0;
    }
    ++scalars[epochs_since_lowest];
    if (state.at.value < scalars[lowest_value]) {
      state.vectors[lowest_weights] = state.at.weights;
      scalars[lowest_value] = state.at.value;
      scalars[epochs_since_lowest] = 0;
    }
    return true;
  }

  [[nodiscard]] bool accepts(const MethodState& state) const override {
    return state.vectors.size() == 2 && state.scalars.size() == 4;
  }

 private:
  static constexpr double faster = 1.05;
  static constexpr double slower = 0.7;
  static constexpr double tolerated_rise = 1.04;
  static constexpr double most_idle_epochs = 200;

  enum Vectors { velocity, lowest_weights };
  /// The rates have grown by `growth`. The momentum is 0 at first, and after a refusal.
  enum Scalars { growth, momentum, lowest_value, epochs_since_lowest };

  MethodContext context_;
  Vector rates_;
  Vector step_;
  Point next_;
};

}  // namespace

std::unique_ptr<Method> adaptive_descent(const MethodContext& context) {
  return std::make_unique<AdaptiveDescent>(context);
}

}  // namespace vecprop
