#pragma once

#include <map>
#include <string>

#include "engine/parallel/workers.hpp"
#include "vecprop/train.hpp"

namespace vecprop {

/// All that decides what a job will give, under names that a user knows.
struct Identity {
  std::map<std::string, std::string> settings;  ///< by option, without the dashes
  std::map<std::string, std::string> data;      ///< sizes and fingerprints
};

/// Reads every value of the rows once, which must have passed `checked_data`.
[[nodiscard]] Identity identity_of(const TrainData& data, const TrainOptions& options,
                                   Backend backend, Workers& workers);

/// Such as "--seed was 1, and is now 2". Empty if they are equal.
[[nodiscard]] std::string differences(const Identity& saved, const Identity& present);

}  // namespace vecprop
