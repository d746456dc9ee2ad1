#include "engine/train/fit.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "engine/data/class_weights.hpp"
#include "engine/evaluate/metrics.hpp"
#include "engine/evaluate/model_loss.hpp"
#include "engine/network/layout.hpp"
#include "engine/train/runs/members.hpp"
#include "engine/train/runs/side_by_side.hpp"
#include "engine/train/setup/defaults.hpp"
#include "engine/train/setup/lasso.hpp"
#include "engine/train/setup/recipes.hpp"
#include "engine/train/setup/start.hpp"
#include "engine/train/warnings.hpp"
#include "vecprop/error.hpp"
#include "vecprop/names.hpp"

namespace vecprop {
namespace {

class Fit {
 public:
  Fit(const CheckedData& data, TrainOptions& options, const Resources& resources)
      : data_(data),
        options_(options),
        resources_(resources),
        members_(members_of(options, data)),
        splits_(splits_of(data, options, members_)),
        trained_(splits_.size() == 1 ? splits_[0].train : data.rows),
        weights_(options.class_weights, data.schema, trained_),
        ranges_(ranges_of(trained_, data.schema, resources.workers)),
        start_(starting_model(data, trained_, ranges_, options)) {
    std::size_t rows = 0;
    for (const Split& split : splits_) rows = std::max(rows, split.train.rows.count());
    const bool automatic = options.trainer == Trainer::automatic;
    choose_training(options, start_, rows, splits_[0].validation && !options.keep_last,
                    data.from.has_value());
    if (automatic && options.trainer == Trainer::adam && may_take_lasso(options, data) &&
        !is_narrow(start_.network().shape(), 0)) {
      options.input_lasso =
          automatic_lasso(splits_[0].train, ranges_.inputs, options.batch.value());
    }
  }

  [[nodiscard]] TrainResult run() {
    check_held_rows();
    std::vector<Split> splits = splits_;
    for (auto& [train, validation] : splits) {
      train = weights_.applied(std::move(train));
      if (validation) validation = weights_.applied(std::move(*validation));
    }
    const auto began = std::chrono::steady_clock::now();
    const Members members =
        train_members(start_, data_.from.has_value(), members_, splits, options_, resources_);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
    TrainResult result = summary_of(members);
    result.seconds = resources_.checkpoint.earlier_seconds() + taken.count();
    return result;
  }

 private:
  /// A held-out row that overflows would otherwise show only after the run, and cost its model.
  void check_held_rows() {
    if (data_.test) static_cast<void>(metrics_of({{start_, *data_.test}}, "test"));
    for (const Split& split : splits_) {
      if (!split.validation || std::isfinite(loss_of(start_, *split.validation))) continue;
      static_cast<void>(metrics_of({{start_, *split.validation}}, "validation"));
      throw DataError(
          fmt::format("validation data: the loss is too large for {} before any training; "
                      "look for an outlier, or scale the values",
                      name_of(start_.network().precision())));
    }
  }

  /// Of the members that trained on one split, or of all.
  [[nodiscard]] Model model_of(const Members& members, std::optional<std::size_t> split) const {
    ModelParts parts{{},
                     data_.schema,
                     start_.parts().input_scaling,
                     start_.parts().output_scaling,
                     settings_of(options_)};
    for (const Member& member : members.kept) {
      if (split.value_or(member.split) == member.split)
        parts.networks.push_back(member.outcome.network);
    }
    return Model(std::move(parts));
  }

  /// Each row is scored by the members that never trained on it.
  void validate(const Members& members, TrainResult& result) {
    std::vector<Trial> trials;
    double loss = 0;
    double weight = 0;
    for (std::size_t i = 0; i < splits_.size(); ++i) {
      const std::optional<Sample>& rows = splits_[i].validation;
      if (!rows || !std::ranges::contains(members.kept, i, &Member::split)) continue;
      trials.push_back({model_of(members, i), *rows});
      // A loss that is a mean counts by its rows.
      const double part = options_.loss == Loss::half_sse
                              ? 1
                              : total_weight(weights_.applied(*rows), resources_.workers);
      loss += part * loss_of(trials.back().model, *rows);
      weight += part;
    }
    if (trials.empty()) return;
    result.validation = metrics_of(trials, "validation");
    result.validation_loss = loss / weight;
  }

