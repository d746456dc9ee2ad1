#pragma once

#include "kernels/simd/dots.hpp"
#include "kernels/simd/loss.hpp"
#include "kernels/simd/row.hpp"
#include "kernels/table.hpp"

// Forward and back with units in lanes. The padding of values and deltas is kept at zero, so that
// the padding of the parameters never moves.

namespace vecprop::kernels {
namespace {

template <class B>
VECPROP_INLINE Block row_of_units(size_t count) {
  return {1, vectors_for<B>(count), 0};
}

template <class B>
VECPROP_INLINE Block matrix_of(const LayerPlan& layer) {
  return layer.narrow ? Block{layer.units, vectors_for<B>(layer.inputs), layer.stride}
                      : Block{layer.inputs, vectors_for<B>(layer.units), layer.stride};
}

/// `Count` is a number, or the constant 1, for which the loops over rows vanish.
template <class B, class Count>
class FewRows {
  using T = Value<B>;

 public:
  VECPROP_INLINE FewRows(const Work<T>& work, Count count)
      : work_(work), count_(count), first_(work.plan.layers), last_(first_ + work.plan.depth - 1) {}

  /// Forward to the last layer's deltas. Returns the loss, as one partial sum a lane.
  [[nodiscard]] VECPROP_INLINE B forward(const Examples& examples, const Pick& rows,
                                         size_t first) const {
    each_row([&](size_t i, T* space) VECPROP_INLINED {
      gather_row<B>(examples.inputs, row_of(rows, first + i), space + first_->in);
    });
    for (const LayerPlan* layer = first_; true; ++layer) {
      const Activation activation = layer == last_ ? Activation::linear : layer->activation;
      T* const slopes = work_.space + layer->slopes;
      if (count_ != 1 || !forward_in_registers<B>(work_, *layer, activation, slopes)) {
        sum(*layer);
        activate<B>(activation, work_.space + layer->out, slopes, block_of(layer->units));
      }
      if (layer == last_) break;
      if (!layer[1].narrow) continue;
      each_row([&](size_t, T* space)
                   VECPROP_INLINED { clear_padding<B>(space + layer->out, layer->units); });
    }
    B loss = splat<B>(0);
    each_row([&](size_t i, T* space)
                 VECPROP_INLINED { loss += judge(examples, row_of(rows, first + i), space); });
    return loss;
  }

  /// The deltas of the layer before `layer`.
  VECPROP_INLINE void backward(const LayerPlan& layer, const LayerPlan& before) const {
    const T* weights = work_.parameters + layer.weights;
    if (layer.narrow) {
      return multiply<B>({.a = work_.space + layer.deltas,
                          .a_line = work_.plan.stride,
                          .a_step = 1,
                          .b = weights,
                          .b_step = layer.stride,
                          .depth = layer.units,
                          .out = work_.space + before.deltas,
                          .block = block_of(layer.inputs),
                          .finish = Finish::slope,
                          .activation = before.activation,
                          .kept = work_.space + before.slopes});
    }
    // All rows use some lines of weights while those are in cache.
    for (size_t at = 0; at < layer.inputs; at += B::size) {
      const Block lines{least(B::size, layer.inputs - at), vectors_for<B>(layer.units),
                        layer.stride};
      each_row([&](size_t, T* space) VECPROP_INLINED {
        T* deltas = space + before.deltas + at;
        dots<B>(weights + at * layer.stride, lines, space + layer.deltas, nullptr, deltas);
        with_slope<B>(before.activation, [&](const auto& sloped) VECPROP_INLINED {
          store(deltas, sloped(load<B>(deltas), load<B>(space + before.slopes + at)));
        });
      });
    }
  }

 private:
  template <class Body>
  VECPROP_INLINE void each_row(const Body& body) const {
    for (size_t i = 0; i < count_; ++i) body(i, work_.space + i * work_.plan.stride);
  }

  [[nodiscard]] VECPROP_INLINE Block block_of(size_t units) const {
    return {count_, vectors_for<B>(units), work_.plan.stride};
  }

