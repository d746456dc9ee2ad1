#include "engine/evaluate/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/backend.hpp"
#include "kernels/scalar/functions.hpp"

namespace vecprop {
namespace {

namespace scalar = kernels::scalar;
using std::abs;
using std::size_t;

/// The most terms that pass through one f32 total of a gradient or loss: a tile's rows, and then a
/// chunk's tiles.
constexpr size_t longest_total = 256 + 64;
/// In units of epsilon, for the exponential and all that is built on it.
constexpr double function_error = 4;

/// Exact values, and the most that computed ones can differ from them.
struct Numbers {
  explicit Numbers(size_t count = 0) : value(count), error(count) {}

  [[nodiscard]] size_t size() const { return value.size(); }
  [[nodiscard]] scalar::Strided<double> values() { return {value.data(), 1}; }

  std::vector<double> value;
  std::vector<double> error;
};

class Analysis {
 public:
  Analysis(const Network& network, const kernels::Examples& examples)
      : exact_(network.with_precision(Precision::f64)),
        shape_(exact_.shape()),
        examples_(examples),
        depth_(shape_.layers.size()),
        sums_(depth_),
        values_(depth_ + 1),
        slopes_(depth_) {
    with_precision(network.precision(), [&]<class T>(T) {
      epsilon_ = std::numeric_limits<T>::epsilon();
      tiny_ = std::numeric_limits<T>::min();
    });
  }

  void add_row(size_t row, size_t rows, RoundingBounds& bounds) {
    values_[0] = read(examples_.inputs, row);
    for (size_t layer = 0; layer < depth_; ++layer) forward(layer);
    bounds.outputs.insert(bounds.outputs.end(), values_.back().error.begin(),
                          values_.back().error.end());

    const double weight =
        examples_.weights.data != nullptr ? read(examples_.weights, row).value[0] : 1;
    const double summing = epsilon_ * static_cast<double>(std::min(rows, longest_total) + 2);
    Numbers deltas(shape_.outputs());
    const auto [loss, loss_error] = judge(row, deltas);
    bounds.loss += weight * (loss_error + summing * loss);
    for (size_t layer = depth_; layer-- > 0;) {
      const Numbers& in = values_[layer];
      double* bound = &bounds.gradient[shape_.offset_of(layer)];
      for (size_t line = 0; line <= in.size(); ++line) {
        const double x = line == 0 ? 1 : abs(in.value[line - 1]);
        const double x_error = line == 0 ? 0 : in.error[line - 1];
        for (size_t unit = 0; unit < deltas.size(); ++unit) {
          *bound++ += tiny_ + weight * ((x + x_error) * deltas.error[unit] +
                                        (x_error + summing * x) * abs(deltas.value[unit]));
        }
      }
      if (layer > 0) deltas = times(combine(layer, deltas, false), slopes_[layer - 1]);
    }
  }

 private:
  [[nodiscard]] Numbers read(const kernels::Columns& columns, size_t row) const {
    Numbers numbers(columns.count);
    for (size_t i = 0; i < columns.count; ++i) {
      numbers.value[i] = scalar::read<double>(columns, row, i);
      numbers.error[i] = epsilon_ * abs(numbers.value[i]);
    }
    return numbers;
  }

  /// A layer's weighted sums of its inputs, or backwards of its deltas.
  [[nodiscard]] Numbers combine(size_t layer, const Numbers& from, bool forwards) const {
    const size_t units = shape_.layers[layer].units;
    const double* biases = exact_.parameters<double>().data() + shape_.offset_of(layer);
    Numbers sums(forwards ? units : shape_.inputs_of(layer));
    for (size_t j = 0; j < sums.size(); ++j) {
      double sum = forwards ? biases[j] : 0;
      double magnitude = abs(sum);
      double arriving = 0;
      for (size_t i = 0; i < from.size(); ++i) {
        const double weight = biases[forwards ? (i + 1) * units + j : (j + 1) * units + i];
        sum += weight * from.value[i];
        magnitude += abs(weight * from.value[i]);
        arriving += weight * from.error[i] * weight * from.error[i];
      }
      sums.value[j] = sum;
      sums.error[j] = std::sqrt(arriving) + tiny_ +
                      epsilon_ / 2 * static_cast<double>(from.size() + 2) * magnitude;
    }
    return sums;
  }

  [[nodiscard]] Numbers times(Numbers a, const Numbers& b) const {
    for (size_t i = 0; i < a.size(); ++i) {
      a.error[i] = a.error[i] * (abs(b.value[i]) + b.error[i]) + abs(a.value[i]) * b.error[i];
      a.value[i] *= b.value[i];
      a.error[i] += epsilon_ * abs(a.value[i]) + tiny_;
    }
    return a;
  }

