// Mini-batch steps. A batch's gradient is the sum of its tiles' gradients, in order. Each way of
// working below gives those same bits, so the choice among them may depend on the thread count.

#include <algorithm>
#include <numeric>

#include "engine/network/workspace.hpp"
#include "engine/parallel/crew.hpp"
#include "engine/train/learner.hpp"
#include "engine/train/rules.hpp"
#include "engine/train/sweep.hpp"

namespace vecprop {
namespace {

using kernels::Goal;
using kernels::Pick;

/// A batch of more tiles than this is summed like a whole data set, in f64.
constexpr std::size_t max_tiles = 32;
/// The forward work of a step, in multiply-adds, that makes another thread pay.
constexpr std::size_t min_work_of_a_member = 120'000;
/// A larger gradient would push the weights and moments out of the second-level cache.
constexpr std::size_t max_whole_gradient_bytes = 160 << 10;
/// Parts of a larger one are made and used while they are in the first-level cache.
constexpr std::size_t block_bytes = 16 << 10;

/// What all ways share: the rule, and the loop over steps.
template <class T>
class BatchLearner : public Learner<T> {
 public:
  [[nodiscard]] std::size_t step_rows() const final { return batch_; }

 protected:
  explicit BatchLearner(const Setting<T>& setting)
      : setting_(setting),
        batch_(setting.options.batch.value_or(1)),
        tile_rows_(std::min(batch_, setting.layout.tile_rows())),
        rule_(make_rule(setting)) {}

  /// `step` works out one batch, applies the rule and returns the loss.
  template <class Step>
  double take_steps(RowCursor& cursor, const Stretch& stretch, const Step& step) {
    const Schedule schedule = setting_.options.schedule.value_or(Schedule::constant);
    double loss = 0;
    for (std::size_t i = 0; i < stretch.steps; ++i, cursor.advance()) {
      rule_->begin_step(rate_factor(schedule, stretch.middle_of(i)),
                        setting_.problem.factor(cursor.current().count));
      loss += step();
    }
    return loss;
  }

  [[nodiscard]] std::size_t tiles_in(const Pick& batch) const {
    return batch.count <= tile_rows_ ? 1 : divide_up(batch.count, tile_rows_);
  }

  /// Empty past the end of the batch.
  [[nodiscard]] Pick tile_of(const Pick& batch, std::size_t tile) const {
    const std::size_t first = std::min(batch.count, tile * tile_rows_);
    return RowSet::part_of(batch, first, std::min(tile_rows_, batch.count - first));
  }

  /// One tile, by a thread that takes every `step`-th.
  double propagate(const kernels::Work<T>& work, const RowCursor& cursor, std::size_t tile,
                   std::size_t step, Goal goal, T* gradient) const {
    const Pick& batch = cursor.current();
    Pick next = tile_of(batch, tile + step);
    if (next.count == 0) next = tile_of(cursor.next(), step == 1 ? 0 : tile % step);
    return setting_.kernels.propagate(work, setting_.problem.examples(), tile_of(batch, tile), next,
                                      goal, gradient);
  }

  [[nodiscard]] Workspace<T> workspace(Use use) const {
    return {setting_.layout, setting_.kernels, use, tile_rows_};
  }

  Setting<T> setting_;
  std::size_t batch_;
  std::size_t tile_rows_;
  std::unique_ptr<Rule<T>> rule_;
};

/// One thread adds tile after tile to one gradient.
template <class T>
class Serial final : public BatchLearner<T> {
 public:
  explicit Serial(const Setting<T>& setting)
      : BatchLearner<T>(setting),
        space_(this->workspace(Use::gradient)),
        gradient_(setting.layout.size()) {}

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

/// A crew splits first the tiles, then the parameters.
template <class T>
class TwoPhases : public BatchLearner<T> {
 public:
  double learn(RowCursor& cursor, const Stretch& stretch, T* parameters) final {
    double loss = 0;
    crew_.assemble(this->setting_.workers, [&] {
      loss = this->take_steps(cursor, stretch, [&] { return step(cursor, parameters); });
    });
    return loss;
  }

 protected:
  TwoPhases(const Setting<T>& setting, std::size_t members)
      : BatchLearner<T>(setting),
        crew_(members),
        losses_(divide_up(this->batch_, this->tile_rows_)) {}

  virtual double work_out(const RowCursor& cursor, std::size_t tile, std::size_t member,
                          const T* parameters) = 0;
  virtual void update(const Pick& batch, std::size_t member, T* parameters) = 0;

  [[nodiscard]] std::size_t members() const { return crew_.size(); }
  [[nodiscard]] std::size_t most_tiles() const { return losses_.size(); }

 private:
  double step(const RowCursor& cursor, T* parameters) {
    const std::size_t tiles = this->tiles_in(cursor.current());
    crew_.run([&](std::size_t member) {
      for (std::size_t tile = member; tile < tiles; tile += members()) {
        losses_[tile].value = work_out(cursor, tile, member, parameters);
      }
    });
    crew_.run([&](std::size_t member) { update(cursor.current(), member, parameters); });
    double loss = 0;
    for (std::size_t tile = 0; tile < tiles; ++tile) loss += losses_[tile].value;
    return loss;
  }

  struct alignas(128) TileLoss {
    double value = 0;
  };

  Crew crew_;
  std::vector<TileLoss> losses_;
};

/// For small networks: each tile has a gradient of its own, and the update adds them up.
template <class T>
class Shards final : public TwoPhases<T> {
 public:
  Shards(const Setting<T>& setting, std::size_t members)
      : TwoPhases<T>(setting, members),
        gradients_(this->most_tiles(), AlignedVector<T>(setting.layout.size())),
        total_(setting.layout.size()) {
    for (std::size_t i = 0; i < members; ++i) spaces_.push_back(this->workspace(Use::gradient));
  }

