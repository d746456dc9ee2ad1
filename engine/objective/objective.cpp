#include "engine/objective/objective.hpp"

#include <fmt/format.h>

#include "vecprop/error.hpp"
#include "vecprop/objective.hpp"

namespace vecprop {

template <Real T>
void FlatObjective<T>::check_size(std::size_t size) const {
  if (size == count_) return;
  throw UsageError(
      fmt::format("a vector has {} values, but the network has {} parameters", size, count_));
}

template <Real T>
double FlatObjective<T>::loss(std::span<const T> parameters) {
  check_size(parameters.size());
  layout_.pack(parameters, packed_);
  return problem_.factor() * sweep_.loss(problem_.examples(), problem_.rows(), packed_.data());
}

template <Real T>
double FlatObjective<T>::gradient(std::span<const T> parameters, std::span<T> gradient) {
  check_size(parameters.size());
  check_size(gradient.size());
  layout_.pack(parameters, packed_);
  const auto [sum, sums] = sweep_.gradient(problem_.examples(), problem_.rows(), packed_.data());
  std::visit([&](const auto* values) { layout_.unpack(values, gradient, problem_.factor()); },
             sums);
  return problem_.factor() * sum;
}

template <Real T>
struct Objective<T>::State : FlatObjective<T> {
  using FlatObjective<T>::FlatObjective;
};

template <Real T>
Objective<T>::Objective(const Model& model, const RowSource& rows, Loss loss, Execution execution)
    : state_(std::make_unique<State>(model, rows, loss, table_of(execution.backend),
                                     execution.threads, true)) {}
template <Real T>
Objective<T>::Objective(Objective&&) noexcept = default;
template <Real T>
Objective<T>& Objective<T>::operator=(Objective&&) noexcept = default;
template <Real T>
Objective<T>::~Objective() = default;

template <Real T>
double Objective<T>::loss(std::span<const T> parameters) {
  return state_->loss(parameters);
}

template <Real T>
double Objective<T>::gradient(std::span<const T> parameters, std::span<T> gradient) {
  return state_->gradient(parameters, gradient);
}

template class FlatObjective<float>;
template class FlatObjective<double>;
template class Objective<float>;
template class Objective<double>;

}  // namespace vecprop
