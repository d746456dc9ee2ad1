#pragma once

#include "kernels/simd/tile.hpp"

// The outputs' derivatives by the inputs: after a prediction, one backward pass for each output.
// The pass ends where the inputs were. Both forms add in the same order, so they give the same
// bits.

namespace vecprop::kernels {
namespace {

/// The slope of each output by its own sum, for all but softmax.
template <class B>
VECPROP_INLINE void output_slopes(const LayerPlan& last, const Value<B>* space, Block block,
                                  Value<B>* to) {
  with_slope<B>(last.activation, [&](const auto& sloped) VECPROP_INLINED {
    for (size_t line = 0; line < block.count; ++line) {
      for (size_t v = 0, at = line * block.stride; v < block.vectors; ++v, at += B::size) {
        store(to + at, sloped(splat<B>(1), load<B>(space + last.slopes + at)));
      }
    }
  });
}

/// The slopes of one probability by all sums, for a vector of rows or, if Lane is a plain number,
/// for one row. The sum of the others stands for 1 - p, which has no digits left near 1.
template <class Lane, class T>
VECPROP_INLINE void softmax_slopes(const T* probabilities, size_t count, size_t stride,
                                   size_t output, T* to) {
  const auto own = read<Lane>(probabilities + output * stride);
  Lane others{};
  for (size_t unit = 0; unit < count; ++unit) {
    if (unit == output) continue;
    const auto other = read<Lane>(probabilities + unit * stride);
    others += other;
    write(to + unit * stride, -own * other);
  }
  write(to + output * stride, own * others);
}

VECPROP_INLINE OutputColumns columns_of_output(OutputColumns columns, size_t output,
                                               size_t inputs) {
  columns.count = inputs;
  const size_t before = output * inputs;
  with_data(columns, [&](auto* data) VECPROP_INLINED { columns.data = data + before; });
  columns.center += before;
  columns.factor += before;
  return columns;
}

template <class B>
void derive(const Work<Value<B>>& work, size_t rows, const OutputColumns& derivatives,
            Value<B>* interleaved) {
  const Tile<B> tile(work, rows);
  const LayerPlan& last = tile.last();
  const LayerPlan* const first = work.plan.layers;
  const Block outputs = tile.lines(last.units);
  const bool coupled = last.activation == Activation::softmax;
  LayerPlan inputs{};
  inputs.activation = Activation::linear;
  inputs.deltas = inputs.slopes = first->in;

  if (!coupled) output_slopes<B>(last, work.space, outputs, work.space + last.deltas);
  for (size_t output = 0; output < last.units; ++output) {
    LayerPlan top = last;
    if (coupled) {
      for (size_t lane = 0; lane < outputs.vectors * B::size; lane += B::size) {
        softmax_slopes<Native<B>>(work.space + last.out + lane, last.units, outputs.stride, output,
                                  work.space + last.deltas + lane);
      }
    } else {  // The other units play no part.
      top.units = 1;
      top.weights += output * (last.narrow ? last.stride : 1);
      top.deltas += output * outputs.stride;
    }
    for (const LayerPlan* layer = &last; true; --layer) {
      auto product =
          tile.backward(layer == &last ? top : *layer, layer == first ? inputs : layer[-1]);
      if (layer == first && interleaved != nullptr) {
        product.out = interleaved + output * outputs.stride;
        product.block.stride *= last.units;
        product.finish = Finish::store;
      }
      multiply_out_of_line<B>(product);
      if (layer == first) break;
    }
    if (interleaved != nullptr) continue;
    transfer<B>(columns_of_output(derivatives, output, first->inputs), {0, rows, nullptr},
                work.space + first->in, outputs.stride);
  }
  if (interleaved != nullptr)
    transfer<B>(derivatives, {0, rows, nullptr}, interleaved, outputs.stride);
}

/// Each line times its own factor. Zero is added as in a product, where it turns -0 into 0.
template <class B, class T = Value<B>>
VECPROP_INLINE void scale_lines(const T* factors, const T* lines, size_t step, Block block,
                                T* out) {
  for (size_t i = 0; i < block.count; ++i, lines += step, out += block.stride) {
    const B factor(factors[i]);
    for (size_t at = 0; at < block.vectors * B::size; at += B::size) {
      store(out + at, fused(factor, load<B>(lines + at), splat<B>(0)));
    }
  }
}

/// The workspace's rows each take an output, and share the values of the first.
template <class B>
void derive_row(const Work<Value<B>>& work, const Value<B>* transposed,
                const OutputColumns& derivatives, Value<B>* interleaved) {
  using T = Value<B>;
  const LayerPlan* const first = work.plan.layers;
  const LayerPlan& last = first[work.plan.depth - 1];
  const size_t stride = work.plan.stride;
  const bool coupled = last.activation == Activation::softmax;
  T* const values = work.space + last.out;

  if (!coupled) output_slopes<B>(last, work.space, {1, vectors_for<B>(last.units), 0}, values);
  for (size_t done = 0; done < last.units; done += few_rows) {
    const size_t count = least(few_rows, last.units - done);
    for (size_t i = 0; coupled && i < count; ++i) {
      softmax_slopes<T>(values, last.units, 1, done + i, work.space + i * stride + last.deltas);
    }
    const T* weights = transposed;
    for (const LayerPlan* layer = &last; true; --layer) {
      const size_t step = round_up(layer->inputs, line_values<T>);
      const Block block{count, vectors_for<B>(layer->inputs), stride};
      T* const out = work.space + (layer == first ? first->in : layer[-1].deltas);
      if (layer == &last && !coupled) {  // The other units play no part.
        scale_lines<B>(values + done, weights + done * step, step, block, out);
      } else {
        multiply_out_of_line<B>({.a = work.space + layer->deltas,
                                 .a_line = stride,
                                 .a_step = 1,
                                 .b = weights,
                                 .b_step = step,
                                 .depth = layer->units,
                                 .out = out,
                                 .block = block});
      }
      if (layer == first) break;
      weights += layer->units * step;
      with_slope<B>(layer[-1].activation, [&](const auto& sloped) VECPROP_INLINED {
        for (size_t at = 0; at < block.vectors * B::size; at += B::size) {
          const B kept = load<B>(work.space + layer[-1].slopes + at);
          T* deltas = out + at;
          for (size_t i = 0; i < count; ++i, deltas += stride) {
            store(deltas, sloped(load<B>(deltas), kept));
          }
        }
      });
    }
    for (size_t i = 0; i < count; ++i) {
      const T* found = work.space + i * stride + first->in;
      if (interleaved == nullptr) {
        write_row<B>(found, columns_of_output(derivatives, done + i, first->inputs), 0);
        continue;
      }
      for (size_t j = 0; j < first->inputs; ++j) interleaved[j * last.units + done + i] = found[j];
    }
  }
  if (interleaved != nullptr) write_row<B>(interleaved, derivatives, 0);
}

}  // namespace
}  // namespace vecprop::kernels
