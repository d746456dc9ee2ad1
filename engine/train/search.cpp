#include "vecprop/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>

#include "engine/backend.hpp"
#include "engine/data/holdout.hpp"
#include "engine/train/checkpoint/identity.hpp"
#include "engine/train/fit.hpp"
#include "engine/train/runs/side_by_side.hpp"
#include "engine/train/setup/defaults.hpp"
#include "engine/train/warnings.hpp"
#include "engine/trainers/traits.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

/// Below this, one validation set ranks mostly by luck.
constexpr std::size_t min_rows_for_one_set = 500;
constexpr std::size_t usual_folds = 5;
constexpr double usual_validation = 0.2;

/// One size on one set of held-out rows.
struct Score {
  double loss = std::numeric_limits<double>::infinity();
  std::optional<double> rmse = {};
  std::optional<double> accuracy = {};
  double seconds = 0;
  double weight = 1;  ///< of its rows together
};

Score score_of(const std::optional<double>& loss, const std::optional<Metrics>& metrics,
               double seconds) {
  if (!loss || !metrics) {
    throw UsageError("search needs rows to rank by; give --folds, or a --validation above 0");
  }
  Score score{.loss = *loss, .seconds = seconds};
  if (metrics->regression) score.rmse = metrics->regression->rmse;
  if (metrics->classification) score.accuracy = metrics->classification->accuracy;
  return score;
}

Candidate candidate_of(Shape shape, const std::vector<Score>& scores) {
  Candidate candidate{std::move(shape)};
  const auto count = static_cast<double>(scores.size());
  double weight = 0;
  for (const Score& score : scores) {
    weight += score.weight;
    candidate.loss += score.loss / count;
    candidate.seconds += score.seconds;
  }
  if (std::isinf(candidate.loss)) return candidate;
  double squares = 0;
  for (const Score& score : scores) {
    squares += std::pow(score.loss - candidate.loss, 2);
    // Errors are pooled: a mean of RMSEs is too low, and with one row a fold it is the MAE.
    const double share = score.weight / weight;
    if (score.rmse)
      candidate.rmse = std::hypot(candidate.rmse.value_or(0), std::sqrt(share) * *score.rmse);
    if (score.accuracy)
      candidate.accuracy = candidate.accuracy.value_or(0) + share * *score.accuracy;
  }
  if (count > 1) candidate.standard_error = std::sqrt(squares / (count - 1) / count);
  return candidate;
}

class Search {
 public:
  Search(const CheckedData& data, const TrainOptions& options, const SearchOptions& search)
      : data_(data), options_(options), sizes_(search.sizes) {
    if (sizes_.empty())
      sizes_ = options.hidden ? std::vector<Hidden>{*options.hidden} : sizes_to_search(options);
    // The smallest go first, so that an interruption finds some finished.
    std::ranges::sort(sizes_, {}, [&](const Hidden& hidden) {
      return std::pair(shape_of(hidden).parameter_count(), hidden);
    });
    // A size that the trainer refuses must not show only after all others are trained.
    const Shape largest = shape_of(sizes_.back());
    check_memory(trainer_for(options), largest, members_of(options, data));
    fitting_ = runs_in_memory(trainer_for(options), largest);
    sizes_.erase(std::unique(sizes_.begin(), sizes_.end()), sizes_.end());

    const std::size_t rows = data.rows.rows.count();
    const bool given = data.validation || options.validation > 0;
    if (!search.folds && (given || (rows >= min_rows_for_one_set && !options.validation))) {
      if (!given) options_.validation = usual_validation;
      return;
    }
    const std::size_t folds = search.folds.value_or(std::min(usual_folds, rows));
    if (folds > rows) throw DataError(fmt::format("{} rows are too few for {} folds", rows, folds));
    folds_ = hold_out(data.rows, data.schema.classes.size(), 1 / static_cast<double>(folds), folds,
                      Purpose::fold, options.seed);
  }

  void identify(Identity& identity) const {
    std::vector<std::string> sizes;
    for (const Hidden& hidden : sizes_) {
      sizes.push_back(hidden.empty() ? "none" : fmt::format("{}", fmt::join(hidden, "x")));
    }
    identity.settings["sizes"] = fmt::format("{}", fmt::join(sizes, ","));
    if (!folds_.empty()) identity.settings["folds"] = std::to_string(folds_.size());
  }

