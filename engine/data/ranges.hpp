#pragma once

#include <vector>

#include "engine/data/sample.hpp"

namespace vecprop {

/// What one column holds in the rows of a sample, with their weights. Gaps do not count, and a
/// column of nothing else is 0.
struct ColumnRange {
  double low;
  double high;
  double mean;
  double deviation;  ///< of the population
};

[[nodiscard]] std::vector<ColumnRange> column_ranges(const MatrixView& columns,
                                                     const Sample& sample, Workers& workers);

}  // namespace vecprop