 private:
  double work_out(const RowCursor& cursor, std::size_t tile, std::size_t member,
                  const T* parameters) override {
    return this->propagate(spaces_[member].work(parameters), cursor, tile, this->members(),
                           Goal::set_gradient, gradients_[tile].data());
  }

  void update(const Pick& batch, std::size_t member, T* parameters) override {
    const auto cut = [&](std::size_t i) { return padded<T>(total_.size() * i / this->members()); };
    const std::size_t begin = cut(member);
    const std::size_t count = cut(member + 1) - begin;
    T* total = total_.data() + begin;
    std::copy_n(gradients_[0].data() + begin, count, total);
    for (std::size_t tile = 1; tile < this->tiles_in(batch); ++tile) {
      this->setting_.kernels.add(count, gradients_[tile].data() + begin, total);
    }
    this->rule_->apply(begin, begin + count, total, parameters);
  }

  std::vector<Workspace<T>> spaces_;
  std::vector<AlignedVector<T>> gradients_;
  AlignedVector<T> total_;
};

/// For large networks: tiles keep their deltas, and the gradient is made and used block by block.
template <class T>
class Blocks final : public TwoPhases<T> {
 public:
  Blocks(const Setting<T>& setting, std::size_t members)
      : TwoPhases<T>(setting, members), shares_(members) {
    const Layout<T>& layout = setting.layout;
    for (std::size_t i = 0; i < this->most_tiles(); ++i)
      spaces_.push_back(this->workspace(Use::deltas));
    for (std::size_t index = 0; index < layout.layers().size(); ++index) {
      const kernels::LayerPlan& layer = layout.layers()[index];
      const std::size_t lines = layer.inputs + 1;
      // Register tiles are 6 or 8 lines tall.
      const std::size_t height = divide_up(block_bytes, 24 * layer.stride * sizeof(T)) * 24;
      for (std::size_t first = 0; first < lines;) {
        const std::size_t count = layer.narrow ? lines : std::min(height, lines - first);
        const std::size_t begin = layer.weights + first * layer.stride;
        const std::size_t end = layer.narrow ? layout.end_of(index) : begin + count * layer.stride;
        Share& share = shares_[(begin + end) / 2 * members / layout.size()];
        share.blocks.push_back({index, {first, count}, begin, end});
        share.sums.resize(std::max(share.sums.size(), end - begin));
        first += count;
      }
    }
  }

 private:
  struct Block {
    std::size_t layer;
    kernels::Lines lines;
    std::size_t begin;
    std::size_t end;
  };
  struct Share {
    std::vector<Block> blocks;
    AlignedVector<T> sums;
  };

  double work_out(const RowCursor& cursor, std::size_t tile, std::size_t /*member*/,
                  const T* parameters) override {
    return this->propagate(spaces_[tile].work(parameters), cursor, tile, this->members(),
                           Goal::deltas, nullptr);
  }

  void update(const Pick& batch, std::size_t member, T* parameters) override {
    auto& [blocks, sums] = shares_[member];
    const std::size_t tiles = this->tiles_in(batch);
    for (const Block& block : blocks) {
      for (std::size_t tile = 0; tile < tiles; ++tile) {
        this->setting_.kernels.gradient_lines(
            spaces_[tile].work(parameters), block.layer, this->tile_of(batch, tile).count,
            block.lines, tile == 0 ? Goal::set_gradient : Goal::add_gradient, sums.data());
      }
      this->rule_->apply(block.begin, block.end, sums.data(), parameters);
    }
  }

  std::vector<Workspace<T>> spaces_;
  std::vector<Share> shares_;
};

template <class T>
class Swept final : public BatchLearner<T> {
 public:
  explicit Swept(const Setting<T>& setting)
      : BatchLearner<T>(setting), sweep_(setting.layout, setting.kernels, setting.workers, true) {}

  double learn(RowCursor& cursor, const Stretch& stretch, T* parameters) override {
    return this->take_steps(cursor, stretch, [&] {
      const double loss = sweep_.gradient(this->setting_.problem.examples(),
                                          RowSet(cursor.current()), parameters, wide_);
      const FlushSubnormals flush;
      gradient_.assign(wide_.begin(), wide_.end());
      this->rule_->apply(0, gradient_.size(), gradient_.data(), parameters);
      return loss;
    });
  }

 private:
  Sweep<T> sweep_;
  AlignedVector<double> wide_;
  AlignedVector<T> gradient_;
};

}  // namespace

template <Real T>
std::unique_ptr<Learner<T>> batch_learner(const Setting<T>& setting) {
  const std::size_t batch = setting.options.batch.value_or(1);
  const std::size_t tiles = divide_up(batch, setting.layout.tile_rows());
  if (tiles > max_tiles) return std::make_unique<Swept<T>>(setting);

  const std::size_t members = std::clamp<std::size_t>(
      batch * setting.layout.row_cost() / min_work_of_a_member, 1, setting.workers.threads());
  if (setting.layout.size() * sizeof(T) > max_whole_gradient_bytes) {
    return std::make_unique<Blocks<T>>(setting, members);
  }
  if (std::min(members, tiles) == 1) return std::make_unique<Serial<T>>(setting);
  return std::make_unique<Shards<T>>(setting, std::min(members, tiles));
}

template std::unique_ptr<Learner<float>> batch_learner(const Setting<float>&);
template std::unique_ptr<Learner<double>> batch_learner(const Setting<double>&);

}  // namespace vecprop
