#include "engine/trainers/full_batch/curvature.hpp"

#include <algorithm>

#include "engine/parallel/reduce.hpp"
#include "engine/parallel/subnormals.hpp"

namespace vecprop {
namespace {

/// So many rows of a panel of pairs stay in the first-level cache.
constexpr std::size_t tile_rows = 64;
/// Each thread has sums of its own. Past this many bytes of them, fewer threads take part.
constexpr std::size_t most_thread_bytes = std::size_t{2} << 30;

/// The number of the pair of lines p and q, where q counts up to `count`.
std::size_t pair_number(bool same_lines, std::size_t p, std::size_t q, std::size_t count) {
  if (!same_lines) return p * count + q;
  const auto [low, high] = std::minmax(p, q);
  return high * (high + 1) / 2 + low;
}

}  // namespace

double curvature_bytes(const Shape& shape) {
  const auto parameters = static_cast<double>(shape.parameter_count());
  double deltas = 0;
  for (const Layer& layer : shape.layers) deltas += static_cast<double>(layer.units);
  deltas *= static_cast<double>(shape.outputs() * (tile_rows + kernels::line_values<double>));
  // J'J, its factor, that one's inverse, two halves for the sums, and their places.
  return sizeof(double) * (4.25 * parameters * parameters + deltas);
}

template <Real T>
Curvature<T>::Curvature(const Layout<T>& layout, const kernels::Kernels<T>& kernels,
                        Workers& workers, const Pulse& pulse)
    : layout_(layout), kernels_(kernels), pulse_(pulse), workers_(&workers) {
  const auto& layers = layout.layers();
  for (const kernels::LayerPlan& layer : layers) units_ += layer.units;
  for (std::size_t later = 0, delta = units_; later < layers.size(); ++later) {
    first_parameter_.push_back(parameters_);
    parameters_ += (layers[later].inputs + 1) * layers[later].units;
    first_delta_.push_back(delta -= layers[later].units);
    for (std::size_t earlier = 0; earlier <= later; ++earlier) plan_block(earlier, later);
  }
  assign_zeros(places_, parameters_ * (parameters_ + 1) / 2, pulse);
  for (const Block& block : blocks_) place(block);

  const std::size_t thread_bytes =
      sizeof(T) * (3 * size_ + layers.back().units * units_ * tile_rows);
  if (const std::size_t most = 1 + most_thread_bytes / thread_bytes; workers.threads() > most) {
    workers_ = &fewer_workers_.emplace(most);
  }
  scratch_.resize(workers_->threads());
  parts_.resize(slots_of(*workers_));
}

template <Real T>
void Curvature<T>::plan_block(std::size_t earlier, std::size_t later) {
  const auto& layers = layout_.layers();
  const auto pairs = [&](std::size_t first, std::size_t second) {
    return pair_number(earlier == later, first - 1, second - 1, second) + 1;
  };
  const std::size_t inputs = pairs(layers[later].inputs + 1, layers[earlier].inputs + 1);
  const std::size_t deltas = pairs(layers[later].units, layers[earlier].units);
  // In multiply-adds: lanes are padded and flipped, and lines are made anew for each lot of lanes.
  const auto cost = [](std::size_t lines, std::size_t terms, std::size_t lanes) {
    return (lines + 6) * padded<T>(lanes) +
           3 * lines * terms * (divide_up(lanes, kernels::pair_lanes) - 1);
  };
  const bool deltas_in_lanes =
      std::min(inputs, deltas) <= kernels::few_pair_lines
          ? inputs < deltas
          : cost(inputs, 1, deltas) <= cost(deltas, layers.back().units, inputs);
  // An odd number of cache lines spreads the lines over all sets of the cache.
  const std::size_t stride = padded<T>(deltas_in_lanes ? deltas : inputs) | kernels::line_values<T>;
  blocks_.push_back({earlier, later, inputs, deltas, deltas_in_lanes, stride, size_});
  size_ += stride * (deltas_in_lanes ? inputs : deltas);
}

template <Real T>
typename Curvature<T>::Scratch& Curvature<T>::scratch_of(std::size_t worker) {
  if (scratch_[worker]) return *scratch_[worker];
  Scratch& scratch = scratch_[worker].emplace(
      Scratch{{layout_, kernels_, Use::gradient, tile_rows}, RowCursor(tile_rows)});
  const std::size_t stride = scratch.space.work(nullptr).plan.stride;
  std::size_t lines = kernels::few_pair_lines + kernels::line_values<T>;
  for (const Block& block : blocks_) {
    if (std::min(block.input_pairs, block.delta_pairs) <= kernels::few_pair_lines) continue;
    lines = std::max(lines, kernels::pair_lines + std::min(kernels::pair_lanes, block.stride));
  }
  scratch.deltas.resize(layout_.layers().back().units * units_ * stride);
  scratch.pairs.resize(lines * stride);
  return scratch;
}

template <Real T>
void Curvature<T>::sum(const kernels::Examples& examples, const RowSet& rows, const T* parameters,
                       SquareMatrix& matrix) {
  const auto sum_chunk = [&](const Chunk& chunk) {
    Scratch& scratch = scratch_of(chunk.worker);
    AlignedVector<T>& part = parts_[chunk.slot];
    assign_zeros(part, size_, pulse_);
    const kernels::Work<T> work = scratch.space.work(parameters);
    RowCursor& cursor = scratch.cursor;
    for (cursor.start(rows, chunk.begin, chunk.end); cursor.current().count > 0; cursor.advance()) {
      beat(pulse_);
      const FlushSubnormals flush;
      kernels_.sensitivities(work, examples, cursor.current(), scratch.deltas.data());
      add_tile(work, scratch, cursor.current().count, part.data());
    }
  };
  assign_zeros(total_, size_, pulse_);
  reduce_shared(
      *workers_, Chunks(rows.span(), tile_rows, size_ + 2 * layout_.row_cost()), sum_chunk,
      [&](std::size_t slot) { kernels_.add_wide(size_, parts_[slot].data(), total_.data()); },
      total_, pulse_);
  const std::uint32_t* place = places_.data();
  for (std::size_t i = 0; i < parameters_; ++i) {
    beat_at(i, pulse_);
    for (std::size_t j = i; j < parameters_; ++j) matrix[i][j] = total_[*place++];
  }
}

template <Real T>
void Curvature<T>::add_tile(const kernels::Work<T>& work, Scratch& scratch, std::size_t rows,
                            T* sums) const {
  const kernels::LayerPlan* layers = work.plan.layers;
  const std::size_t stride = work.plan.stride;
  for (const Block& block : blocks_) {
    const kernels::Pairs<T> inputs{.first = work.space + layers[block.later].in,
                                   .second = work.space + layers[block.earlier].in,
                                   .second_count = layers[block.earlier].inputs + 1,
                                   .count = block.input_pairs,
                                   .terms = 1,
                                   .term_step = 0};
    const kernels::Pairs<T> deltas{.first = &scratch.deltas[first_delta_[block.later] * stride],
                                   .second = &scratch.deltas[first_delta_[block.earlier] * stride],
                                   .second_count = layers[block.earlier].units,
                                   .count = block.delta_pairs,
                                   .terms = layout_.layers().back().units,
                                   .term_step = units_ * stride};
    kernels_.add_pair_products({.lines = block.deltas_in_lanes ? inputs : deltas,
                                .lanes = block.deltas_in_lanes ? deltas : inputs,
                                .rows = rows,
                                .stride = stride,
                                .scratch = scratch.pairs.data(),
                                .sums = sums + block.offset,
                                .sums_stride = block.stride});
  }
}

template <Real T>
void Curvature<T>::place(const Block& block) {
  const kernels::LayerPlan& down = layout_.layers()[block.earlier];
  const kernels::LayerPlan& across = layout_.layers()[block.later];
  const bool same = block.earlier == block.later;
  const std::size_t input_step = block.deltas_in_lanes ? block.stride : 1;
  const std::size_t delta_step = block.deltas_in_lanes ? 1 : block.stride;
  // A layer's biases come first among its parameters, and their line of ones last in a tile.
  const auto input_of = [](const kernels::LayerPlan& layer, std::size_t line) {
    return line == 0 ? layer.inputs : line - 1;
  };
  for (std::size_t i = 0; i <= down.inputs; ++i) {
    beat(pulse_);
    for (std::size_t j = same ? i : 0; j <= across.inputs; ++j) {
      const std::size_t inputs =
          pair_number(same, input_of(across, j), input_of(down, i), down.inputs + 1);
      for (std::size_t unit = 0; unit < down.units; ++unit) {
        const std::size_t line = first_parameter_[block.earlier] + i * down.units + unit;
        std::uint32_t* places = &places_[line * parameters_ - line * (line + 1) / 2];
        for (std::size_t other = same && i == j ? unit : 0; other < across.units; ++other) {
          places[first_parameter_[block.later] + j * across.units + other] =
              static_cast<std::uint32_t>(block.offset + inputs * input_step +
                                         pair_number(same, other, unit, down.units) * delta_step);
        }
      }
    }
  }
}

template class Curvature<float>;
template class Curvature<double>;

}  // namespace vecprop
