#pragma once

#include <memory>
#include <span>

#include "vecprop/execution.hpp"
#include "vecprop/functions.hpp"
#include "vecprop/matrix.hpp"
#include "vecprop/model.hpp"

namespace vecprop {

/// The loss over rows as a function of flat parameters, for optimisers of your own. The model
/// gives the shape and the scaling; T is the precision of the arithmetic. The rows must outlive
/// the objective, and each calling thread needs one of its own.
template <Real T>
class Objective {
 public:
  Objective(const Model& model, const RowSource& rows, Loss loss, Execution execution = {});
  Objective(Objective&& other) noexcept;
  Objective& operator=(Objective&& other) noexcept;
  ~Objective();

  /// `parameters` is laid out as Network::parameters.
  [[nodiscard]] double loss(std::span<const T> parameters);
  /// Writes the derivative of the loss by each parameter, and returns the loss.
  double gradient(std::span<const T> parameters, std::span<T> gradient);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace vecprop
