#pragma once

#include <string>

#include "vecprop/search.hpp"
#include "vecprop/train.hpp"

// The lines that tell of a training or a search.

namespace vecprop::cli {

/// Said before training, since a job that is killed never gets to its summary.
[[nodiscard]] std::string checkpoint_text(const Checkpointing& checkpointing);
[[nodiscard]] std::string result_text(const TrainResult& result, std::size_t threads);
[[nodiscard]] std::string ranking_text(const SearchResult& result);

}  // namespace vecprop::cli
