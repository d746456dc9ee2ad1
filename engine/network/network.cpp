#include "vecprop/network.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "vecprop/error.hpp"
#include "vecprop/names.hpp"

namespace vecprop {
namespace {

template <class T, class Values>
auto& values_as(Values& values) {
  auto* found = std::get_if<AlignedVector<T>>(&values);
  if (found == nullptr) {
    throw UsageError(fmt::format("this network's parameters are not {}; use with_precision first",
                                 name_of(precision_of<T>)));
  }
  return *found;
}

}  // namespace

std::size_t Shape::offset_of(std::size_t layer) const {
  std::size_t offset = 0;
  for (std::size_t i = 0; i < layer; ++i) offset += (inputs_of(i) + 1) * layers[i].units;
  return offset;
}

void Shape::check() const {
  if (layers.empty() || layers.size() > max_layers) {
    throw UsageError(
        fmt::format("a network has 1 to {} layers, not {}", max_layers, layers.size()));
  }
  if (inputs == 0 || inputs > max_units) {
    throw UsageError(fmt::format("a network has 1 to {} inputs, not {}", max_units, inputs));
  }
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (layers[i].units == 0 || layers[i].units > max_units) {
      throw UsageError(fmt::format("layer {} has {} units; a layer has 1 to {}", i + 1,
                                   layers[i].units, max_units));
    }
    if (layers[i].activation == Activation::softmax && i + 1 < layers.size()) {
      throw UsageError(fmt::format("layer {} is hidden; softmax is for the output layer", i + 1));
    }
  }
  if (parameter_count() > max_parameters) {
    throw UsageError(fmt::format("{} has {} parameters, and the limit is {}; take smaller layers",
                                 describe(*this), parameter_count(), max_parameters));
  }
}

Network::Network(Shape shape, Precision precision) : shape_(std::move(shape)) {
  shape_.check();
  for (std::size_t i = 0; i < shape_.layers.size(); ++i) offsets_.push_back(shape_.offset_of(i));
  if (precision == Precision::f64) values_.emplace<AlignedVector<double>>();
  std::visit([&](auto& values) { values.resize(shape_.parameter_count()); }, values_);
}

Network Network::with_precision(Precision precision) const {
  Network copy(shape_, precision);
  std::visit([](const auto& from, auto& to) { std::ranges::copy(from, to.begin()); }, values_,
             copy.values_);
  return copy;
}

template <Real T>
std::span<T> Network::parameters() {
  return values_as<T>(values_);
}
template <Real T>
std::span<const T> Network::parameters() const {
  return values_as<T>(values_);
}
template std::span<float> Network::parameters<float>();
template std::span<double> Network::parameters<double>();
template std::span<const float> Network::parameters<float>() const;
template std::span<const double> Network::parameters<double>() const;

double Network::weight(std::size_t layer, std::size_t unit, std::size_t input) const {
  return get(position(layer, unit, input + 1));
}
double Network::bias(std::size_t layer, std::size_t unit) const {
  return get(position(layer, unit, 0));
}
void Network::set_weight(std::size_t layer, std::size_t unit, std::size_t input, double value) {
  set(position(layer, unit, input + 1), value);
}
void Network::set_bias(std::size_t layer, std::size_t unit, double value) {
  set(position(layer, unit, 0), value);
}

std::size_t Network::position(std::size_t layer, std::size_t unit, std::size_t line) const {
  if (layer >= shape_.layers.size() || unit >= shape_.layers[layer].units ||
      line > shape_.inputs_of(layer)) {
    throw UsageError(
        fmt::format("{} has no such parameter at layer {}, unit {}; all are counted from 0",
                    describe(shape_), layer, unit));
  }
  return offsets_[layer] + line * shape_.layers[layer].units + unit;
}

double Network::get(std::size_t position) const {
  return std::visit([&](const auto& values) -> double { return values[position]; }, values_);
}

void Network::set(std::size_t position, double value) {
  std::visit([&]<class T>(AlignedVector<T>& values) { values[position] = static_cast<T>(value); },
             values_);
}

}  // namespace vecprop