  SearchResult run(const Resources& resources, const Callback& finishing) && {
    const std::size_t tries = std::max<std::size_t>(folds_.size(), 1);
    const std::size_t count = sizes_.size() * tries;
    const Jobs jobs{.count = count, .most_at_once = fitting_, .essential = tries};
    // After folds, the run on all rows takes one more round of the time.
    const auto rounds = static_cast<double>(rounds_of(jobs, resources));
    const auto time_of = [&](double part) {
      return options_.time
                 ? std::optional(*options_.time * part / (rounds + (folds_.empty() ? 0 : 1)))
                 : std::nullopt;
    };
    std::vector<std::optional<Score>> scores(count);
    const auto job = [&](std::size_t index, const Resources& own) {
      try {
        scores[index] = attempt(index / tries, index % tries, own);
      } catch (const DivergenceError&) {
        scores[index] = Score{};
        if (index == 0) divergence_ = std::current_exception();
      }
    };
    const std::size_t left_out = side_by_side(jobs, resources.within(time_of(rounds)), job);
    const bool interrupted =
        static_cast<std::size_t>(std::ranges::count_if(scores, std::logical_not())) > left_out;
    const std::optional<std::string> unsaved = resources.checkpoint.flush();

    std::vector<Candidate> ranking = rank(scores, tries);
    if (ranking.empty()) {
      throw Error(
          fmt::format("the search was interrupted before any size was finished{}",
                      resources.checkpoint
                          ? "; " + unsaved.value_or("the same command goes on from its checkpoint")
                          : ""));
    }
    if (std::isinf(ranking[0].loss) && divergence_) std::rethrow_exception(divergence_);
    if (!best_) {
      Hidden hidden;
      for (const Layer& layer : ranking[0].shape.layers) hidden.push_back(layer.units);
      hidden.pop_back();
      const auto size =
          static_cast<std::size_t>(std::ranges::find(sizes_, hidden) - sizes_.begin());
      // After an interruption, the finished sizes still deserve their model.
      const Resources last{resources.table, resources.workers,
                           interrupted ? finishing : resources.callback,
                           resources.checkpoint.part(count + size)};
      best_ = fit(data_, sized(options_, hidden), last.within(time_of(1)));
    }
    if (interrupted) best_->stop = Stop::interrupted;
    if (left_out > 0) {
      warn_of_short_time(sizes_.size() - ranking.size(), sizes_.size(), "sizes", best_->warnings);
    }
    return {std::move(ranking), folds_.size(), std::move(*best_)};
  }

 private:
  static TrainOptions sized(TrainOptions options, const Hidden& hidden) {
    options.hidden = hidden;
    if (hidden.empty()) options.activation.clear();
    return options;
  }

  [[nodiscard]] Shape shape_of(const Hidden& hidden) const {
    TrainOptions options = sized(options_, hidden);
    return choose_shape(options, data_.schema);
  }

  /// Empty if it was interrupted.
  std::optional<Score> attempt(std::size_t size, std::size_t fold, const Resources& resources) {
    CheckedData data = data_;
    if (!folds_.empty()) {
      data.test = folds_[fold];
      data.rows = data.rows.without(folds_[fold]);
    }
    TrainResult result = fit(data, sized(options_, sizes_[size]), resources);
    if (result.stop == Stop::interrupted) return std::nullopt;
    if (!folds_.empty()) {
      Score score = score_of(result.test_loss, result.test, result.seconds);
      score.weight = total_weight(folds_[fold], resources.workers);
      return score;
    }

    const Score score = score_of(result.validation_loss, result.validation, result.seconds);
    const std::pair place(score.loss, size);
    const std::lock_guard lock(mutex_);
    if (!best_ || place < best_place_) {
      best_ = std::move(result);
      best_place_ = place;
    }
    return score;
  }

  /// Of equal losses, the smaller network's comes first.
  [[nodiscard]] std::vector<Candidate> rank(const std::vector<std::optional<Score>>& scores,
                                            std::size_t tries) const {
    std::vector<Candidate> ranking;
    for (std::size_t size = 0; size < sizes_.size(); ++size) {
      std::vector<Score> finished;
      for (const std::optional<Score>& score : std::span(scores).subspan(size * tries, tries)) {
        if (score) finished.push_back(*score);
      }
      if (finished.size() == tries)
        ranking.push_back(candidate_of(shape_of(sizes_[size]), finished));
    }
    std::ranges::stable_sort(ranking, {}, &Candidate::loss);
    return ranking;
  }

  const CheckedData& data_;
  TrainOptions options_;
  std::vector<Hidden> sizes_;
  std::vector<Sample> folds_;
  std::size_t fitting_;  ///< runs, side by side in memory

  std::mutex mutex_;
  std::optional<TrainResult> best_;
  std::pair<double, std::size_t> best_place_;
  std::exception_ptr divergence_;
};

}  // namespace

SearchResult search(const TrainData& data, const TrainOptions& options, const SearchOptions& search,
                    Execution execution, const Callback& callback,
                    const Checkpointing& checkpointing, const Callback& finishing) {
  check_options(options, search);
  if (data.from) throw UsageError("search tries new networks, so it cannot go on from a model");
  const kernels::Table& table = table_of(execution.backend);
  Workers workers(execution.threads);
  const CheckedData checked = checked_data(data, options, workers);
  Search job(checked, options, search);
  CheckpointSlot checkpoint;
  if (!checkpointing.file.empty()) {
    Identity identity = identity_of(data, options, execution.backend, workers);
    job.identify(identity);
    checkpoint = CheckpointSlot(checkpointing, identity);
  }
  SearchResult result = std::move(job).run({table, workers, callback, checkpoint}, finishing);
  result.best.checkpoint_error = checkpoint.flush();
  result.best.resumed = checkpoint.resumed();
  result.best.backend = resolve_backend(execution.backend);
  return result;
}

}  // namespace vecprop
