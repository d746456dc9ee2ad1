// The scalar reference: the oracle of the SIMD kernels, and the back end of a CPU without them.
// It takes one row at a time, and shares no arithmetic with them.

#include <array>

#include "kernels/scalar/curvature.hpp"
#include "kernels/scalar/row.hpp"
#include "kernels/table.hpp"

namespace vecprop::kernels {
namespace scalar {
namespace {

template <class T>
void predict(const Work<T>& work, const Columns& inputs, const Pick& rows, const Pick& /*next*/,
             const OutputColumns& outputs) {
  for (size_t i = 0; i < rows.count; ++i) {
    Row<T>{work, i, work.plan.stride}.predict(inputs, row_of(rows, i), outputs, i);
  }
}

template <class T>
void predict_few(const Work<T>& work, const Columns& inputs, size_t count,
                 const OutputColumns& outputs) {
  for (size_t i = 0; i < count; ++i) Row<T>{work, 0, 1}.predict(inputs, i, outputs, i);
}

template <class T>
void derive(const Work<T>& work, size_t rows, const OutputColumns& derivatives, T* interleaved) {
  for (size_t i = 0; i < rows; ++i) {
    Row<T>{work, i, work.plan.stride}.derive(derivatives, i, interleaved != nullptr);
  }
}

template <class T>
void derive_row(const Work<T>& work, const T* /*transposed*/, const OutputColumns& derivatives,
                T* interleaved) {
  Row<T>{work, 0, 1}.derive(derivatives, 0, interleaved != nullptr);
}

/// The `i`-th row of a tile or, if Few, of rows whose values are adjacent.
template <bool Few, class T>
Row<T> row_in(const Work<T>& work, size_t i) {
  if (Few) return {work, i * work.plan.stride, 1};
  return {work, work.first_row + i, work.plan.stride};
}

template <class T, bool Few>
void gradient_lines(const Work<T>& work, size_t index, size_t rows, Lines lines, Goal goal,
                    T* part) {
  const LayerPlan& layer = work.plan.layers[index];
  if (layer.narrow) lines = {0, layer.inputs + 1};
  const size_t origin = weight_at(layer, lines.first, 0);
  for (size_t i = lines.first; i < lines.first + lines.count; ++i) {
    const bool bias = i == layer.inputs;
    for (size_t unit = 0; unit < layer.units; ++unit) {
      T sum = 0;
      for (size_t r = 0; r < rows; ++r) {
        const Row<T> row = row_in<Few>(work, r);
        sum += (bias ? 1 : row.at(layer.in)[i]) * row.at(layer.deltas)[unit];
      }
      T& total = part[(bias ? layer.biases + unit : weight_at(layer, i, unit)) - origin];
      total = goal == Goal::add_gradient ? total + sum : sum;
    }
  }
}

template <class T>
double tile_loss(const Work<T>& work, size_t rows) {
  double loss = 0;
  for (size_t i = 0; i < rows; ++i) loss += work.space[work.plan.row_weights + work.first_row + i];
  return loss;
}

template <class T, bool Few>
double propagate(const Work<T>& work, const Examples& examples, const Pick& rows,
                 const Pick& /*next*/, Goal goal, T* gradient) {
  const Plan& plan = work.plan;
  const auto row = [&](size_t i) { return row_in<Few>(work, i); };
  double loss = 0;
  for (size_t i = 0; i < rows.count; ++i) {
    loss += row(i).at(plan.row_weights)[0] = row(i).judge(examples, row_of(rows, i));
  }
  if (goal == Goal::loss) return loss;
  for (size_t index = plan.depth; index-- > 0;) {
    const LayerPlan& layer = plan.layers[index];
    if (goal != Goal::deltas) {
      gradient_lines<T, Few>(work, index, rows.count, {0, layer.inputs + 1}, goal,
                             gradient + layer.weights);
    }
    for (size_t i = 0; index > 0 && i < rows.count; ++i) {
      row(i).backward(layer, plan.layers[index - 1]);
    }
  }
  return loss;
}

template <class T>
void sensitivities(const Work<T>& work, const Examples& examples, const Pick& rows, T* deltas) {
  for (size_t i = 0; i < rows.count; ++i) {
    const Row<T> row{work, i, work.plan.stride};
    const LayerPlan& last = row.last();
    row.forward(examples.inputs, row_of(rows, i), true);
    activate(last.activation, row.at(last.out), row.at(last.slopes), last.units);
    const T weight =
        examples.weights.data != nullptr ? read<T>(examples.weights, row_of(rows, i), 0) : 1;
    Strided<T> later{deltas + i, row.step};
    for (size_t output = 0; output < last.units; ++output) {
      for (size_t unit = 0; unit < last.units; ++unit) {
        later[unit] =
            std::sqrt(weight) * curvature_root(examples.loss, last.activation, row.at(last.out),
                                               row.at(last.slopes), unit, output);
      }
      for (const LayerPlan* layer = &last; true; --layer) {
        const Strided<T> earlier{&later[layer->units], row.step};
        if (layer != work.plan.layers) row.backward(*layer, layer[-1], later, earlier);
        later = earlier;
        if (layer == work.plan.layers) break;
      }
    }
  }
}

template <class T>
void descend_one(const Descent<T>& step, T gradient, T& parameter, T& velocity) {
  velocity = step.momentum * velocity - step.rate * gradient;
  parameter = step.keep * parameter + velocity;
}

template <class T>
double online(const Work<T>& work, const Examples& examples, const Pick& rows, const Pick& /*next*/,
              const OnlineStep<T>& step) {
  const Row<T> row{work, 0, 1};
  const auto move = [&](const Descent<T>& rule, size_t at, T gradient) {
    T still = 0;
    descend_one(rule, gradient, step.parameters[at],
                step.velocity != nullptr ? step.velocity[at] : still);
  };
  double loss = 0;
  for (size_t r = 0; r < rows.count; ++r) {
    loss += row.judge(examples, row_of(rows, r));
    for (size_t index = work.plan.depth; index-- > 0;) {
      const LayerPlan& layer = work.plan.layers[index];
      if (index > 0 && !step.eager) row.backward(layer, work.plan.layers[index - 1]);
      for (size_t unit = 0; unit < layer.units; ++unit) {
        const T delta = row.at(layer.deltas)[unit];
        for (size_t i = 0; i < layer.inputs; ++i) {
          move(step.rules[2 * index], weight_at(layer, i, unit), delta * row.at(layer.in)[i]);
        }
        move(step.rules[2 * index + 1], layer.biases + unit, delta);
      }
      if (index > 0 && step.eager) row.backward(layer, work.plan.layers[index - 1]);
    }
  }
  return loss;
}

template <class T>
void descend(const Descent<T>& step, size_t count, const T* gradient, T* parameters, T* velocity) {
  for (size_t i = 0; i < count; ++i) descend_one(step, gradient[i], parameters[i], velocity[i]);
}

template <class T>
void adam(const AdamStep<T>& step, size_t count, const T* gradient, T* parameters, T* mean,
          T* square) {
  for (size_t i = 0; i < count; ++i) {
    mean[i] = step.beta1 * mean[i] + step.gain1 * gradient[i];
    square[i] = step.beta2 * square[i] + step.gain2 * gradient[i] * gradient[i];
    parameters[i] =
        step.keep * parameters[i] - step.rate * mean[i] / (std::sqrt(square[i]) + step.epsilon);
  }
}

template <class T, class Total>
void add(size_t count, const T* values, Total* total) {
  for (size_t i = 0; i < count; ++i) total[i] += values[i];
}

template <class T>
double spin(size_t rounds) {
  volatile T unknown = 0.5;
  const T factor = unknown;
  std::array<T, 14> sums{};
  for (T& sum : sums) sum = unknown;
  for (size_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 14
    for (T& sum : sums) sum = sum * factor + factor;
  }
  for (const T sum : sums) unknown = sum;
  return 2.0 * static_cast<double>(rounds * sums.size());
}

template <class T>
constexpr Kernels<T> reference = {.row_multiple = 1,
                                  .panel_rows = 1,
                                  .predict = predict<T>,
                                  .predict_few = predict_few<T>,
                                  .derive = derive<T>,
                                  .derive_row = derive_row<T>,
                                  .propagate = propagate<T, false>,
                                  .tile_loss = tile_loss<T>,
                                  .gradient_lines = gradient_lines<T, false>,
                                  .propagate_few = propagate<T, true>,
                                  .gradient_few = gradient_lines<T, true>,
                                  .online = online<T>,
                                  .descend = descend<T>,
                                  .adam = adam<T>,
                                  .add = add<T, T>,
                                  .add_wide = add<T, double>,
                                  .sensitivities = sensitivities<T>,
                                  .add_pair_products = add_pair_products<T>,
                                  .update_matrix = update_matrix<T>,
                                  .substitute = substitute<T>,
                                  .spin = spin<T>};

}  // namespace
}  // namespace scalar

const Table& scalar_table() {
  static constexpr Table table{scalar::reference<float>, scalar::reference<double>};
  return table;
}

}  // namespace vecprop::kernels
