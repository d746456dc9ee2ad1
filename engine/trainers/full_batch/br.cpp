#include <algorithm>
#include <cmath>

#include "engine/trainers/full_batch/marquardt.hpp"

namespace vecprop {
namespace {

/// Levenberg-Marquardt on the error plus ½ λ Σ weight², where λ is set anew after each step to the
/// value that the rows make most probable (MacKay, 1992; Foresee and Hagan, 1997). λ is their α/β.
class BayesianRegularisation final : public Method {
 public:
  explicit BayesianRegularisation(const MethodContext& context)
      : options_(context.options),
        targets_(static_cast<double>(context.rows * context.shape.outputs())),
        marquardt_(context) {}

  void start(MethodState& state) override {
    // Small enough to let the network find the signal first. With squared errors, λ is in units of
    // the noise's variance.
    const double first_penalty = options_.loss == Loss::cross_entropy ? 0.1 : 1e-4;
    state.scalars = {options_.damping.value(), first_penalty};
    state.effective_parameters = marquardt_.effective_parameters(state.at.weights, first_penalty);
  }

  bool step(MethodState& state, double /*rate_factor*/) override {
    const double lambda = state.scalars[penalty];
    const auto next_damping = marquardt_.descend(state.at, lambda, state.scalars[damping], next_);
    if (!next_damping) return false;
    const double gamma = marquardt_.effective_parameters(next_.weights, lambda);

    // Cross-entropy is a likelihood as it stands; squared errors need the variance of the noise.
    const double noise = options_.loss == Loss::cross_entropy
                             ? 1
                             : 2 * next_.error / std::max(targets_ - gamma, least_freedom);
    const double best = noise * gamma / dot(next_.weights, next_.weights);
    // The estimate holds at a minimum. Far from one it takes all that is not yet learned for noise,
    // and would shrink the network to a constant, so λ follows it slowly.
    state.scalars[penalty] =
        std::fmax(std::clamp(best, lambda / faster, lambda * faster), least_penalty);
    state.scalars[damping] = *next_damping;
    state.effective_parameters = gamma;
    std::swap(state.at, next_);
    return true;
  }

  [[nodiscard]] bool accepts(const MethodState& state) const override {
    return state.scalars.size() == 2 && state.scalars[damping] > 0 && state.scalars[penalty] > 0;
  }

 private:
  static constexpr double least_penalty = 1e-20;
  static constexpr double faster = 2;
  static constexpr double least_freedom = 1e-6;

  enum Scalars { damping, penalty };

  const TrainOptions& options_;
  double targets_;
  Marquardt marquardt_;
  Point next_;
};

}  // namespace

std::unique_ptr<Method> bayesian_regularisation(const MethodContext& context) {
  return std::make_unique<BayesianRegularisation>(context);
}

}  // namespace vecprop
