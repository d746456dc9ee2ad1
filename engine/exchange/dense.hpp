#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "vecprop/network.hpp"

namespace vecprop::exchange {

/// One layer in f64, free to be changed on its way in or out.
struct Dense {
  Activation activation = Activation::linear;
  std::vector<double> bias = {};
  std::vector<double> weights = {};  ///< from input 0 to every unit, then from input 1, and so on

  [[nodiscard]] std::size_t units() const { return bias.size(); }
  [[nodiscard]] std::size_t inputs() const { return weights.size() / units(); }
  [[nodiscard]] double& weight(std::size_t input, std::size_t unit) {
    return weights[input * units() + unit];
  }

  /// From now on the layer takes x where it took (x - center) * factor.
  void fold_inputs(std::span<const double> center, std::span<const double> factor);
  /// From now on its input i is the one that was `order[i]`.
  void reorder_inputs(std::span<const std::size_t> order);
  /// From now on its sums are sum * spread + center.
  void fold_sums(std::span<const double> center, std::span<const double> spread);
};

[[nodiscard]] std::vector<Dense> layers_of(const Network& network);
/// The network is f64.
[[nodiscard]] Network network_of(const std::vector<Dense>& layers);

}  // namespace vecprop::exchange
