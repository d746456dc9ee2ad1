#include "engine/data/scaling.hpp"

#include <utility>

namespace vecprop {

Scaling standard_scaling(const std::vector<ColumnRange>& ranges) {
  Scaling scaling;
  for (const ColumnRange& range : ranges) {
    scaling.center.push_back(range.mean);
    scaling.spread.push_back(range.deviation);
  }
  return scaling;
}

Scaling range_scaling(const std::vector<ColumnRange>& ranges, double low, double high) {
  Scaling scaling;
  for (const ColumnRange& range : ranges) {
    const double spread = range.high / (high - low) - range.low / (high - low);
    scaling.center.push_back(range.low - low * spread);
    scaling.spread.push_back(spread);
  }
  return scaling;
}

void fit_to_columns(Scaling& scaling, const std::vector<ColumnRange>& ranges,
                    const Schema& schema) {
  for (const ColumnRange& range : ranges) scaling.fill.push_back(range.mean);
  if (scaling.center.empty()) return;
  std::size_t end = 0;
  for (const InputColumn& column : schema.columns) {
    const std::size_t first = end + (column.kind == ColumnKind::category ? 0 : 1);
    end += column.width();
    for (std::size_t i = first; i < end; ++i) {
      scaling.center[i] = ranges[i].mean;
      scaling.spread[i] = ranges[i].low == ranges[i].high ? 0 : 1;
    }
  }
}

Scaler::Scaler(Scaling scaling) : scaling_(std::move(scaling)) {
  for (const double spread : scaling_.spread) inverse_.push_back(spread == 0 ? 0 : 1 / spread);
  fill_ = scaling_.fill.empty() ? scaling_.center : scaling_.fill;
  for (std::size_t i = 0; i < inverse_.size(); ++i) {
    fill_[i] = (fill_[i] - scaling_.center[i]) * inverse_[i];
  }
}

}  // namespace vecprop
