#include "tools/cli/training_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/parallel/ranks.hpp"
#include "engine/report/account.hpp"
#include "engine/report/text.hpp"
#include "tools/cli/text.hpp"
#include "vecprop/names.hpp"

namespace vecprop::cli {
namespace {

/// Over the members of an ensemble.
std::pair<std::size_t, std::size_t> range_of(const TrainResult& result, std::size_t Run::* epoch) {
  if (result.members.empty()) return {result.*epoch, result.*epoch};
  const auto [least, most] = std::ranges::minmax_element(result.members, {}, epoch);
  return {(*least).*epoch, (*most).*epoch};
}

std::string epochs_text(const TrainResult& result) {
  const auto [least, most] = range_of(result, &Run::epochs);
  if (most == 0 && result.best_epoch > 0) return "part of an epoch";
  return (least == most ? "" : fmt::format("{} to ", least)) + counted(most, "epoch");
}

std::string kept_text(const TrainResult& result) {
  const auto [least, most] = range_of(result, &Run::best_epoch);
  const std::size_t restarts = result.options.restarts.value_or(1);
  return fmt::format(
      "the weights of {}{}, with a training loss of {:.5g}",
      least == most ? fmt::format("epoch {}", most) : fmt::format("epochs {} to {}", least, most),
      restarts > 1 ? fmt::format(" from the best of {} starts", restarts) : "", result.loss);
}

std::string effective_text(const TrainResult& result) {
  if (!result.effective_parameters) return "";
  return fact("Effective",
              fmt::format("{:.1f} of the {} parameters{}", *result.effective_parameters,
                          result.model.network().shape().parameter_count(),
                          result.members.empty() ? "" : " of the first member"));
}

std::string threads_text(std::size_t threads) {
  return counted(threads, "thread") +
         (ranks().alone() ? "" : fmt::format(" on each of {} ranks", ranks().count()));
}

}  // namespace

std::string checkpoint_text(const Checkpointing& checkpointing) {
  if (checkpointing.file.empty()) return "";
  std::error_code absent;
  const bool begun = std::filesystem::file_size(checkpointing.file, absent) > 0 && !absent;
  return fact("State", fmt::format("{} {}, and is saved there every {} s",
                                   begun ? "goes on from" : "begins anew in",
                                   checkpointing.file.string(), checkpointing.interval));
}

std::string result_text(const TrainResult& result, std::size_t threads) {
  std::vector<std::pair<std::string, Metrics>> sets = {{"train", result.train}};
  if (result.validation) sets.emplace_back("validation", *result.validation);
  if (result.test) sets.emplace_back("test", *result.test);
  return network_text(result.model) +
         (result.recipes > 1
              ? fact("Chosen", fmt::format("the best of {} sets of options, by validation loss",
                                           result.recipes))
              : "") +
         fact("Options", settings_text(settings_of(result.options))) +
         fact("Trained",
              fmt::format("{} in {:.3g} s on {}, with up to {}", epochs_text(result),
                          result.seconds, name_of(result.backend), threads_text(threads))) +
         fact("Stopped", report::stop_reason(result.stop)) + fact("Kept", kept_text(result)) +
         effective_text(result) + "\n" + metrics_text(result.model.schema(), sets) + "\n";
}

std::string ranking_text(const SearchResult& result) {
  const bool classes = result.best.model.schema().task() == Task::classify;
  Grid grid = {{"network", "parameters", "loss", classes ? "accuracy" : "RMSE", "seconds"}};
  for (const Candidate& candidate : result.ranking) {
    std::string loss =
        std::isinf(candidate.loss) ? "diverged" : fmt::format("{:.4g}", candidate.loss);
    if (candidate.standard_error) loss += fmt::format(" ± {:.2g}", *candidate.standard_error);
    grid.push_back({describe(candidate.shape), std::to_string(candidate.shape.parameter_count()),
                    loss,
                    candidate.accuracy ? report::percent(*candidate.accuracy)
                    : candidate.rmse   ? fmt::format("{:.5g}", *candidate.rmse)
                                       : "",
                    fmt::format("{:.2g}", candidate.seconds)});
  }
  return fact("Ranked", report::ranked_by(result)) + "\n" + aligned(grid) + "\n";
}

}  // namespace vecprop::cli
