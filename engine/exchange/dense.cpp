#include "engine/exchange/dense.hpp"

#include <algorithm>

namespace vecprop::exchange {

void Dense::fold_inputs(std::span<const double> center, std::span<const double> factor) {
  for (std::size_t input = 0; input < inputs(); ++input) {
    for (std::size_t unit = 0; unit < units(); ++unit) {
      weight(input, unit) *= factor[input];
      bias[unit] -= weight(input, unit) * center[input];
    }
  }
}

void Dense::reorder_inputs(std::span<const std::size_t> order) {
  const std::vector<double> old = weights;
  for (std::size_t input = 0; input < order.size(); ++input) {
    std::copy_n(&old[order[input] * units()], units(), &weight(input, 0));
  }
}

void Dense::fold_sums(std::span<const double> center, std::span<const double> spread) {
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] *= spread[i % units()];
  for (std::size_t unit = 0; unit < units(); ++unit) {
    bias[unit] = bias[unit] * spread[unit] + center[unit];
  }
}

std::vector<Dense> layers_of(const Network& network) {
  const Network wide = network.with_precision(Precision::f64);
  const double* next = wide.parameters<double>().data();
  std::vector<Dense> layers;
  for (const Layer& layer : wide.shape().layers) {
    const double* weights = next + layer.units;
    const double* end = weights + layer.units * wide.shape().inputs_of(layers.size());
    layers.push_back({layer.activation, {next, weights}, {weights, end}});
    next = end;
  }
  return layers;
}

Network network_of(const std::vector<Dense>& layers) {
  Shape shape{layers[0].inputs(), {}};
  for (const Dense& layer : layers) shape.layers.push_back({layer.units(), layer.activation});
  Network network(shape, Precision::f64);
  double* next = network.parameters<double>().data();
  for (const Dense& layer : layers) {
    next = std::ranges::copy(layer.bias, next).out;
    next = std::ranges::copy(layer.weights, next).out;
  }
  return network;
}

}  // namespace vecprop::exchange