  VECPROP_INLINE void sum(const LayerPlan& layer) const {
    if (!layer.narrow) return row_sums<B>(work_, layer, count_);
    each_row([&](size_t, T* space) VECPROP_INLINED {
      dots<B>(work_.parameters + layer.weights, matrix_of<B>(layer), space + layer.in,
              work_.parameters + layer.biases, space + layer.out);
    });
  }

  [[nodiscard]] VECPROP_INLINE B judge(const Examples& examples, size_t row, T* space) const {
    const size_t units = last_->units;
    T* targets = space + work_.plan.targets;
    T* weights = space + work_.plan.row_weights;
    const bool weighted = examples.weights.data != nullptr;
    if (weighted) read_row<B>(examples.weights, row, weights);
    const T weight = weighted ? weights[0] : 1;
    read_row<B>(examples.targets, row, targets);
    const T label = targets[0];
    for (size_t at = 0; at < units; at += B::size) {
      store(weights + at, first_lanes(B(weight), units - at));
      if (!examples.classes) continue;
      const B numbers = lane_numbers<B>() + B(static_cast<T>(at));
      store(targets + at, xsimd::select(numbers == B(label), splat<B>(1), splat<B>(0)));
    }

    Head<T> head{space + last_->out,    targets, space + last_->deltas, weights, weights,
                 row_of_units<B>(units)};
    const bool coupled = last_->activation == Activation::softmax;
    if (coupled) {
      T* lines = work_.space + work_.plan.spare;
      const size_t size = units * B::size;
      row_to_lines<B>(targets, units, lines + size);
      store(weights, first_lanes(B(weight), 1));
      head = {lines,   lines + size, lines + 2 * size,
              weights, weights,      row_to_lines<B>(head.sums, units, lines)};
    }
    apply_loss<B>(examples.loss, last_->activation, head);
    if (coupled) lines_to_row<B>(head.deltas, units, space + last_->deltas);
    return sum_of_vectors<B>(weights, head.block.vectors);
  }

  const Work<T>& work_;
  Count count_;
  const LayerPlan* first_;
  const LayerPlan* last_;
};

template <class B, class T = Value<B>>
void gradient_few(const Work<T>& work, size_t index, size_t rows, Lines lines, Goal goal, T* part) {
  const LayerPlan& layer = work.plan.layers[index];
  const size_t stride = work.plan.stride;
  const T* in = work.space + layer.in;
  const T* deltas = work.space + layer.deltas;
  const bool add = goal == Goal::add_gradient;
  Block weights = matrix_of<B>(layer);
  if (!layer.narrow) weights.count = least(lines.count, layer.inputs - lines.first);
  if (weights.count > 0) {
    multiply<B>({.a = layer.narrow ? deltas : in + lines.first,
                 .a_line = 1,
                 .a_step = stride,
                 .b = layer.narrow ? in : deltas,
                 .b_step = stride,
                 .depth = rows,
                 .out = part,
                 .block = {weights.count, weights.vectors, weights.stride},
                 .finish = add ? Finish::add : Finish::store});
  }
  if (!layer.narrow && weights.count == lines.count) return;
  T* biases = part + weights.count * layer.stride;
  for (size_t at = 0; at < layer.units; at += B::size) {
    B sum = load<B>(deltas + at);
    for (size_t row = 1; row < rows; ++row) sum += load<B>(deltas + row * stride + at);
    store(biases + at, add ? load<B>(biases + at) + sum : sum);
  }
}

template <class B, class T = Value<B>>
double propagate_few(const Work<T>& work, const Examples& examples, const Pick& rows,
                     const Pick& next, Goal goal, T* gradient) {
  fetch_starts(examples, next);
  const FewRows<B, size_t> few(work, rows.count);
  const double loss = sum_of_lanes(as<Native<B>>(few.forward(examples, rows, 0)));
  if (goal == Goal::loss) return loss;
  for (size_t index = work.plan.depth; index-- > 0;) {
    const LayerPlan* layer = work.plan.layers + index;
    if (index > 0) few.backward(layer[0], layer[-1]);
    if (goal == Goal::deltas) continue;
    gradient_few<B>(work, index, rows.count, {0, layer->inputs + 1}, goal,
                    gradient + layer->weights);
  }
  return loss;
}

}  // namespace
}  // namespace vecprop::kernels
