#pragma once

#include "vecprop/execution.hpp"
#include "vecprop/functions.hpp"
#include "vecprop/matrix.hpp"
#include "vecprop/model.hpp"

namespace vecprop {

/// How far a back end's numbers lie from the scalar reference's.
struct Difference {
  double absolute = 0;  ///< the largest difference
  double ulp = 0;       ///< the largest in units of the last place, of the reference's value
  /// Each number has its own bound on what rounding can explain. These describe the number that
  /// comes nearest to its bound: the bound, and the share of it that the difference takes.
  double bound = 0;
  double share_of_bound = 0;

  [[nodiscard]] bool within_bound() const { return share_of_bound <= 1; }
};

struct Comparison {
  Backend backend = Backend::scalar;
  Difference outputs;  ///< of the network, before output scaling
  Difference loss;
  Difference gradient;

  [[nodiscard]] bool agree() const {
    return outputs.within_bound() && loss.within_bound() && gradient.within_bound();
  }
};

/// Runs the rows forward and back on the scalar reference and on `execution.backend`.
[[nodiscard]] Comparison compare(const Model& model, const RowSource& rows, Loss loss,
                                 Execution execution = {});

}  // namespace vecprop
