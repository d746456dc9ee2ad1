#pragma once

#include "kernels/simd/gather.hpp"
#include "kernels/simd/narrow.hpp"
#include "kernels/simd/product.hpp"

// Units in lanes: for so few rows that a tile would be mostly empty.

namespace vecprop::kernels {
namespace {

/// The weighted sums of a layer that is not narrow, for `count` rows.
template <class B>
VECPROP_INLINE void row_sums(const Work<Value<B>>& work, const LayerPlan& layer, size_t count) {
  weighted_sums<B, Role::other>({.a = work.space + layer.in,
                                 .a_line = work.plan.stride,
                                 .a_step = 1,
                                 .b = work.parameters + layer.weights,
                                 .b_step = layer.stride,
                                 .depth = layer.inputs,
                                 .out = work.space + layer.out,
                                 .block = {count, vectors_for<B>(layer.units), work.plan.stride},
                                 .finish = Finish::bias,
                                 .biases = work.parameters + layer.biases});
}

template <class B, size_t Width>
VECPROP_INTERLEAVED [[gnu::noinline]] void layer_in_registers(const Work<Value<B>>& work,
                                                              const LayerPlan& layer,
                                                              Activation activation,
                                                              Value<B>* slopes) {
  RegisterTile<B, 1, Width> sums;
  sums.template add_products<false>(work.space + layer.in, 0, 1, work.parameters + layer.weights,
                                    layer.stride, layer.inputs);
  const auto put = [&]<Activation Kind>() VECPROP_INLINED {
    Activated<B> results[Width];
    unroll<Width>([&](auto i) VECPROP_INLINED {
      results[i] =
          activated<B, Kind>(load<B>(work.parameters + layer.biases + i * B::size) + sums[i]);
    });
    Value<B>* const values = work.space + layer.out;
    unroll<Width>([&](auto i) VECPROP_INLINED {
      store(values + i * B::size, results[i].value);
      if (Kind == Activation::silu && slopes != nullptr)
        store(slopes + i * B::size, results[i].slope);
    });
  };
  if (activation == Activation::sigmoid) return put.template operator()<Activation::sigmoid>();
  if (activation == Activation::tanh) return put.template operator()<Activation::tanh>();
  if (activation == Activation::relu) return put.template operator()<Activation::relu>();
  if (activation == Activation::silu) return put.template operator()<Activation::silu>();
  put.template operator()<Activation::linear>();
}

/// One row through a layer of a few vectors is a short chain, which the calls of `row_sums` and
/// `activate` and a trip through memory would lengthen by much. This gives their bits without them,
/// or returns false if the layer is of another kind.
template <class B>
VECPROP_INLINE bool forward_in_registers(const Work<Value<B>>& work, const LayerPlan& layer,
                                         Activation activation, Value<B>* slopes) {
  static constexpr decltype(&layer_in_registers<B, 1>) from_one[] = {
      layer_in_registers<B, 1>, layer_in_registers<B, 2>, layer_in_registers<B, 3>,
      layer_in_registers<B, 4>};
  if (layer.narrow || layer.units > 4 * B::size || layer.inputs > pass_depth ||
      activation == Activation::softmax) {
    return false;
  }
  from_one[vectors_for<B>(layer.units) - 1](work, layer, activation, slopes);
  return true;
}

// Softmax runs down the lines of a tile, so a row borrows it as a tile that is one vector wide.
template <class B>
VECPROP_INLINE Block row_to_lines(const Value<B>* row, size_t count, Value<B>* lines) {
  for (size_t i = 0; i < count; ++i) store(lines + i * B::size, B(row[i]));
  return {count, 1, B::size};
}

template <class B>
VECPROP_INLINE void lines_to_row(const Value<B>* lines, size_t count, Value<B>* row) {
  for (size_t i = 0; i < count; ++i) row[i] = lines[i * B::size];
}

/// `count` is a number, or the constant 1, for which the loops over rows vanish.
template <class B, class Count>
[[gnu::noinline]] void predict_rows(const Work<Value<B>>& work, const Columns& inputs, Count count,
                                    const OutputColumns& outputs) {
  using T = Value<B>;
  const Plan& plan = work.plan;
  const LayerPlan* const end = plan.layers + plan.depth;
  const auto each_row = [&](const auto& body) VECPROP_INLINED {
    for (size_t row = 0; row < count; ++row) body(row, work.space + row * plan.stride);
  };

  each_row([&](size_t row, T* space)
               VECPROP_INLINED { gather_row<B>(inputs, row, space + plan.layers->in); });
  for (const LayerPlan* layer = plan.layers; layer != end; ++layer) {
    T* const slopes = work.keep_slopes ? work.space + layer->slopes : nullptr;
    if (count == 1 && forward_in_registers<B>(work, *layer, layer->activation, slopes)) continue;
    if (layer->narrow) {
      each_row([&](size_t, T* space) VECPROP_INLINED {
        for (size_t unit = 0; unit < layer->units; ++unit) {
          narrow_sums<T, 1>(work.parameters + layer->weights + unit * layer->stride,
                            work.parameters[layer->biases + unit], layer->inputs, space + layer->in,
                            1, space + layer->out + unit);
        }
      });
    } else {
      row_sums<B>(work, *layer, count);
    }
    if (layer->activation != Activation::softmax) {
      activate<B>(layer->activation, work.space + layer->out, slopes,
                  {count, vectors_for<B>(layer->units), plan.stride});
      continue;
    }
    each_row([&](size_t, T* space) VECPROP_INLINED {
      T* lines = work.space + plan.spare;
      row_to_lines<B>(space + layer->out, layer->units, lines);
      softmax<B>(lines, layer->units, 1, B::size);
      lines_to_row<B>(lines, layer->units, space + layer->out);
    });
  }
  each_row([&](size_t row, const T* space)
               VECPROP_INLINED { write_row<B>(space + end[-1].out, outputs, row); });
}

template <class B>
void predict_few(const Work<Value<B>>& work, const Columns& inputs, size_t count,
                 const OutputColumns& outputs) {
  if (count == 1)
    return predict_rows<B>(work, inputs, std::integral_constant<size_t, 1>{}, outputs);
  predict_rows<B>(work, inputs, count, outputs);
}

}  // namespace
}  // namespace vecprop::kernels
