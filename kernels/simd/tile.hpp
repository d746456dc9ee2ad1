#pragma once

#include "kernels/simd/dots.hpp"
#include "kernels/simd/flip.hpp"
#include "kernels/simd/loss.hpp"
#include "kernels/simd/narrow.hpp"
#include "kernels/simd/product.hpp"
#include "kernels/table.hpp"

// Rows in lanes: a tile of rows goes through the whole network while it is in cache. Weights are
// broadcast, so a layer of any width fills every lane.

namespace vecprop::kernels {
namespace {

template <class B>
class Tile {
  using T = Value<B>;

 public:
  VECPROP_INLINE Tile(const Work<T>& work, size_t rows)
      : plan_(work.plan),
        parameters_(work.parameters),
        space_(work.space + work.first_row),
        first_row_(work.first_row),
        rows_(rows),
        vectors_(round_up(rows, row_multiple<B>) / B::size) {}

  [[nodiscard]] VECPROP_INLINE const LayerPlan& last() const {
    return plan_.layers[plan_.depth - 1];
  }
  [[nodiscard]] VECPROP_INLINE Block lines(size_t count) const {
    return {count, vectors_, plan_.stride};
  }

  /// Leaves the last layer as weighted sums.
  VECPROP_INLINE void forward(const Columns& inputs, const Pick& rows, const Pick& next,
                              bool keep_slopes) const {
    gather<B>(inputs, rows, space_ + plan_.layers[0].in, plan_.stride);
    Lookahead lookahead(inputs, next);
    for (const LayerPlan* layer = plan_.layers; true; ++layer) {
      const bool hidden = layer != &last();
      const bool fuse_relu = hidden && !layer->narrow && layer->activation == Activation::relu;
      if (layer->narrow) {
        narrow_forward(*layer);
      } else {
        weighted_sums<B, Role::forward>(
            {.a = parameters_ + layer->weights,
             .a_line = 1,
             .a_step = layer->stride,
             .b = space_ + layer->in,
             .b_step = plan_.stride,
             .depth = layer->inputs,
             .out = space_ + layer->out,
             .block = lines(layer->units),
             .finish = Finish::bias,
             .biases = parameters_ + layer->biases,
             .activation = fuse_relu ? Activation::relu : Activation::linear,
             .lookahead = lookahead.needed() ? &lookahead : nullptr});
      }
      if (!hidden) return;
      if (!fuse_relu) {
        activate<B>(layer->activation, space_ + layer->out,
                    keep_slopes ? space_ + layer->slopes : nullptr, lines(layer->units));
      }
    }
  }

  /// Each row's loss, and the last layer's deltas.
  VECPROP_INLINE void judge(const Examples& examples, const Pick& rows) const {
    T* targets = space_ + plan_.targets;
    transfer<B>(examples.targets, rows, targets, plan_.stride);
    if (examples.classes) spread_classes(targets);
    apply_loss<B>(
        examples.loss, last().activation,
        {space_ + last().out, targets, space_ + last().deltas, row_weights(examples.weights, rows),
         space_ + plan_.row_weights, lines(last().units)});
  }

  [[nodiscard]] VECPROP_INLINE double loss() const {
    return sum_of_lanes(as<Native<B>>(sum_of_vectors<B>(space_ + plan_.row_weights, vectors_)));
  }

  /// The product that gives the deltas of the layer before `layer`.
  [[nodiscard]] VECPROP_INLINE Product<T> backward(const LayerPlan& layer,
                                                   const LayerPlan& before) const {
    return {.a = parameters_ + layer.weights,
            .a_line = layer.narrow ? 1 : layer.stride,
            .a_step = layer.narrow ? layer.stride : 1,
            .b = space_ + layer.deltas,
            .b_step = plan_.stride,
            .depth = layer.units,
            .out = space_ + before.deltas,
            .block = lines(layer.inputs),
            .finish = Finish::slope,
            .activation = before.activation,
            .kept = space_ + before.slopes};
  }

  VECPROP_INLINE void flip_deltas(const LayerPlan& layer) const {
    if (layer.dotted) return;
    T* rows = space_ - first_row_ + layer.flipped + first_row_ * layer.stride;
    flip<B>(space_ + layer.deltas, lines(layer.units), rows, layer.stride);
  }

