#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/trainers/full_batch/error_surface.hpp"

namespace vecprop {

/// All that a full-batch run carries from one epoch to the next. With equal settings, equal states
/// go on to equal bits.
struct MethodState {
  Point at;
  // The method's own. Each names its places in an enumeration.
  std::vector<Vector> vectors = {};
  std::vector<double> scalars = {};
  std::optional<double> effective_parameters = {};

  // For the tests of convergence.
  double least_slope = 0;
  double marked_value = 0;
  std::size_t stalled_epochs = 0;
};

/// What a method works with. All that it refers to outlives the method.
struct MethodContext {
  const TrainOptions& options;  ///< filled in
  const Shape& shape;
  ErrorSurface& surface;
  std::size_t rows;
  double loss_per_error;  ///< rates are for the loss as the user knows it
  double decay;           ///< of the surface
  Precision precision;
  const kernels::Kernels<double>& kernels;
  Workers& workers;
  const Pulse& pulse;
};

/// A trainer whose every step takes all rows. It holds settings and scratch memory, but no state.
class Method {
 public:
  virtual ~Method() = default;

  /// Adds its own part to a state that has only its point, with the gradient.
  virtual void start(MethodState& state) = 0;
  /// One epoch. Returns false if it can find no way down. The
  /// state changes only after the last use of the surface, so an abandoned step leaves it whole.
  [[nodiscard]] virtual bool step(MethodState& state, double rate_factor) = 0;
  /// Whether it can step from a state that was read from a file. Each vector has the right size.
  [[nodiscard]] virtual bool accepts(const MethodState& state) const = 0;
};

[[nodiscard]] std::unique_ptr<Method> gradient_descent(const MethodContext& context);
[[nodiscard]] std::unique_ptr<Method> adaptive_descent(const MethodContext& context);
[[nodiscard]] std::unique_ptr<Method> resilient_propagation(const MethodContext& context);
[[nodiscard]] std::unique_ptr<Method> scaled_conjugate_gradient(const MethodContext& context);
[[nodiscard]] std::unique_ptr<Method> limited_memory_bfgs(const MethodContext& context);
[[nodiscard]] std::unique_ptr<Method> levenberg_marquardt(const MethodContext& context);
[[nodiscard]] std::unique_ptr<Method> bayesian_regularisation(const MethodContext& context);

[[nodiscard]] double limited_memory_bfgs_bytes(const Shape& shape);

/// The rate of each parameter, from --rate and --bias-rate.
[[nodiscard]] Vector parameter_rates(const MethodContext& context);

}  // namespace vecprop
