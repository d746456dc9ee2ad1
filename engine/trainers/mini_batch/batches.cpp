#include "engine/trainers/mini_batch/batches.hpp"

#include "engine/objective/sweep.hpp"
#include "engine/parallel/ranks.hpp"
#include "engine/parallel/subnormals.hpp"

namespace vecprop {
namespace {

using kernels::Goal;

/// A batch of more tiles than this is summed like a whole data set.
constexpr std::size_t max_tiles = 32;
/// The forward work of a step, in multiply-adds, that makes one more thread pay: for whole tiles,
/// and for parts of one, whose values must then cross between cores.
constexpr std::size_t min_work_of_a_shard = 100'000;
constexpr std::size_t min_work_of_a_part = 160'000;
/// A larger gradient would push the weights and moments out of the second-level cache.
constexpr std::size_t max_whole_gradient_bytes = 160 << 10;

/// One thread adds tile after tile to one gradient.
template <class T>
class Serial final : public BatchLearner<T> {
 public:
  explicit Serial(const TrainerContext<T>& context)
      : BatchLearner<T>(context),
        space_(this->workspace(Use::gradient)),
        gradient_(context.layout.size()) {}

  double learn(RowCursor& cursor, const Stretch& stretch, T* parameters) override {
    const FlushSubnormals flush;
    const kernels::Work<T> work = space_.work(parameters);
    return this->take_steps(cursor, stretch, [&] {
      double loss = 0;
      const std::size_t tiles = this->tiles_in(cursor.current());
      for (std::size_t tile = 0; tile < tiles; ++tile) {
        loss +=
            this->propagate(work, cursor, tile, 1,
                            tile == 0 ? Goal::set_gradient : Goal::add_gradient, gradient_.data());
      }
      this->rule_->apply(0, gradient_.size(), gradient_.data(), parameters);
      return loss;
    });
  }

 private:
  Workspace<T> space_;
  AlignedVector<T> gradient_;
};

/// A batch is summed like a whole data set.
template <class T>
class Swept final : public BatchLearner<T> {
 public:
  explicit Swept(const TrainerContext<T>& context)
      : BatchLearner<T>(context),
        sweep_(context.layout, context.kernels, context.workers, true),
        gradient_(context.layout.size()) {}

  double learn(RowCursor& cursor, const Stretch& stretch, T* parameters) override {
    double total = 0;
    for (std::size_t i = 0; i < stretch.steps; ++i, cursor.advance()) {
      // The rule comes last, so that a step that the pulse abandons leaves it as it was.
      const auto [loss, sums] =
          sweep_.gradient(this->context_.problem.examples(), RowSet(cursor.current()), parameters,
                          this->context_.pulse);
      this->begin_step(cursor, stretch.middle_of(i));
      const FlushSubnormals flush;
      std::visit(
          [&](const auto* values) { std::copy_n(values, gradient_.size(), gradient_.begin()); },
          sums);
      this->rule_->apply(0, gradient_.size(), gradient_.data(), parameters);
      total += loss;
    }
    return total;
  }

 private:
  Sweep<T> sweep_;
  AlignedVector<T> gradient_;
};

}  // namespace

template <Real T>
std::unique_ptr<Learner<T>> batch_learner(const TrainerContext<T>& context) {
  const std::size_t batch = context.options.batch.value_or(1);
  const std::size_t tiles = divide_up(batch, context.layout.tile_rows());
  if (tiles > max_tiles || !ranks().alone()) return std::make_unique<Swept<T>>(context);

  const bool large = context.layout.size() * sizeof(T) > max_whole_gradient_bytes;
  const auto members = [&](std::size_t min_work) {
    return std::clamp<std::size_t>(
        std::max<std::size_t>(batch, 16) * context.layout.row_cost() / min_work, 1,
        context.workers.threads());
  };
  const std::size_t shards =
      std::min(members(min_work_of_a_shard), batch / context.layout.tile_rows());
  if (large || members(min_work_of_a_part) > std::max<std::size_t>(shards, 1)) {
    return block_learner(context, members(min_work_of_a_part));
  }
  return shards > 1 ? shard_learner(context, shards) : std::make_unique<Serial<T>>(context);
}

template std::unique_ptr<Learner<float>> batch_learner(const TrainerContext<float>&);
template std::unique_ptr<Learner<double>> batch_learner(const TrainerContext<double>&);

}  // namespace vecprop
