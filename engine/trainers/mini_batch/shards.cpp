#include "engine/parallel/crew.hpp"
#include "engine/trainers/mini_batch/batches.hpp"

namespace vecprop {
namespace {

using kernels::Goal;

template <class T>
class Shards final : public BatchLearner<T> {
 public:
  Shards(const TrainerContext<T>& context, std::size_t members)
      : BatchLearner<T>(context),
        crew_(members),
        shards_(divide_up(this->batch_, this->tile_rows_),
                {AlignedVector<T>(context.layout.size())}),
        total_(context.layout.size()) {
    for (std::size_t i = 0; i < members; ++i) spaces_.push_back(this->workspace(Use::gradient));
  }

  double learn(RowCursor& cursor, const Stretch& stretch, T* parameters) override {
    return crew_.assemble(this->context_.workers, [&] {
      return this->take_steps(cursor, stretch, [&] { return step(cursor, parameters); });
    });
  }

 private:
  struct alignas(128) Shard {
    AlignedVector<T> gradient;
    double loss = 0;
  };

  double step(const RowCursor& cursor, T* parameters) {
    const std::size_t tiles = this->tiles_in(cursor.current());
    crew_.run([&](std::size_t member) {
      for (std::size_t tile = member; tile < tiles; tile += crew_.size()) {
        shards_[tile].loss =
            this->propagate(spaces_[member].work(parameters), cursor, tile, crew_.size(),
                            Goal::set_gradient, shards_[tile].gradient.data());
      }
    });
    crew_.run([&](std::size_t member) { update(tiles, member, parameters); });
    double loss = 0;
    for (std::size_t tile = 0; tile < tiles; ++tile) loss += shards_[tile].loss;
    return loss;
  }

  /// Where a member's parameters begin. A rule takes the first layer's weights in whole lines.
  [[nodiscard]] std::size_t cut(std::size_t member) const {
    const kernels::LayerPlan& first = this->context_.layout.layers()[0];
    const std::size_t at = total_.size() * member / crew_.size();
    return at < first.biases ? at / first.stride * first.stride : padded<T>(at);
  }

  void update(std::size_t tiles, std::size_t member, T* parameters) {
    const std::size_t begin = cut(member);
    const std::size_t count = cut(member + 1) - begin;
    T* total = total_.data() + begin;
    std::copy_n(shards_[0].gradient.data() + begin, count, total);
    for (std::size_t tile = 1; tile < tiles; ++tile) {
      this->context_.kernels.add(count, shards_[tile].gradient.data() + begin, total);
    }
    this->rule_->apply(begin, begin + count, total, parameters);
  }

  Crew crew_;
  std::vector<Workspace<T>> spaces_;
  std::vector<Shard> shards_;
  AlignedVector<T> total_;
};

}  // namespace

template <Real T>
std::unique_ptr<Learner<T>> shard_learner(const TrainerContext<T>& context, std::size_t members) {
  return std::make_unique<Shards<T>>(context, members);
}

template std::unique_ptr<Learner<float>> shard_learner(const TrainerContext<float>&, std::size_t);
template std::unique_ptr<Learner<double>> shard_learner(const TrainerContext<double>&, std::size_t);

}  // namespace vecprop
