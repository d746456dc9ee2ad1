#include "engine/train/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "vecprop/names.hpp"

namespace vecprop {
namespace {

/// The share of the error of the best constant that the model removes, where that is defined.
std::optional<double> skill_of(const Metrics& metrics) {
  if (metrics.regression) return metrics.regression->r2;
  const ClassificationMetrics& classes = metrics.classification.value();
  double total = 0;
  double logs = 0;
  double present = 0;
  double recalls = 0;
  for (std::size_t i = 0; i < classes.confusion.size(); ++i) {
    const std::vector<double>& line = classes.confusion[i];
    const double size = std::accumulate(line.begin(), line.end(), 0.0);
    if (size == 0) continue;
    total += size;
    logs += size * std::log(size);
    recalls += line[i] / size;
    ++present;
  }
  const double entropy = std::log(total) - logs / total;
  if (entropy <= 1e-9) return std::nullopt;
  // Class weights, or a few sure mistakes, spoil the log loss of a model that tells the classes
  // apart well. The mean recall shows that; above chance and squared, it is much like R².
  const double above_chance = std::max(0.0, (recalls - 1) / (present - 1));
  return std::max(1 - classes.log_loss / entropy, above_chance * above_chance);
}

}  // namespace

void warn_of_unreachable_targets(const Model& model, const Ranges& all,
                                 std::vector<std::string>& warnings) {
  using enum Activation;
  const Activation output = model.network().shape().layers.back().activation;
  if (model.schema().task() == Task::classify || output == linear) return;
  // The margin covers rounding, and targets that only graze a limit.
  constexpr double margin = 0.01;
  const double least = (output == tanh ? -1 : output == silu ? -0.278 : 0) - margin;
  const bool capped = output != relu && output != silu;
  const Scaling& scaling = model.parts().output_scaling;
  const std::vector<ColumnRange>& ranges = all.targets;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const double center = scaling.center.empty() ? 0 : scaling.center[i];
    const double spread = scaling.spread.empty() ? 1 : scaling.spread[i];
    const auto reached = [&](double raw) {
      const double scaled = raw == center ? 0 : (raw - center) / spread;
      return scaled >= least && (!capped || scaled <= 1 + margin);
    };
    if (reached(ranges[i].low) && reached(ranges[i].high)) continue;
    warnings.push_back(fmt::format(
        "target {} runs from {:.5g} to {:.5g}, beyond the reach of {} outputs; train a new model "
        "with scaling, or with --output-activation linear",
        model.schema().targets[i], ranges[i].low, ranges[i].high, name_of(output)));
    return;
  }
}

void warn_of_wild_values(const Model& model, const Ranges& all,
                         std::vector<std::string>& warnings) {
  const auto look = [&](const std::vector<ColumnRange>& ranges, const Scaling& scaling,
                        const std::vector<std::string>& names) {
    // Standard scaling leaves no value of fewer than a million rows so far out.
    constexpr double wild = 1000;
    if (scaling.center.empty()) return;
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      const double center = scaling.center[i];
      const double far =
          ranges[i].high - center > center - ranges[i].low ? ranges[i].high : ranges[i].low;
      if (std::abs(far - center) <= wild * scaling.spread[i]) continue;
      warnings.push_back(
          fmt::format("{} has the value {:.5g}, far from its usual {:.3g} ± {:.2g}; that row can "
                      "dominate the metrics. If it marks a missing value, give --missing",
                      names[i], far, center, scaling.spread[i]));
      return;
    }
  };
  look(all.inputs, model.parts().input_scaling, model.schema().inputs);
  look(all.targets, model.parts().output_scaling, model.schema().targets);
}

void warn_of_poor_fit(const TrainResult& result, std::vector<std::string>& warnings) {
  constexpr double least_skill = 0.1;
  const bool poor = skill_of(result.validation.value_or(result.train)).value_or(1) < least_skill;
  // Outliers, which these losses pass over, would decide R².
  const bool robust = result.options.loss == Loss::huber || result.options.loss == Loss::mae;
  if (!poor || robust || !warnings.empty()) return;
  warnings.push_back(fmt::format(
      "on the {} rows, the model does hardly better than a constant. Either the inputs say little "
      "about the target, or it needs more --epochs, more --hidden units or another --trainer",
      result.validation ? "validation" : "training"));
}

void warn_of_short_time(std::size_t left_out, std::size_t wanted, std::string_view kind,
                        std::vector<std::string>& warnings) {
  warnings.push_back(
      fmt::format("--time ran out after {} of the {} {}; give more, or ask for fewer",
                  wanted - left_out, wanted, kind));
}

void warn_of_lost_progress(double first_loss, double last_loss, const TrainOptions& options,
                           std::vector<std::string>& warnings) {
  if (last_loss <= 1.1 * first_loss) return;
  warnings.push_back(fmt::format(
      "the training loss rose from {:.5g} to {:.5g}, so the model that this run began with fits "
      "better; try more epochs{}",
      first_loss, last_loss,
      options.rate.empty() ? ""
                           : fmt::format(", or a rate below {}", std::ranges::max(options.rate))));
}

}  // namespace vecprop
