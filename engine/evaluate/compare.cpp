#include "engine/evaluate/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/evaluate/rounding.hpp"
#include "engine/model/inference.hpp"
#include "engine/objective/objective.hpp"
#include "vecprop/error.hpp"
#include "vecprop/names.hpp"

namespace vecprop {
namespace {

/// `bound` is that of one side; both round.
template <class T>
void include(Difference& difference, double reference, double found, double bound) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const double gap = std::abs(found - reference);
  const double absolute = found == reference ? 0 : std::isnan(gap) ? infinity : gap;
  const T size = static_cast<T>(std::abs(reference));
  const double last_place = std::nextafter(size, std::numeric_limits<T>::infinity()) - size;
  const double share = absolute == 0 ? 0 : absolute == infinity ? infinity : absolute / (2 * bound);
  difference.absolute = std::max(difference.absolute, absolute);
  difference.ulp = std::max(difference.ulp, absolute / last_place);
  if (share >= difference.share_of_bound) {
    difference.share_of_bound = share;
    difference.bound = 2 * bound;
  }
}

/// One back end's numbers.
template <class T>
struct Side {
  Side(const Model& model, const RowSource& rows, Loss loss_kind, const kernels::Table& table,
       std::size_t threads)
      : objective(model, rows, loss_kind, table, threads, false),
        outputs(rows.rows() * model.outputs()),
        gradient(model.network().shape().parameter_count()),
        loss(objective.gradient(model.network().parameters<T>(), gradient)) {
    const Model unscaled(
        {.networks = {model.network()}, .input_scaling = model.parts().input_scaling});
    Inference::make(unscaled, table, threads)
        ->predict(rows.inputs, {outputs.data(), rows.rows(), model.outputs()});
  }

  /// Past the largest number, back ends differ through no fault of theirs.
  [[nodiscard]] bool overflows() const {
    const auto fits = [](double value) { return std::abs(value) <= std::numeric_limits<T>::max(); };
    return !fits(loss / objective.problem().factor()) || !std::ranges::all_of(gradient, fits);
  }

  FlatObjective<T> objective;
  std::vector<T> outputs;
  std::vector<T> gradient;
  double loss;
};

template <class T>
void include_network(Comparison& result, const Model& model, const RowSource& rows, Loss loss,
                     const kernels::Table& table, std::size_t threads) {
  const Side<T> reference(model, rows, loss, kernels::scalar_table(), threads);
  if (reference.overflows()) {
    throw DataError(fmt::format(
        "the loss or its gradient on these rows is too large for {}; look for an outlier",
        name_of(precision_of<T>)));
  }
  const Side<T> found(model, rows, loss, table, threads);
  const Problem& problem = reference.objective.problem();
  const RoundingBounds bounds = rounding_bounds(model.network(), problem);

  auto bound = bounds.outputs.begin();
  problem.rows().for_each(0, rows.rows(), [&](std::size_t row) {
    for (std::size_t at = row * model.outputs(); at < (row + 1) * model.outputs(); ++at) {
      include<T>(result.outputs, reference.outputs[at], found.outputs[at], *bound++);
    }
  });
  include<T>(result.loss, reference.loss, found.loss, bounds.loss);
  for (std::size_t i = 0; i < bounds.gradient.size(); ++i) {
    include<T>(result.gradient, reference.gradient[i], found.gradient[i], bounds.gradient[i]);
  }
}

}  // namespace

Comparison compare(const Model& model, const RowSource& rows, Loss loss,
                   const kernels::Table& table, std::size_t threads) {
  Comparison result;
  for (std::size_t member = 0; member < model.members(); ++member) {
    with_precision(model.network().precision(), [&]<class T>(T) {
      include_network<T>(result, model.member(member), rows, loss, table, threads);
    });
  }
  return result;
}

Comparison compare(const Model& model, const RowSource& rows, Loss loss, Execution execution) {
  Comparison result = compare(model, rows, loss, table_of(execution.backend), execution.threads);
  result.backend = resolve_backend(execution.backend);
  return result;
}

}  // namespace vecprop
