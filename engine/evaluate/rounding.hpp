#pragma once

#include <vector>

#include "engine/objective/problem.hpp"
#include "vecprop/network.hpp"

namespace vecprop {

/// How far rounding can take one back end's numbers from the exact ones.
struct RoundingBounds {
  std::vector<double> outputs;  ///< row by row, for the problem's rows
  double loss = 0;
  std::vector<double> gradient;  ///< in the order of Network::parameters
};

/// A running error analysis in f64. Each sum and function adds its worst case, from the sizes of
/// its operands and the network's epsilon; errors that arrive from separate units add as
/// independent ones do, in quadrature.
[[nodiscard]] RoundingBounds rounding_bounds(const Network& network, const Problem& problem);

}  // namespace vecprop
