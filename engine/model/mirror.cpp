#include "engine/model/mirror.hpp"

#include <utility>

namespace vecprop {

bool derives_in_mirror(const Model& model) {
  const Shape& shape = model.network().shape();
  // The passes end at the last layer's sums, so those must be the outputs.
  const bool plain =
      shape.layers.back().activation == Activation::linear && model.schema().classes.empty();
  return plain && shape.layers.size() > 1 && shape.outputs() >= 2 * shape.inputs;
}

std::vector<kernels::LayerPlan> mirrored(std::span<const kernels::LayerPlan> layers,
                                         std::size_t spare) {
  std::vector<kernels::LayerPlan> image;
  image.reserve(layers.size());
  for (std::size_t i = layers.size(); i-- > 0;) {
    kernels::LayerPlan& layer = image.emplace_back(layers[i]);
    std::swap(layer.inputs, layer.units);
    layer.narrow = !layer.narrow;
    layer.in = layers[i].deltas;
    layer.out = spare;
    layer.activation = i > 0 ? layers[i - 1].activation : Activation::linear;
    layer.deltas = i > 0 ? layers[i - 1].deltas : layers[0].in;
    layer.slopes = i > 0 ? layers[i - 1].slopes : spare;
  }
  return image;
}

}  // namespace vecprop