  [[nodiscard]] TrainResult summary_of(const Members& members) {
    TrainResult result{members.kept[0].outcome, model_of(members, std::nullopt), options_};
    for (const Member& member : members.kept) result.parts.push_back(member.split);
    if (members_ > 1) {
      for (const Member& member : members.kept) {
        result.members.push_back(member.outcome);
        if (result.stop == Stop::goal) result.stop = member.outcome.stop;
      }
    }
    if (members.left_out > 0) result.stop = Stop::time;
    if (members.interrupted) result.stop = Stop::interrupted;

    result.train = metrics_of({{result.model, trained_}}, "training");
    const bool estimated = trained_.rows.count() > most_rows_of_a_last_loss &&
                           members.kept[0].outcome.stop != Stop::goal;
    if (members_ > 1 || estimated) result.loss = training_loss(result);
    validate(members, result);
    if (data_.test) {
      result.test = metrics_of({{result.model, *data_.test}}, "test");
      result.test_loss = loss_of(result.model, *data_.test);
    }
    warn_of_unreachable_targets(result.model, ranges_, result.warnings);
    if (options_.scale == Scale::robust)
      warn_of_wild_values(result.model, ranges_, result.warnings);
    warn_of_poor_fit(result, result.warnings);
    if (data_.from) {
      warn_of_lost_progress(loss_of(start_, trained_), result.loss, options_, result.warnings);
    }
    if (members.left_out > 0) {
      warn_of_short_time(members.left_out, members_ * options_.restarts.value_or(1), "networks",
                         result.warnings);
    }
    return result;
  }

  [[nodiscard]] double training_loss(const TrainResult& result) {
    const std::optional<double> known =
        loss_from_metrics(result.model, result.train, options_.loss.value_or(Loss::mse));
    return known && !options_.class_weights ? *known : loss_of(result.model, trained_);
  }

  [[nodiscard]] double loss_of(const Model& model, const Sample& sample) {
    return model_loss(model, weights_.applied(sample), options_.loss.value_or(Loss::mse),
                      resources_.table, resources_.workers);
  }

  [[nodiscard]] Metrics metrics_of(const std::vector<Trial>& trials, std::string_view name) const {
    try {
      return evaluate(trials, resources_.table, resources_.workers);
    } catch (const DataError& error) {
      throw DataError(fmt::format("{} data: {}", name, error.what()));
    }
  }

  const CheckedData& data_;
  const TrainOptions& options_;
  const Resources& resources_;
  std::size_t members_;
  std::vector<Split> splits_;
  const Sample& trained_;  ///< the rows that some member trains on
  Weighing weights_;
  Ranges ranges_;  ///< of `trained_`
  Model start_;
};

}  // namespace

TrainResult fit(const CheckedData& data, const TrainOptions& options, const Resources& resources) {
  const std::vector<TrainOptions> recipes = recipes_for(options, data, resources.workers);
  const auto began = std::chrono::steady_clock::now();
  std::vector<TrainResult> results;
  bool complete = false;
  const auto job = [&](std::size_t i, const Resources& own) {
    complete = i + 1 == recipes.size();
    if (complete && i > 0 && is_last_recipe_futile(results)) return;
    TrainOptions chosen = recipes[i];
    choose_validation(chosen, data);
    TrainResult result = Fit(data, chosen, own).run();
    if (result.stop == Stop::interrupted) complete = false;
    // An unfinished ensemble is scored on only some of the rows, so it counts only if it is alone.
    if (result.stop == Stop::interrupted && i > 0) return;
    results.push_back(std::move(result));
  };
  // Their lengths differ widely, so they go in turn, and their members side by side.
  side_by_side({.count = recipes.size(), .most_at_once = 1}, resources, job);
  if (recipes.size() == 1) return std::move(results[0]);

  TrainResult best =
      std::move(*std::ranges::min_element(results, {}, &TrainResult::validation_loss));
  best.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  best.seconds += resources.checkpoint.earlier_seconds();
  best.recipes = results.size();
  if (!complete) best.stop = Stop::interrupted;
  return best;
}

}  // namespace vecprop
