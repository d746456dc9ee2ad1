#pragma once

#include <optional>
#include <vector>

#include "engine/data/sample.hpp"
#include "vecprop/train.hpp"

namespace vecprop {

/// TrainData, checked and without its test rows.
struct CheckedData {
  Schema schema;
  Sample rows;
  std::optional<Sample> validation = {};  ///< if they are not to be drawn from `rows`
  std::optional<Sample> test = {};
  std::optional<Model> from = {};
  bool same_rate = false;
  /// What `rows` are of those that were given: a validation share is one of all, drawn test rows
  /// too.
  double kept_share = 1;
};

/// The test rows are drawn before all else, so that they are the same under any other options.
[[nodiscard]] CheckedData checked_data(const TrainData& data, const TrainOptions& options,
                                       Workers& workers);

/// The rows that a network trains and validates on.
struct Split {
  Sample train;
  std::optional<Sample> validation;
};

/// One split or, if the validation rows rotate, as many as can have rows of their own.
[[nodiscard]] std::vector<Split> splits_of(const CheckedData& data, const TrainOptions& options,
                                           std::size_t members);

}  // namespace vecprop
