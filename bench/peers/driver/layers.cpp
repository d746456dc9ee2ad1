#include "bench/peers/driver/layers.hpp"

#include <cmath>

namespace vecprop::bench {
namespace {

using Eigen::Index;

/// Whole vectors, so that a narrow layer's activation never falls back to scalar code.
Index padded(Index size) { return (size + 15) / 16 * 16; }

auto flat(AlignedVector<float>& values, Index size) {
  return Eigen::Map<Eigen::ArrayXf, Eigen::Aligned64>(values.data(), padded(size));
}

View rows_of(const AlignedVector<float>& table, std::size_t columns, std::size_t first,
             std::size_t count) {
  // View has one type for operands and results; these rows are only ever read.
  return {const_cast<float*>(&table[first * columns]), static_cast<Index>(count),
          static_cast<Index>(columns), true};
}

void softmax(const View& view, float* scratch) {
  Eigen::Map<Eigen::VectorXf> by_row(scratch, view.rows);
  view.visit([&](auto values) {
    by_row = values.rowwise().maxCoeff();
    values.colwise() -= by_row;
    values.array() = values.array().exp();
    by_row = values.rowwise().sum().cwiseInverse();
    values.array().colwise() *= by_row.array();
  });
}

}  // namespace

Layers::Layers(const Problem& problem, Product product, std::size_t chunk, bool row_major)
    : problem_(problem), product_(product), row_major_(row_major) {
  for (std::size_t i = 0; i < problem.shape.layers.size(); ++i) {
    const auto [units, activation] = problem.shape.layers[i];
    const AlignedVector<float> room(padded(static_cast<Index>(chunk * units)));
    stages_.push_back({static_cast<Index>(problem.shape.inputs_of(i)), static_cast<Index>(units),
                       activation, problem.shape.offset_of(i), room, room, room});
  }
}

View Layers::view(AlignedVector<float>& values, std::size_t count, Index units) const {
  return {values.data(), static_cast<Index>(count), units, row_major_};
}

void Layers::multiply(const View& a, const View& b, const View& c, bool add) const {
  if (c.along_rows()) {
    multiply(b.transposed(), a.transposed(), c.transposed(), add);
  } else if (a.columns == 1) {
    // An outer product: packing it for a matrix kernel would cost more than the arithmetic.
    const Eigen::Map<Eigen::VectorXf> column(a.data, a.rows);
    auto result = c.as<Eigen::ColMajor>();
    for (Index j = 0; j < c.columns; ++j) {
      if (add) {
        result.col(j) += column * b.data[j];
      } else {
        result.col(j) = column * b.data[j];
      }
    }
  } else {
    product_(a, b, c, add);
  }
}

void Layers::activate(Stage& stage, const View& values) {
  auto all = flat(stage.values, values.size());
  auto gates = flat(stage.gates, values.size());
  switch (stage.activation) {
    case Activation::linear:
      break;
    case Activation::sigmoid:
      // Eigen's tanh is a rational function, and faster than its logistic().
      all = (all * 0.5F).tanh() * 0.5F + 0.5F;
      break;
    case Activation::tanh:
      all = all.tanh();
      break;
    case Activation::relu:
      all = all.max(0.0F);
      break;
    case Activation::silu:
      gates = (all * 0.5F).tanh() * 0.5F + 0.5F;
      all *= gates;
      break;
    case Activation::softmax:
      softmax(values, stage.gates.data());
      break;
  }
}

void Layers::apply_slope(Stage& stage, Index size) {
  const auto values = flat(stage.values, size);
  const auto gates = flat(stage.gates, size);
  auto deltas = flat(stage.deltas, size);
  if (stage.activation == Activation::sigmoid) deltas *= values * (1 - values);
  if (stage.activation == Activation::tanh) deltas *= 1 - values.square();
  if (stage.activation == Activation::silu) deltas *= gates + values * (1 - gates);
  if (stage.activation == Activation::relu) {
    float* delta = deltas.data();
    const float* value = values.data();
#pragma omp simd
    for (Index i = 0; i < padded(size); ++i) delta[i] = value[i] > 0 ? delta[i] : 0;
  }
}

void Layers::forward(float* parameters, std::size_t first, std::size_t count, const View& outputs) {
  View below = rows_of(problem_.inputs, problem_.shape.inputs, first, count);
  for (Stage& stage : stages_) {
    const View values =
        &stage == &stages_.back() ? outputs : view(stage.values, count, stage.units);
    values.visit([&](auto sums) { sums.rowwise() = stage.biases(parameters); });
    multiply(below, stage.weights(parameters), values, true);
    activate(stage, values);
    below = values;
  }
}

void Layers::predict(float* parameters, std::size_t first, std::size_t count, float* outputs) {
  Stage& last = stages_.back();
  const View wanted{outputs, static_cast<Index>(count), last.units, true};
  const bool in_place = row_major_ || last.units == 1;
  const View made = in_place ? wanted : view(last.values, count, last.units);
  forward(parameters, first, count, made);
  if (!in_place) wanted.as<Eigen::RowMajor>() = made.as<Eigen::ColMajor>();
}

double Layers::loss(float* parameters, std::size_t first, std::size_t count) {
  Stage& last = stages_.back();
  const View deltas = view(last.deltas, count, last.units);
  forward(parameters, first, count, deltas);
  const View targets = rows_of(problem_.targets, problem_.target_columns(), first, count);
  if (!problem_.classifies()) {
    deltas.visit([&](auto errors) { targets.visit([&](auto wanted) { errors -= wanted; }); });
    return Eigen::Map<Eigen::VectorXf>(deltas.data, deltas.size()).squaredNorm();
  }
  Eigen::Map<Eigen::ArrayXf> chances(last.gates.data(), deltas.rows);
  deltas.visit([&](auto errors) {
    for (Index row = 0; row < deltas.rows; ++row) {
      chances[row] = errors(row, static_cast<Index>(targets.data[row]))--;
    }
  });
  return -chances.log().sum();
}

void Layers::backward(float* parameters, std::size_t first, std::size_t count, float* gradient) {
  for (std::size_t i = stages_.size(); i-- > 0;) {
    Stage& stage = stages_[i];
    const View deltas = view(stage.deltas, count, stage.units);
    const View below = i == 0 ? rows_of(problem_.inputs, problem_.shape.inputs, first, count)
                              : view(stages_[i - 1].values, count, stage.inputs);
    multiply(below.transposed(), deltas, stage.weights(gradient), true);
    if (deltas.along_rows()) {
      const auto by_row = deltas.as<Eigen::RowMajor>();
      for (Index row = 0; row < deltas.rows; ++row) stage.biases(gradient) += by_row.row(row);
    } else {
      stage.biases(gradient) += deltas.as<Eigen::ColMajor>().colwise().sum();
    }
    if (i == 0) break;
    const View deltas_below = view(stages_[i - 1].deltas, count, stage.inputs);
    multiply(deltas, stage.weights(parameters).transposed(), deltas_below, false);
    apply_slope(stages_[i - 1], deltas_below.size());
  }
}

}  // namespace vecprop::bench
