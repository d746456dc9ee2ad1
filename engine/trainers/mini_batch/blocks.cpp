#include "engine/parallel/crew.hpp"
#include "engine/trainers/mini_batch/batches.hpp"

namespace vecprop {
namespace {

using kernels::Goal;
using kernels::Pick;

/// The gradient of a block stays in the first-level cache until the rule has used it.
constexpr std::size_t block_bytes = 16 << 10;
/// Members take whole cache lines of a tile's lines.
constexpr std::size_t row_grain = kernels::line_values<float>;

template <class T>
class Blocks final : public BatchLearner<T> {
 public:
  Blocks(const TrainerContext<T>& context, std::size_t members)
      : BatchLearner<T>(context), crew_(members), shares_(members) {
    for (std::size_t row = 0; row < this->batch_; row += this->tile_rows_) {
      spaces_.push_back(this->workspace(Use::deltas));
    }
    for (std::size_t layer = 0; layer < context.layout.layers().size(); ++layer) share_out(layer);
  }

  double learn(RowCursor& cursor, const Stretch& stretch, T* parameters) override {
    return crew_.assemble(this->context_.workers, [&] {
      return this->take_steps(cursor, stretch, [&] { return step(cursor, parameters); });
    });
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
    /// One for each layer, whose gradient leaves its own padding untouched and so zero.
    std::vector<AlignedVector<T>> sums;
  };

  /// Cuts a layer into blocks, and gives each member a near-equal run of all blocks.
  void share_out(std::size_t index) {
    const Layout<T>& layout = this->context_.layout;
    const kernels::LayerPlan& layer = layout.layers()[index];
    const std::size_t lines = layer.inputs + 1;
    // Register tiles are 6 or 8 lines tall.
    const std::size_t height = divide_up(block_bytes, 24 * layer.stride * sizeof(T)) * 24;
    for (std::size_t first = 0; first < lines;) {
      const std::size_t count = layer.narrow ? lines : std::min(height, lines - first);
      const std::size_t begin = layer.weights + first * layer.stride;
      const std::size_t end = layer.narrow ? layout.end_of(index) : begin + count * layer.stride;
      Share& share = shares_[(begin + end) / 2 * crew_.size() / layout.size()];
      share.blocks.push_back({index, {first, count}, begin, end});
      share.sums.resize(index + 1);
      share.sums[index].resize(std::max(share.sums[index].size(), end - begin));
      first += count;
    }
  }

  double step(const RowCursor& cursor, T* parameters) {
    const Pick& batch = cursor.current();
    const auto update_all = [&] {
      crew_.run([&](std::size_t member) { update(batch, member, parameters); });
    };
    if (this->few_) {
      const double loss =
          this->propagate(spaces_[0].work(parameters), cursor, 0, 1, Goal::deltas, nullptr);
      update_all();
      return loss;
    }
    crew_.run([&](std::size_t member) { find_deltas(cursor, member, parameters); });
    update_all();
    double loss = 0;
    for (std::size_t tile = 0; tile < this->tiles_in(batch); ++tile) {
      loss += this->context_.kernels.tile_loss(spaces_[tile].work(parameters),
                                               this->tile_of(batch, tile).count);
    }
    return loss;
  }

  void find_deltas(const RowCursor& cursor, std::size_t member, const T* parameters) {
    const std::size_t tile_rows = this->tile_rows_;
    const Pick& batch = cursor.current();
    const std::size_t grains = divide_up(batch.count, row_grain);
    const std::size_t begin = grains * member / crew_.size() * row_grain;
    const std::size_t end = std::min(batch.count, grains * (member + 1) / crew_.size() * row_grain);
    // The member's rows from `first` to the end of their tile.
    const auto piece = [&](const Pick& rows, std::size_t first) {
      const std::size_t stop = std::min({rows.count, end, (first / tile_rows + 1) * tile_rows});
      return first < stop ? RowSet::part_of(rows, first, stop - first) : Pick{};
    };
    for (std::size_t first = begin; first < end;) {
      const Pick rows = piece(batch, first);
      kernels::Work<T> work = spaces_[first / tile_rows].work(parameters);
      work.first_row = first % tile_rows;
      first += rows.count;
      this->context_.kernels.propagate(
          work, this->context_.problem.examples(), rows,
          first < end ? piece(batch, first) : piece(cursor.next(), begin), Goal::deltas, nullptr);
    }
  }

  void update(const Pick& batch, std::size_t member, T* parameters) {
    auto& [blocks, sums] = shares_[member];
    const std::size_t tiles = this->tiles_in(batch);
    const kernels::Kernels<T>& kernels = this->context_.kernels;
    const auto gradient = this->few_ ? kernels.gradient_few : kernels.gradient_lines;
    for (const Block& block : blocks) {
      for (std::size_t tile = 0; tile < tiles; ++tile) {
        gradient(spaces_[tile].work(parameters), block.layer, this->tile_of(batch, tile).count,
                 block.lines, tile == 0 ? Goal::set_gradient : Goal::add_gradient,
                 sums[block.layer].data());
      }
      this->rule_->apply(block.begin, block.end, sums[block.layer].data(), parameters);
    }
  }

  Crew crew_;
  std::vector<Workspace<T>> spaces_;
  std::vector<Share> shares_;
};

}  // namespace

template <Real T>
std::unique_ptr<Learner<T>> block_learner(const TrainerContext<T>& context, std::size_t members) {
  return std::make_unique<Blocks<T>>(context, members);
}

template std::unique_ptr<Learner<float>> block_learner(const TrainerContext<float>&, std::size_t);
template std::unique_ptr<Learner<double>> block_learner(const TrainerContext<double>&, std::size_t);

}  // namespace vecprop