  void forward(size_t layer) {
    const Activation activation = shape_.layers[layer].activation;
    const Numbers& z = sums_[layer] = combine(layer, values_[layer], true);
    Numbers& y = values_[layer + 1] = z;
    Numbers& slope = slopes_[layer] = Numbers(z.size());
    scalar::activate(activation, y.values(), slope.values(), z.size());
    const double top = std::ranges::max(z.value);
    const double worst = std::ranges::max(z.error);
    for (size_t i = 0; i < z.size(); ++i) {
      if (activation != Activation::silu) slope.value[i] = scalar::slope(activation, y.value[i]);
      if (activation == Activation::relu) {
        // So near the kink, either side is right.
        slope.error[i] = abs(z.value[i]) <= z.error[i] ? 1 : 0;
        if (z.value[i] < -z.error[i]) y.error[i] = 0;
      } else if (activation == Activation::softmax) {
        const double steps = static_cast<double>(z.size()) + 2 * function_error + top - z.value[i];
        y.error[i] = y.value[i] * std::expm1(2 * worst + epsilon_ * steps) + tiny_;
      } else if (activation != Activation::linear) {
        // None of these curves bends by more than 1.
        y.error[i] = (abs(slope.value[i]) + z.error[i]) * z.error[i] +
                     function_error * epsilon_ * abs(y.value[i]) + 100 * tiny_;
        slope.error[i] = z.error[i] + 2 * function_error * epsilon_ * (1 + abs(y.value[i]));
      }
    }
  }

  /// Fills in the last layer's deltas, and returns the loss and its error.
  std::pair<double, double> judge(size_t row, Numbers& deltas) const {
    const Activation activation = shape_.layers.back().activation;
    const size_t count = shape_.outputs();
    Numbers targets = read(examples_.targets, row);
    if (examples_.classes) {
      const auto label = static_cast<size_t>(targets.value[0]);
      targets = Numbers(count);
      targets.value[label] = 1;
    }
    Numbers z = sums_.back();
    const Numbers& y = values_.back();
    const auto target = [&](size_t i) { return targets.value[i]; };
    const double loss =
        scalar::apply_loss(examples_.loss, activation, z.values(), target, deltas.values(), count);
    const double summing = epsilon_ * (static_cast<double>(count) + 2 * function_error);
    double error = summing * loss;

    if (examples_.loss == Loss::cross_entropy) {
      double mass = 1;
      for (const double value : targets.value) mass += abs(value);
      for (size_t i = 0; i < count; ++i) {
        deltas.error[i] = mass * (y.error[i] + summing * y.value[i]) + summing * abs(target(i));
        error += (abs(deltas.value[i]) + deltas.error[i]) * z.error[i] +
                 summing * abs(target(i) * z.value[i]) + function_error * epsilon_ * mass;
      }
      return {loss, error};
    }

    Numbers slopes(count);  // of the loss by each output
    for (size_t i = 0; i < count; ++i) {
      const double e = y.value[i] - target(i);
      const double e_error = y.error[i] + targets.error[i] + epsilon_ * abs(e);
      slopes.value[i] = scalar::error_loss(examples_.loss, e).second;
      slopes.error[i] = examples_.loss != Loss::mae ? 2 * e_error : abs(e) <= e_error ? 2 : 0;
      error += (abs(slopes.value[i]) + slopes.error[i]) * e_error;
    }
    if (activation != Activation::softmax) {
      deltas.error = times(slopes, slopes_.back()).error;
      return {loss, error};
    }
    const Numbers terms = times(slopes, y);
    double mean = 0;
    double mean_error = 0;
    for (size_t i = 0; i < count; ++i) {
      mean += terms.value[i];
      mean_error += terms.error[i] + summing * abs(terms.value[i]);
    }
    for (size_t i = 0; i < count; ++i) {
      slopes.value[i] -= mean;
      slopes.error[i] += mean_error + epsilon_ * abs(slopes.value[i]);
    }
    deltas.error = times(slopes, y).error;
    return {loss, error};
  }

  Network exact_;
  const Shape& shape_;
  const kernels::Examples& examples_;
  size_t depth_;
  double epsilon_ = 0;
  double tiny_ = 0;  ///< below this, numbers lose precision
  std::vector<Numbers> sums_;
  std::vector<Numbers> values_;  ///< the inputs, then each layer's
  std::vector<Numbers> slopes_;
};

}  // namespace

RoundingBounds rounding_bounds(const Network& network, const Problem& problem) {
  RoundingBounds bounds;
  bounds.gradient.resize(network.shape().parameter_count());
  Analysis analysis(network, problem.examples());
  const RowSet& rows = problem.rows();
  rows.for_each(0, rows.span(), [&](size_t row) { analysis.add_row(row, rows.count(), bounds); });
  bounds.loss *= problem.factor();
  for (double& bound : bounds.gradient) bound *= problem.factor();
  return bounds;
}

}  // namespace vecprop
