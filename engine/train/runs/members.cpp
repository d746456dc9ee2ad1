#include "engine/train/runs/members.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <tuple>

#include "engine/evaluate/model_loss.hpp"
#include "engine/train/runs/side_by_side.hpp"
#include "engine/trainers/traits.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

/// The best restart of one member so far, whatever the order in which they end.
class BestRestart {
 public:
  void enter(Outcome outcome, double loss, std::size_t restart) {
    const Rank rank{outcome.stop == Stop::interrupted, outcome.stop != Stop::goal, loss, restart};
    const std::lock_guard lock(mutex_);
    if (best_ && rank_ < rank) return;
    best_ = std::move(outcome);
    rank_ = rank;
  }

  /// A start that diverges only loses, as long as another is left.
  void diverged(std::size_t restart) {
    if (restart == 0) divergence_ = std::current_exception();
  }

  /// Empty if no restart was begun.
  [[nodiscard]] std::optional<Outcome> winner() && {
    if (!best_ && divergence_) std::rethrow_exception(divergence_);
    return std::move(best_);
  }

 private:
  using Rank = std::tuple<bool, bool, double, std::size_t>;

  std::mutex mutex_;
  std::optional<Outcome> best_;
  Rank rank_;
  std::exception_ptr divergence_;
};

/// The first run is the one that the options would give without members or restarts.
std::uint64_t seed_of(std::uint64_t seed, std::size_t member, std::size_t restart) {
  if (member == 0 && restart == 0) return seed;
  return Random(seed, Stream::runs, restart * max_members + member).bits();
}

Outcome run(const Model& start, const Network& first, const Split& split,
            const TrainOptions& options, const Resources& resources, std::string* memory) {
  const Loss loss = options.loss.value_or(Loss::mse);
  const Problem training(start, split.train, loss, resources.workers);
  std::optional<Problem> validation;
  if (split.validation && !options.keep_last)
    validation.emplace(start, *split.validation, loss, resources.workers);
  return run_loop(first, training, validation ? &*validation : nullptr, options, resources, memory);
}

/// On the validation rows if there are any.
double score_of(const Model& start, const Outcome& outcome, const Split& split,
                const TrainOptions& options, const Resources& resources) {
  if (!split.validation) return outcome.loss;
  const Model model({{outcome.network},
                     start.schema(),
                     start.parts().input_scaling,
                     start.parts().output_scaling});
  return model_loss(model, *split.validation, options.loss.value_or(Loss::mse), resources.table,
                    resources.workers);
}

}  // namespace

Members train_members(const Model& start, bool warm_start, std::size_t count,
                      const std::vector<Split>& splits, const TrainOptions& options,
                      const Resources& resources, std::span<std::string> memories) {
  const std::size_t restarts = options.restarts.value_or(1);
  const Jobs jobs{count * restarts, runs_in_memory(options.trainer, start.network().shape())};
  std::vector<BestRestart> best(count);
  std::atomic<std::size_t> finished = 0;
  const auto job = [&](std::size_t index, const Resources& own) {
    const std::size_t member = index % count;
    const std::size_t restart = index / count;
    const Split& split = splits[member % splits.size()];
    TrainOptions chosen = options;
    chosen.seed = seed_of(options.seed, member, restart);
    const Network& form = start.network();
    const Network first = warm_start || index == 0
                              ? start.network(member)
                              : Network::random(form.shape(), form.precision(),
                                                options.init.value_or(Init{}), chosen.seed);
    try {
      Outcome outcome =
          run(start, first, split, chosen, own, memories.empty() ? nullptr : &memories[member]);
      if (outcome.stop != Stop::interrupted) ++finished;
      const double score = restarts == 1 ? 0 : score_of(start, outcome, split, options, own);
      best[member].enter(std::move(outcome), score, restart);
    } catch (const DivergenceError&) {
      if (restarts == 1) throw;
      ++finished;
      best[member].diverged(restart);
    }
  };
  const std::size_t left_out = side_by_side(jobs, resources, job);

  Members members{
      .kept = {}, .interrupted = finished + left_out < jobs.count, .left_out = left_out};
  for (std::size_t member = 0; member < count; ++member) {
    if (auto outcome = std::move(best[member]).winner()) {
      members.kept.push_back({std::move(*outcome), member % splits.size()});
    }
  }
  const auto cut_short = [](const Member& member) {
    return member.outcome.stop == Stop::interrupted;
  };
  if (!std::ranges::all_of(members.kept, cut_short)) std::erase_if(members.kept, cut_short);
  return members;
}

}  // namespace vecprop
