#include "engine/train/runs/divergence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "vecprop/error.hpp"
#include "vecprop/names.hpp"

namespace vecprop {
namespace {

/// A loss this many times that of the first weights, and of a unit error, has diverged.
constexpr double divergent_growth = 1e4;

}  // namespace

DivergenceCheck::DivergenceCheck(const Problem& training, const TrainOptions& options,
                                 const Network& start, std::function<double()> first_sum)
    : training_(training),
      options_(options),
      precision_(start.precision()),
      unit_errors_(static_cast<double>(training.rows().count() * start.shape().outputs())),
      find_first_sum_(std::move(first_sum)) {}

void DivergenceCheck::operator()(double sum, std::size_t epoch) {
  if (sum <= divergent_growth * unit_errors_) return;
  if (!first_sum_) first_sum_ = find_first_sum_();
  if (!std::isfinite(*first_sum_)) {
    throw DataError(
        fmt::format("the loss is too large for {} before any training; scale the values, or take "
                    "smaller first weights",
                    name_of(precision_)));
  }
  // A trainer without a rate takes only steps that go down.
  if (sum <= divergent_growth * *first_sum_ || options_.rate.empty()) return;
  throw DivergenceError(fmt::format(
      "training diverged in epoch {}: the loss went from {:.4g} to {:.4g}; try a rate below {}",
      epoch, training_.factor() * *first_sum_,
      std::isnan(sum) ? std::numeric_limits<double>::infinity() : training_.factor() * sum,
      std::ranges::max(options_.rate)));
}

}  // namespace vecprop
