#pragma once

#include "kernels/curvature.hpp"
#include "kernels/simd/tile.hpp"

// J'J of one tile, and the steps that factor it.

namespace vecprop::kernels {
namespace {

/// The last layer's deltas for one output: a column of the square root of the loss's curvature.
template <class B>
VECPROP_INLINE void seed_output(const Work<Value<B>>& work, const LayerPlan& last,
                                const Examples& examples, size_t output, size_t rows, Block block,
                                Value<B>* deltas) {
  const bool coupled = last.activation == Activation::softmax;
  for (size_t lane = 0; lane < block.vectors * B::size; lane += B::size) {
    const Value<B>* space = work.space + lane;
    B gain = load<B>(space + last.slopes + output * block.stride);
    if (!coupled) {
      with_slope<B>(last.activation,
                    [&](const auto& sloped) VECPROP_INLINED { gain = sloped(splat<B>(1), gain); });
    }
    if (examples.loss == Loss::cross_entropy) gain = root(gain);
    if (examples.weights.data != nullptr) gain *= root(load<B>(space + work.plan.row_weights));
    gain = first_lanes(gain, rows - least(lane, rows));
    for (size_t unit = 0, at = 0; unit < block.count; ++unit, at += block.stride) {
      B share = splat<B>(unit == output ? 1 : 0);
      if (coupled) share -= load<B>(space + last.out + at);
      store(deltas + at + lane, gain * share);
    }
  }
}

template <class B>
void sensitivities(const Work<Value<B>>& work, const Examples& examples, const Pick& rows,
                   Value<B>* deltas) {
  const Tile<B> tile(work, rows.count);
  const LayerPlan& last = tile.last();
  const size_t stride = work.plan.stride;
  if (examples.weights.data != nullptr) {
    transfer<B>(examples.weights, rows, work.space + work.plan.row_weights, stride);
  }
  tile.forward(examples.inputs, rows, {}, true);
  activate<B>(last.activation, work.space + last.out, work.space + last.slopes,
              tile.lines(last.units));
  for (size_t output = 0; output < last.units; ++output) {
    seed_output<B>(work, last, examples, output, rows.count, tile.lines(last.units), deltas);
    for (const LayerPlan* layer = &last; true; --layer) {
      const Value<B>* later = deltas;
      deltas += layer->units * stride;
      if (layer == work.plan.layers) break;
      auto product = tile.backward(layer[0], layer[-1]);
      product.b = later;
      product.out = deltas;
      multiply_out_of_line<B>(product);
    }
  }
}

/// Works out the lines of some Pairs, in their order.
template <class B>
class PairWalk {
  using T = Value<B>;

 public:
  explicit PairWalk(const Pairs<T>& pairs) : pairs_(pairs) {}

  [[gnu::noinline]] void next(Block block, T* out) {
    const Pairs<T> pairs = pairs_;
    size_t p = p_;
    size_t q = q_;
    for (size_t line = 0; line < block.count; ++line, out += block.stride) {
      const T* a = pairs.first + p * block.stride;
      const T* b = pairs.second + q * block.stride;
      const Block one{1, block.vectors, 0};
      for_each_vector<B>(one, [&](size_t at) VECPROP_INLINED {
        store(out + at, load<B>(a + at) * load<B>(b + at));
      });
      for (size_t term = 1; term < pairs.terms; ++term) {
        a += pairs.term_step;
        b += pairs.term_step;
        for_each_vector<B>(one, [&](size_t at) VECPROP_INLINED {
          store(out + at, fused(load<B>(a + at), load<B>(b + at), load<B>(out + at)));
        });
      }
      if (++q < (pairs.first == pairs.second ? p + 1 : pairs.second_count)) continue;
      ++p;
      q = 0;
    }
    p_ = p;
    q_ = q;
  }

 private:
  const Pairs<T>& pairs_;
  size_t p_ = 0;
  size_t q_ = 0;
};

/// The lanes past the last row add nothing, since their deltas are zero.
template <class B>
VECPROP_INLINE void add_pair_dots(const PairProducts<Value<B>>& job) {
  const size_t vectors = vectors_for<B>(job.rows);
  Value<B>* few = job.scratch + B::size * job.stride;
  PairWalk<B>(job.lines).next({job.lines.count, vectors, job.stride}, few);
  PairWalk<B> across(job.lanes);
  for (size_t lane = 0; lane < job.lanes.count; lane += B::size) {
    const Block block{least(B::size, job.lanes.count - lane), vectors, job.stride};
    across.next(block, job.scratch);
    for (size_t line = 0; line < job.lines.count; ++line) {
      Value<B>* sums = job.sums + line * job.sums_stride + lane;
      dots<B>(job.scratch, block, few + line * job.stride, sums, sums);
    }
  }
}

template <class B>
void add_pair_products(const PairProducts<Value<B>>& job) {
  if (job.lines.count <= few_pair_lines) return add_pair_dots<B>(job);
  const size_t vectors = vectors_for<B>(job.rows);
  const size_t width = least(pair_lanes, job.sums_stride);
  Value<B>* flipped = job.scratch + pair_lines * job.stride;
  PairWalk<B> across(job.lanes);
  for (size_t lane = 0; lane < job.lanes.count; lane += pair_lanes) {
    const size_t lanes = least(pair_lanes, job.lanes.count - lane);
    for (size_t done = 0; done < lanes; done += pair_lines) {
      const Block block{least(pair_lines, lanes - done), vectors, job.stride};
      across.next(block, job.scratch);
      flip<B>(job.scratch, block, flipped + done, width);
    }
    PairWalk<B> down(job.lines);
    for (size_t line = 0; line < job.lines.count; line += pair_lines) {
      const size_t lines = least(pair_lines, job.lines.count - line);
      down.next({lines, vectors, job.stride}, job.scratch);
      multiply_out_of_line<B>({.a = job.scratch,
                               .a_line = job.stride,
                               .a_step = 1,
                               .b = flipped,
                               .b_step = width,
                               .depth = job.rows,
                               .out = job.sums + line * job.sums_stride + lane,
                               .block = {lines, vectors_for<B>(lanes), job.sums_stride},
                               .finish = Finish::add});
    }
  }
}

template <class B>
void update_matrix(const MatrixUpdate<Value<B>>& job) {
  multiply_out_of_line<B>({.a = job.a,
                           .a_line = 1,
                           .a_step = job.stride,
                           .b = job.b,
                           .b_step = job.stride,
                           .depth = job.depth,
                           .out = job.out,
                           .block = {job.lines, job.lanes / B::size, job.stride},
                           .finish = Finish::add});
}

template <class B>
void substitute(const Substitution<Value<B>>& given) {
  const Substitution<Value<B>> job = given;
  for (size_t lane = 0; lane < job.lanes; lane += B::size) {
    Native<B> found[triangle_lines];
    unroll<triangle_lines>([&](auto line) VECPROP_INLINED {
      Value<B>* out = job.out + line * job.stride + lane;
      B sum = load<B>(out);
      unroll<line>([&](auto k) VECPROP_INLINED {
        sum = fused(B(job.triangle[k * job.stride + line]), B(found[k]), sum);
      });
      found[line] = sum * B(job.factors[line]);
      store(out, B(found[line]));
    });
  }
}

}  // namespace
}  // namespace vecprop::kernels
