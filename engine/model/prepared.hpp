#pragma once

#include <memory>
#include <mutex>
#include <variant>

#include "engine/data/scaling.hpp"
#include "engine/network/layout.hpp"
#include "vecprop/model.hpp"

namespace vecprop {

/// What only derivatives need. The first caller fills it in, for all threads.
template <Real T>
struct Transposed {
  std::once_flag filled;
  std::vector<AlignedVector<T>> members;  ///< as `Kernels::derive_row` takes the weights
  std::vector<double> factors;            ///< from each derivative to raw units
  std::vector<double> zeros;              ///< as many
};

template <Real T>
struct Packed {
  explicit Packed(const std::vector<Network>& networks) : layout(networks[0].shape()) {
    for (const Network& network : networks)
      layout.pack(network.parameters<T>(), members.emplace_back());
  }

  Layout<T> layout;
  std::vector<AlignedVector<T>> members;
  std::unique_ptr<Transposed<T>> transposed = std::make_unique<Transposed<T>>();
};

struct Model::Prepared {
  std::variant<Packed<float>, Packed<double>> packed;
  Scaler inputs;
  Scaler outputs;
};

}  // namespace vecprop
