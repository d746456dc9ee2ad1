#include "engine/network/layout.hpp"

namespace vecprop {
namespace {

constexpr std::size_t max_narrow_units = 4;

/// Half of the smallest first-level data cache that is common.
constexpr std::size_t small_tile_bytes = 16 << 10;

/// Lines that lie a multiple of 512 bytes apart would compete for a few sets of the cache.
template <class T>
std::size_t stride_for(std::size_t count) {
  const std::size_t stride = padded<T>(count);
  return stride * sizeof(T) % 512 == 0 ? stride + kernels::line_values<T> : stride;
}

}  // namespace

bool is_narrow(const Shape& shape, std::size_t layer) {
  const std::size_t units = shape.layers[layer].units;
  return units <= max_narrow_units && shape.inputs_of(layer) > units;
}

template <Real T>
Layout<T>::Layout(const Shape& shape) {
  std::size_t lines = shape.inputs + 2 * shape.outputs();
  row_cost_ = 4 * lines;
  for (std::size_t i = 0; i < shape.layers.size(); ++i) {
    kernels::LayerPlan layer{};
    layer.inputs = shape.inputs_of(i);
    layer.units = shape.layers[i].units;
    layer.activation = shape.layers[i].activation;
    layer.narrow = is_narrow(shape, i);
    layer.stride = stride_for<T>(layer.narrow ? layer.inputs : layer.units);
    layer.weights = size_;
    layer.biases = size_ + (layer.narrow ? layer.units : layer.inputs) * layer.stride;
    size_ = layer.biases + (layer.narrow ? padded<T>(layer.units) : layer.stride);
    layers_.push_back(layer);

    const bool cheap =
        layer.activation == Activation::linear || layer.activation == Activation::relu;
    row_cost_ += layer.units * (layer.inputs + (cheap ? 2 : 12));
    lines += layer.units;
  }
  // Longer tiles spread the cost of a call over more rows, as long as they stay in cache.
  while (tile_rows_ < 256 && 2 * tile_rows_ * lines * sizeof(T) <= small_tile_bytes) {
    tile_rows_ *= 2;
  }
}

/// Calls `copy(flat offset, packed offset, packed step, count)` for each line of the flat order.
template <Real T>
template <class Copy>
void Layout<T>::for_each_line(const Copy& copy) const {
  constexpr std::integral_constant<std::size_t, 1> adjacent;
  std::size_t flat = 0;
  for (const kernels::LayerPlan& layer : layers_) {
    copy(flat, layer.biases, adjacent, layer.units);
    flat += layer.units;
    for (std::size_t input = 0; input < layer.inputs; ++input, flat += layer.units) {
      if (layer.narrow) {
        copy(flat, layer.weights + input, layer.stride, layer.units);
      } else {
        copy(flat, layer.weights + input * layer.stride, adjacent, layer.units);
      }
    }
  }
}

template <Real T>
void Layout<T>::pack(std::span<const T> flat, AlignedVector<T>& packed) const {
  packed.resize(size_);
  for_each_line([&](std::size_t from, std::size_t to, auto step, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) packed[to + i * step] = flat[from + i];
  });
}

template <Real T>
template <Real From>
void Layout<T>::unpack(const From* packed, std::span<T> flat, double factor) const {
  for_each_line([&](std::size_t to, std::size_t from, auto step, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      flat[to + i] = static_cast<T>(packed[from + i * step] * static_cast<From>(factor));
    }
  });
}

template class Layout<float>;
template class Layout<double>;
template void Layout<float>::unpack(const float*, std::span<float>, double) const;
template void Layout<double>::unpack(const float*, std::span<double>, double) const;
template void Layout<float>::unpack(const double*, std::span<float>, double) const;
template void Layout<double>::unpack(const double*, std::span<double>, double) const;

}  // namespace vecprop
