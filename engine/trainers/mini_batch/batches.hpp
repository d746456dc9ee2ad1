#pragma once

#include <algorithm>
#include <memory>

#include "engine/network/workspace.hpp"
#include "engine/trainers/mini_batch/learner.hpp"
#include "engine/trainers/mini_batch/rules.hpp"

// Mini-batch steps. Serial, Shards and Blocks add up the gradients of a batch's tiles in order and
// give the same bits, so the choice among them may depend on the threads. Swept, and the kernels
// for few rows, add in other orders, so the shape and the batch alone must select them.

namespace vecprop {

/// Whether a batch would leave so much of a tile empty that it is faster with units in lanes.
template <Real T>
[[nodiscard]] bool takes_few_rows(const TrainerContext<T>& context) {
  const std::size_t batch = context.options.batch.value_or(1);
  const std::size_t layer_cost = context.layout.row_cost() / context.layout.layers().size();
  return batch == 1 || (batch <= context.kernels.row_multiple / 2 && layer_cost >= 40 * batch);
}

/// What all ways share: the rule, and the loop over steps.
template <class T>
class BatchLearner : public Learner<T> {
 public:
  [[nodiscard]] std::size_t step_rows() const final { return batch_; }
  void visit(Archive& archive) final { rule_->visit(archive); }

 protected:
  explicit BatchLearner(const TrainerContext<T>& context)
      : context_(context),
        batch_(context.options.batch.value_or(1)),
        tile_rows_(std::min(batch_, context.layout.tile_rows())),
        few_(takes_few_rows(context)),
        rule_(make_rule(context)) {}

  /// `step` works out one batch, applies the rule and returns the loss.
  template <class Step>
  double take_steps(RowCursor& cursor, const Stretch& stretch, const Step& step) {
    double loss = 0;
    for (std::size_t i = 0; i < stretch.steps; ++i, cursor.advance()) {
      begin_step(cursor, stretch.middle_of(i));
      loss += step();
    }
    return loss;
  }

  void begin_step(const RowCursor& cursor, double position) {
    rule_->begin_step(rate_factor(context_.options.schedule.value_or(Schedule::constant), position),
                      context_.problem.factor(cursor.current().count));
  }

  [[nodiscard]] std::size_t tiles_in(const kernels::Pick& batch) const {
    return batch.count <= tile_rows_ ? 1 : divide_up(batch.count, tile_rows_);
  }

  /// Empty past the end of the batch.
  [[nodiscard]] kernels::Pick tile_of(const kernels::Pick& batch, std::size_t tile) const {
    const std::size_t first = std::min(batch.count, tile * tile_rows_);
    return RowSet::part_of(batch, first, std::min(tile_rows_, batch.count - first));
  }

  /// One tile, by a thread that takes every `step`-th.
  double propagate(const kernels::Work<T>& work, const RowCursor& cursor, std::size_t tile,
                   std::size_t step, kernels::Goal goal, T* gradient) const {
    const kernels::Pick& batch = cursor.current();
    kernels::Pick next = tile_of(batch, tile + step);
    if (next.count == 0) next = tile_of(cursor.next(), step == 1 ? 0 : tile % step);
    const auto kernel = few_ ? context_.kernels.propagate_few : context_.kernels.propagate;
    return kernel(work, context_.problem.examples(), tile_of(batch, tile), next, goal, gradient);
  }

  [[nodiscard]] Workspace<T> workspace(Use use) const {
    return {context_.layout, context_.kernels, few_ ? Use::online : use, tile_rows_};
  }

  TrainerContext<T> context_;
  std::size_t batch_;
  std::size_t tile_rows_;
  bool few_;
  std::unique_ptr<Rule<T>> rule_;
};

/// For small networks: a crew shares out the tiles, each with a gradient of its own, and then
/// shares out the parameters to add those up.
template <Real T>
[[nodiscard]] std::unique_ptr<Learner<T>> shard_learner(const TrainerContext<T>& context,
                                                        std::size_t members);

/// For large networks or few tiles: a crew shares out the rows to find the deltas, and then blocks
/// of parameters, whose gradient is made and used while it is in cache.
template <Real T>
[[nodiscard]] std::unique_ptr<Learner<T>> block_learner(const TrainerContext<T>& context,
                                                        std::size_t members);

}  // namespace vecprop
