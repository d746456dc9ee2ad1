#pragma once

#include <vector>

#include "engine/data/ranges.hpp"
#include "kernels/plan.hpp"
#include "vecprop/model.hpp"

namespace vecprop {

/// To mean 0 and deviation 1.
[[nodiscard]] Scaling standard_scaling(const std::vector<ColumnRange>& ranges);
/// The lowest value to `low` and the highest to `high`.
[[nodiscard]] Scaling range_scaling(const std::vector<ColumnRange>& ranges, double low,
                                    double high);

/// Completes the scaling of inputs, which may be empty. A column's mean fills its gaps. The inputs
/// of categories and indicators keep their spread of 1, or a rare one would outweigh all others.
void fit_to_columns(Scaling& scaling, const std::vector<ColumnRange>& ranges, const Schema& schema);

/// A Scaling in the kernels' form, in both directions.
class Scaler {
 public:
  explicit Scaler(Scaling scaling);

  [[nodiscard]] kernels::Columns reading(const MatrixView& raw) const {
    const double* fill = raw.gaps && !fill_.empty() ? fill_.data() : nullptr;
    return {raw.data,        raw.precision, raw.columns,  raw.stride,   center(),
            inverse_.data(), fill,          raw.assembly, raw.first_row};
  }
  [[nodiscard]] kernels::OutputColumns writing(const MutableMatrixView& raw) const {
    return {raw.data, raw.precision, raw.columns, raw.stride, center(), scaling_.spread.data()};
  }

 private:
  [[nodiscard]] const double* center() const {
    return scaling_.center.empty() ? nullptr : scaling_.center.data();
  }

  Scaling scaling_;
  std::vector<double> inverse_;
  std::vector<double> fill_;  ///< scaled
};

}  // namespace vecprop