  /// The line of ones after the inputs makes the biases one more line of the same sum.
  VECPROP_INLINE void gradient(const LayerPlan& layer, Lines part, bool add, T* out) const {
    const T* in = space_ + layer.in;
    if (!layer.dotted) {
      return multiply<B>({.a = in + part.first * plan_.stride,
                          .a_line = plan_.stride,
                          .a_step = 1,
                          .b = space_ + layer.flipped,
                          .b_step = layer.stride,
                          .depth = rows_,
                          .out = out,
                          .block = {part.count, vectors_for<B>(layer.units), layer.stride},
                          .finish = add ? Finish::add : Finish::store});
    }
    const T* deltas = space_ + layer.deltas;
    if (!layer.narrow) {
      for (size_t i = part.first; i < part.first + part.count; ++i, out += layer.stride) {
        dots<B>(deltas, lines(layer.units), in + i * plan_.stride, add ? out : nullptr, out);
      }
      return;
    }
    for (size_t unit = 0; unit < layer.units; ++unit, out += layer.stride) {
      dots<B>(in, lines(layer.inputs), deltas + unit * plan_.stride, add ? out : nullptr, out);
    }
    dots<B>(deltas, lines(layer.units), in + layer.inputs * plan_.stride, add ? out : nullptr, out);
  }

 private:
  VECPROP_INLINE void narrow_forward(const LayerPlan& layer) const {
    for (size_t unit = 0; unit < layer.units; ++unit) {
      size_t done = 0;
      for_each_width<panel_vectors<B>>([&](auto width) VECPROP_INLINED {
        for (; done + width <= vectors_; done += width) {
          narrow_sums<B, width>(parameters_ + layer.weights + unit * layer.stride,
                                parameters_[layer.biases + unit], layer.inputs,
                                space_ + layer.in + done * B::size, plan_.stride,
                                space_ + layer.out + unit * plan_.stride + done * B::size);
        }
      });
    }
  }

  /// From class numbers in the first line to a one-hot line for each class.
  void spread_classes(T* targets) const {
    for (size_t lane = 0; lane < vectors_ * B::size; lane += B::size) {
      B distance = load<B>(targets + lane);
      for (size_t unit = 0; unit < last().units; ++unit, distance -= splat<B>(1)) {
        store(targets + unit * plan_.stride + lane,
              xsimd::select(distance == splat<B>(0), splat<B>(1), splat<B>(0)));
      }
    }
  }

  /// The lanes past the last row weigh nothing.
  [[nodiscard]] VECPROP_INLINE const T* row_weights(const Columns& given, const Pick& rows) const {
    const T* ones = space_ + last().in + last().inputs * plan_.stride;
    if (given.data == nullptr && rows_ == vectors_ * B::size) return ones;
    T* weights = space_ + plan_.row_weights;
    if (given.data != nullptr) transfer<B>(given, rows, weights, plan_.stride);
    const T* from = given.data != nullptr ? weights : ones;
    for (size_t lane = 0; lane < vectors_ * B::size; lane += B::size) {
      store(weights + lane, first_lanes(load<B>(from + lane), rows_ - least(lane, rows_)));
    }
    return weights;
  }

  const Plan& plan_;
  const T* parameters_;
  T* space_;
  size_t first_row_;
  size_t rows_;
  size_t vectors_;
};

template <class B>
void predict(const Work<Value<B>>& work, const Columns& inputs, const Pick& rows, const Pick& next,
             const OutputColumns& outputs) {
  const Tile<B> tile(work, rows.count);
  fetch_inputs(inputs, next);
  fetch_starts(outputs, {0, rows.count, nullptr});
  tile.forward(inputs, rows, next, work.keep_slopes);
  Value<B>* values = work.space + tile.last().out;
  activate<B>(tile.last().activation, values,
              work.keep_slopes ? work.space + tile.last().slopes : nullptr,
              tile.lines(tile.last().units));
  transfer<B>(outputs, {0, rows.count, nullptr}, values, work.plan.stride);
}

template <class B>
double propagate(const Work<Value<B>>& work, const Examples& examples, const Pick& rows,
                 const Pick& next, Goal goal, Value<B>* gradient) {
  const Tile<B> tile(work, rows.count);
  fetch_starts(examples, next);
  tile.forward(examples.inputs, rows, next, goal != Goal::loss);
  tile.judge(examples, rows);
  if (goal == Goal::loss) return tile.loss();
  for (const LayerPlan* layer = &tile.last(); true; --layer) {
    // The gradient comes first: the next deltas may overwrite the inputs that it needs.
    tile.flip_deltas(*layer);
    if (goal != Goal::deltas) {
      tile.gradient(*layer, {0, layer->inputs + 1}, goal == Goal::add_gradient,
                    gradient + layer->weights);
    }
    if (layer == work.plan.layers) return tile.loss();
    multiply<B>(tile.backward(layer[0], layer[-1]));
  }
}

template <class B>
double tile_loss(const Work<Value<B>>& work, size_t rows) {
  return Tile<B>(work, rows).loss();
}

template <class B>
void gradient_lines(const Work<Value<B>>& work, size_t layer, size_t rows, Lines lines, Goal goal,
                    Value<B>* part) {
  Tile<B>(work, rows).gradient(work.plan.layers[layer], lines, goal == Goal::add_gradient, part);
}

}  // namespace
}  // namespace vecprop::kernels
