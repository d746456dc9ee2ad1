#include "engine/trainers/full_batch/method.hpp"

namespace vecprop {
namespace {

/// Steepest descent with momentum (Rumelhart, Hinton and Williams, 1986). `gdm` is MATLAB's form
/// (Hagan, Demuth and Beale, Neural Network Design, chapter 12), in which momentum averages the
/// steps rather than adding them up.
class GradientDescent final : public Method {
 public:
  explicit GradientDescent(const MethodContext& context)
      : context_(context), rates_(parameter_rates(context)) {}

  void start(MethodState& state) override { state.vectors = {Vector(rates_.size())}; }

  bool step(MethodState& state, double rate_factor) override {
    const double momentum = context_.options.momentum.value_or(0);
    const double share = context_.options.trainer == Trainer::gdm ? 1 - momentum : 1;
    const double scale = share * rate_factor * context_.loss_per_error;
    descent_step(momentum, state.vectors[velocity], scale, rates_, state.at.gradient, step_);
    move_along(state.at.weights, 1, step_, next_.weights);
    context_.surface.differentiate(next_);
    std::swap(state.at, next_);
    std::swap(state.vectors[velocity], step_);
    return true;
  }

  [[nodiscard]] bool accepts(const MethodState& state) const override {
    return state.vectors.size() == 1;
  }

 private:
  enum Vectors { velocity };

  MethodContext context_;
  Vector rates_;
  Vector step_;
  Point next_;
};

}  // namespace

std::unique_ptr<Method> gradient_descent(const MethodContext& context) {
  return std::make_unique<GradientDescent>(context);
}

}  // namespace vecprop
