#include <algorithm>
#include <cmath>

#include "engine/trainers/full_batch/method.hpp"

namespace vecprop {
namespace {

/// Each weight has a step of its own, which grows while its slope keeps its sign (Riedmiller and
/// Braun, 1993). After a change of sign the weight rests once: iRprop- of Igel and Hüsken, 2000.
class ResilientPropagation final : public Method {
 public:
  explicit ResilientPropagation(const MethodContext& context)
      : surface_(context.surface), first_sizes_(parameter_rates(context)) {}

  void start(MethodState& state) override {
    state.vectors = {first_sizes_, Vector(first_sizes_.size())};
  }

  bool step(MethodState& state, double /*rate_factor*/) override {
    vectors_ = state.vectors;
    next_.weights.resize(first_sizes_.size());
    // Signs are as good as random, so there is arithmetic in place of branches.
    for (std::size_t i = 0; i < first_sizes_.size(); ++i) {
      const double slope = state.at.gradient[i];
      const double sign = std::copysign(slope != 0 ? 1.0 : 0.0, slope);
      const double agreement = sign * vectors_[signs][i];
      const double kept = (std::abs(agreement) + agreement) / 2;
      const double changed = kept - agreement;
      const double size = vectors_[sizes][i] * (1 + kept * (longer - 1) + changed * (shorter - 1));
      vectors_[sizes][i] = std::min(std::max(size, least_share * first_sizes_[i]), longest);
      vectors_[signs][i] = sign * (1 - changed);
    }
    for (std::size_t i = 0; i < first_sizes_.size(); ++i) {
      next_.weights[i] = state.at.weights[i] - vectors_[sizes][i] * vectors_[signs][i];
    }
    surface_.differentiate(next_);
    std::swap(state.at, next_);
    std::swap(state.vectors, vectors_);
    return true;
  }

  [[nodiscard]] bool accepts(const MethodState& state) const override {
    return state.vectors.size() == 2;
  }

 private:
  static constexpr double longer = 1.2;
  static constexpr double shorter = 0.5;
  static constexpr double longest = 50;
  /// Of the first step, so that a rate of 0 still freezes a layer.
  static constexpr double least_share = 1e-9;

  enum Vectors { sizes, signs };

  ErrorSurface& surface_;
  Vector first_sizes_;
  std::vector<Vector> vectors_;
  Point next_;
};

}  // namespace

std::unique_ptr<Method> resilient_propagation(const MethodContext& context) {
  return std::make_unique<ResilientPropagation>(context);
}

}  // namespace vecprop
