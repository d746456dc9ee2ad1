#pragma once

#include "engine/data/scaling.hpp"
#include "engine/train/setup/splits.hpp"

namespace vecprop {

struct Ranges {
  std::vector<ColumnRange> inputs;
  std::vector<ColumnRange> targets = {};  ///< empty for classes
};

[[nodiscard]] Ranges ranges_of(const Sample& sample, const Schema& schema, Workers& workers);

/// Whether most inputs that vary rest at their lowest value in about four rows of five, as word
/// counts do.
[[nodiscard]] bool is_sparse(const std::vector<ColumnRange>& inputs);

/// Sets both scalings from the ranges. Only robust scaling looks at the sample as well.
void set_scaling(ModelParts& parts, const Ranges& ranges, const Sample& sample,
                 const TrainOptions& options);

/// The model to go on from, or else a random network with scaling that is fitted on `sample`.
/// Fills in the network's options.
[[nodiscard]] Model starting_model(const CheckedData& data, const Sample& sample,
                                   const Ranges& ranges, TrainOptions& options);

}  // namespace vecprop
