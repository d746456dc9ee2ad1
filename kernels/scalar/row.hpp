#pragma once

#include "kernels/scalar/functions.hpp"
#include "kernels/table.hpp"

// One row through a network, forward and back.

namespace vecprop::kernels::scalar {

using std::size_t;

inline size_t row_of(const Pick& rows, size_t i) {
  return rows.indices != nullptr ? rows.indices[i] : rows.first + i;
}

inline void write(const OutputColumns& to, size_t row, size_t column, double value) {
  if (to.center != nullptr) value = value * to.factor[column] + to.center[column];
  const size_t at = row * to.stride + column;
  if (to.precision == Precision::f32) {
    static_cast<float*>(to.data)[at] = static_cast<float>(value);
  } else {
    static_cast<double*>(to.data)[at] = value;
  }
}

inline size_t weight_at(const LayerPlan& layer, size_t input, size_t unit) {
  return layer.weights + (layer.narrow ? unit * layer.stride + input : input * layer.stride + unit);
}

/// One row's place in a workspace.
template <class T>
struct Row {
  const Work<T>& work;
  size_t lane;
  size_t step;

  [[nodiscard]] Strided<T> at(size_t offset) const { return {work.space + offset + lane, step}; }
  [[nodiscard]] const LayerPlan& last() const { return work.plan.layers[work.plan.depth - 1]; }

  /// Leaves the last layer as weighted sums.
  void forward(const Columns& inputs, size_t row, bool keep_slopes) const {
    for (size_t i = 0; i < inputs.count; ++i) at(work.plan.layers->in)[i] = read<T>(inputs, row, i);
    for (const LayerPlan* layer = work.plan.layers; layer <= &last(); ++layer) {
      for (size_t unit = 0; unit < layer->units; ++unit) {
        T sum = work.parameters[layer->biases + unit];
        for (size_t i = 0; i < layer->inputs; ++i) {
          sum += work.parameters[weight_at(*layer, i, unit)] * at(layer->in)[i];
        }
        at(layer->out)[unit] = sum;
      }
      if (layer == &last()) break;
      activate(layer->activation, at(layer->out), keep_slopes ? at(layer->slopes) : Strided<T>{},
               layer->units);
    }
  }

  void predict(const Columns& inputs, size_t row, const OutputColumns& outputs, size_t to) const {
    forward(inputs, row, work.keep_slopes);
    activate(last().activation, at(last().out), work.keep_slopes ? at(last().slopes) : Strided<T>{},
             last().units);
    for (size_t i = 0; i < last().units; ++i) write(outputs, to, i, at(last().out)[i]);
  }

  /// Forward, and then the weighted loss and the last layer's deltas.
  [[nodiscard]] T judge(const Examples& examples, size_t row) const {
    forward(examples.inputs, row, true);
    const auto target = [&](size_t i) {
      if (!examples.classes) return read<T>(examples.targets, row, i);
      return read<T>(examples.targets, row, 0) == static_cast<T>(i) ? T{1} : T{0};
    };
    const Strided<T> deltas = at(last().deltas);
    const T loss =
        apply_loss(examples.loss, last().activation, at(last().out), target, deltas, last().units);
    const T weight = examples.weights.data != nullptr ? read<T>(examples.weights, row, 0) : 1;
    for (size_t i = 0; i < last().units; ++i) deltas[i] *= weight;
    return loss * weight;
  }

  void backward(const LayerPlan& layer, const LayerPlan& before) const {
    backward(layer, before, at(layer.deltas), at(before.deltas));
  }
  void backward(const LayerPlan& layer, const LayerPlan& before, Strided<T> from,
                Strided<T> to) const {
    for (size_t i = 0; i < layer.inputs; ++i) {
      T sum = 0;
      for (size_t unit = 0; unit < layer.units; ++unit) {
        sum += work.parameters[weight_at(layer, i, unit)] * from[unit];
      }
      to[i] = sum * slope(before.activation, at(before.slopes)[i]);
    }
  }

  /// After `predict`. The results pass through the place of the inputs.
  void derive(const OutputColumns& derivatives, size_t to, bool by_input) const {
    const Strided<T> values = at(last().out);
    const bool coupled = last().activation == Activation::softmax;
    for (size_t i = 0; !coupled && i < last().units; ++i) {
      values[i] = slope(last().activation, at(last().slopes)[i]);
    }
    LayerPlan inputs{};
    inputs.activation = Activation::linear;
    inputs.deltas = work.plan.layers->in;
    for (size_t output = 0; output < last().units; ++output) {
      T& own = at(last().deltas)[output];
      own = coupled ? 0 : values[output];
      for (size_t unit = 0; unit < last().units; ++unit) {
        if (unit == output) continue;
        own -= at(last().deltas)[unit] = coupled ? -values[output] * values[unit] : 0;
      }
      for (size_t index = work.plan.depth; index-- > 0;) {
        backward(work.plan.layers[index], index > 0 ? work.plan.layers[index - 1] : inputs);
      }
      const size_t count = work.plan.layers->inputs;
      for (size_t i = 0; i < count; ++i) {
        write(derivatives, to, by_input ? i * last().units + output : output * count + i,
              at(inputs.deltas)[i]);
      }
    }
  }
};

}  // namespace vecprop::kernels::scalar
