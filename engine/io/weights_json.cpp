#include <utility>

#include "engine/io/description.hpp"
#include "engine/io/shortest.hpp"
#include "vecprop/files.hpp"
#include "vecprop/names.hpp"

namespace vecprop {
namespace {

/// One line for each unit's weights, so that the text reads as the matrix does.
void append_layer(const Network& network, std::size_t layer, std::string& text) {
  const Layer& form = network.shape().layers[layer];
  text += fmt::format("  {{\n   \"activation\": \"{}\",\n   \"weights\": [\n",
                      name_of(form.activation));
  std::vector<double> weights(network.shape().inputs_of(layer));
  std::vector<double> biases(form.units);
  for (std::size_t unit = 0; unit < form.units; ++unit) {
    for (std::size_t input = 0; input < weights.size(); ++input) {
      weights[input] = network.weight(layer, unit, input);
    }
    text.append(unit == 0 ? "    [" : ",\n    [").append(join_shortest(weights, ',')).append("]");
    biases[unit] = network.bias(layer, unit);
  }
  text += fmt::format("\n   ],\n   \"bias\": [{}]\n  }}", join_shortest(biases, ','));
}

void append_layers(const Network& network, std::string& text) {
  text += "\"layers\": [\n";
  for (std::size_t layer = 0; layer < network.shape().layers.size(); ++layer) {
    if (layer > 0) text += ",\n";
    append_layer(network, layer, text);
  }
  text += "\n ]";
}

void require_numbers(const Json& value, std::size_t count, std::string_view place,
                     std::string_view things) {
  if (const std::size_t found = numbers(value, place).size(); found != count) {
    throw DataError(
        fmt::format("{} has {} numbers, but the layer has {} {}", place, found, count, things));
  }
}

/// Checks every list's length, so that no more memory is taken than the text has numbers.
Shape shape_of(const Json& layers) {
  Shape shape;
  for (const Json& layer : list(layers, "layers")) {
    const std::size_t index = shape.layers.size();
    const std::string place = fmt::format("layers[{}]", index);
    refuse_unknown_keys(layer, std::array<std::string_view, 3>{"activation", "weights", "bias"},
                        place);
    const Json& weights = list(member(layer, "weights", place), place + ".weights");
    if (index == 0) shape.inputs = list(weights[0], place + ".weights[0]").size();
    const std::string activation = word(member(layer, "activation", place), place + ".activation");
    shape.layers.push_back(
        {weights.size(), blaming(place, [&] { return parse_name<Activation>(activation); })});
    for (std::size_t unit = 0; unit < weights.size(); ++unit) {
      require_numbers(weights[unit], shape.inputs_of(index),
                      fmt::format("{}.weights[{}]", place, unit), "inputs");
    }
    require_numbers(member(layer, "bias", place), weights.size(), place + ".bias", "units");
  }
  shape.check();
  return shape;
}

Network network_of(const Json& layers) {
  Network network(shape_of(layers), Precision::f64);
  for (std::size_t layer = 0; layer < layers.size(); ++layer) {
    const Json& weights = layers[layer]["weights"];
    for (std::size_t unit = 0; unit < weights.size(); ++unit) {
      network.set_bias(layer, unit, layers[layer]["bias"][unit].get<double>());
      for (std::size_t input = 0; const Json& weight : weights[unit]) {
        network.set_weight(layer, unit, input++, weight.get<double>());
      }
    }
  }
  return network;
}

std::vector<Network> networks_of(const Json& root) {
  if (!root.contains("members")) return {network_of(member(root, "layers", "the weights JSON"))};
  if (root.contains("layers")) throw DataError(R"(give "layers" or "members", not both)");
  std::vector<Network> networks;
  for (const Json& entry : list(root.at("members"), "members")) {
    networks.push_back(blaming(fmt::format("members[{}]", networks.size()), [&] {
      refuse_unknown_keys(entry, std::array<std::string_view, 1>{"layers"}, "a member");
      return network_of(member(entry, "layers", "a member"));
    }));
  }
  return networks;
}

}  // namespace

std::string to_weights_json(const Model& model) {
  return blaming("cannot export the model", [&] {
    const Json description = description_of(model);
    std::string text = "{\n";
    for (const std::string_view key : description_keys) {
      if (!description.contains(key)) continue;
      text += fmt::format(" \"{}\": {},\n", key, description.at(key).dump());
    }
    constexpr std::size_t usual_number = 22;
    text.reserve(text.size() +
                 usual_number * model.members() * model.network().shape().parameter_count());
    const bool several = model.members() > 1;
    for (std::size_t i = 0; i < model.members(); ++i) {
      text += !several ? " " : i == 0 ? " \"members\": [{" : "}, {";
      append_layers(model.network(i), text);
    }
    text += several ? "}]\n}\n" : "\n}\n";
    return text;
  });
}

Model from_weights_json(std::string_view text, std::string_view source) {
  return blaming(source, [&] {
    const Json root = Json::parse(text);
    std::vector<std::string_view> keys(description_keys.begin(), description_keys.end());
    keys.insert(keys.end(), {"layers", "members"});
    refuse_unknown_keys(root, keys, "the weights JSON");
    return described_model(networks_of(root), root);
  });
}

}  // namespace vecprop
