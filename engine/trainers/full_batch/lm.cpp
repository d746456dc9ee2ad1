#include "engine/trainers/full_batch/marquardt.hpp"

namespace vecprop {
namespace {

/// Levenberg-Marquardt for networks (Hagan and Menhaj, 1994). For cross-entropy, J'J is the
/// generalised Gauss-Newton matrix (Schraudolph, 2002).
class LevenbergMarquardt final : public Method {
 public:
  explicit LevenbergMarquardt(const MethodContext& context)
      : options_(context.options), marquardt_(context) {}

  void start(MethodState& state) override { state.scalars = {options_.damping.value()}; }

  bool step(MethodState& state, double /*rate_factor*/) override {
    const auto next_damping = marquardt_.descend(state.at, 0, state.scalars[damping], next_);
    if (!next_damping) return false;
    std::swap(state.at, next_);
    state.scalars[damping] = *next_damping;
    return true;
  }

  [[nodiscard]] bool accepts(const MethodState& state) const override {
    return state.scalars.size() == 1 && state.scalars[damping] > 0;
  }

 private:
  enum Scalars { damping };

  const TrainOptions& options_;
  Marquardt marquardt_;
  Point next_;
};

}  // namespace

std::unique_ptr<Method> levenberg_marquardt(const MethodContext& context) {
  return std::make_unique<LevenbergMarquardt>(context);
}

}  // namespace vecprop
