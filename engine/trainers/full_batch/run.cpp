#include "engine/trainers/full_batch/run.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/trainers/rates.hpp"

namespace vecprop {
namespace {

/// A gradient has vanished below this share of the first one, and of 1 for each row.
constexpr double vanished = 1e-10;

double slope_at(const Point& point) { return std::sqrt(dot(point.gradient, point.gradient)); }

}  // namespace

Vector parameter_rates(const MethodContext& context) {
  const Shape& shape = context.shape;
  const std::vector<double> given = rates_of(context.options, shape.layers.size());
  Vector rates;
  for (std::size_t layer = 0; layer < shape.layers.size(); ++layer) {
    rates.resize(rates.size() + shape.layers[layer].units, given[2 * layer + 1]);
    rates.resize(shape.offset_of(layer + 1), given[2 * layer]);
  }
  return rates;
}

template <Real T>
FullBatchRun::FullBatchRun(const Network& start, const TrainerContext<T>& context, Sweep<T>& sweep,
                           const kernels::Kernels<double>& kernels)
    : traits_(traits_of(context.options.trainer)),
      least_change_(std::max<double>(traits_.stall.change, 4 * std::numeric_limits<T>::epsilon())),
      scheduled_(context.options.schedule.value_or(Schedule::constant) != Schedule::constant),
      sum_per_error_(sum_per_error(context.problem.examples().loss)),
      rows_(static_cast<double>(context.problem.rows().count())) {
  const double loss_per_error = context.problem.factor() * sum_per_error_;
  const double decay = context.options.weight_decay.value_or(0) / loss_per_error;
  surface_ = make_surface(context, sweep, decay);
  method_ = traits_.method({.options = context.options,
                            .shape = start.shape(),
                            .surface = *surface_,
                            .rows = context.problem.rows().count(),
                            .loss_per_error = loss_per_error,
                            .decay = decay,
                            .precision = precision_of<T>,
                            .kernels = kernels,
                            .workers = context.workers,
                            .pulse = context.pulse});
  const std::span<const T> weights = start.parameters<T>();
  state_.at.weights.assign(weights.begin(), weights.end());
}

template FullBatchRun::FullBatchRun(const Network&, const TrainerContext<float>&, Sweep<float>&,
                                    const kernels::Kernels<double>&);
template FullBatchRun::FullBatchRun(const Network&, const TrainerContext<double>&, Sweep<double>&,
                                    const kernels::Kernels<double>&);

void FullBatchRun::begin() {
  MethodState first = state_;
  surface_->differentiate(first.at);
  first.least_slope = vanished * std::min(rows_, slope_at(first.at));
  first.marked_value = first.at.value;
  method_->start(first);
  state_ = std::move(first);
}

bool FullBatchRun::advance(double rate_factor) {
  if (state_.at.gradient.empty()) begin();
  return method_->step(state_, rate_factor) && slope_at(state_.at) > state_.least_slope &&
         !has_stalled();
}

void FullBatchRun::visit(Archive& archive) {
  Point& at = state_.at;
  archive.sized(at.weights);
  archive(at.error, at.value, at.gradient, state_.vectors, state_.scalars,
          state_.effective_parameters, state_.least_slope, state_.marked_value,
          state_.stalled_epochs);
  const auto whole = [&](const Vector& vector) { return vector.size() == at.weights.size(); };
  archive.require(at.gradient.empty()
                      ? state_.vectors.empty() && state_.scalars.empty()
                      : whole(at.gradient) && std::ranges::all_of(state_.vectors, whole) &&
                            method_->accepts(state_));
}

bool FullBatchRun::has_stalled() {
  const double value = state_.at.value;
  if (scheduled_ || std::abs(value - state_.marked_value) > least_change_ * value) {
    state_.marked_value = value;
    state_.stalled_epochs = 0;
    return false;
  }
  return ++state_.stalled_epochs >= traits_.stall.epochs;
}

}  // namespace vecprop
