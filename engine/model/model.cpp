#include "vecprop/model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/backend.hpp"
#include "engine/model/inference.hpp"
#include "engine/model/parts.hpp"
#include "engine/model/prepared.hpp"
#include "engine/model/scores.hpp"
#include "vecprop/error.hpp"

namespace vecprop {

Model::Model(ModelParts parts) {
  complete(parts);
  vecprop::with_precision(parts.networks[0].precision(), [&]<class T>(T) {
    prepared_ = std::make_shared<const Prepared>(Prepared{
        Packed<T>(parts.networks), Scaler(parts.input_scaling), Scaler(parts.output_scaling)});
  });
  parts_ = std::make_shared<const ModelParts>(std::move(parts));
}

const Network& Model::network(std::size_t member) const {
  if (member < members()) return parts_->networks[member];
  throw UsageError(
      fmt::format("there is no member {}: this model has {}, counted from 0", member, members()));
}

void Model::predict(MatrixView inputs, MutableMatrixView outputs, Execution execution) const {
  Inference::make(*this, table_of(execution.backend), execution.threads)->predict(inputs, outputs);
}

std::vector<double> Model::predict(MatrixView inputs, Execution execution) const {
  std::vector<double> values(inputs.rows * outputs());
  predict(inputs, {values.data(), inputs.rows, outputs()}, execution);
  return values;
}

std::vector<std::size_t> Model::classify(MatrixView inputs, Execution execution) const {
  if (schema().task() != Task::classify) {
    throw UsageError("this model fits numbers and has no classes; use predict");
  }
  Predictor predictor(*this, execution);
  const std::size_t width = outputs();
  const std::size_t lot = std::min(inputs.rows, (std::size_t{1} << 19) / width);
  std::vector<double> probabilities(lot * width);
  std::vector<std::size_t> classes;
  classes.reserve(inputs.rows);
  while (classes.size() < inputs.rows) {
    const std::size_t count = std::min(lot, inputs.rows - classes.size());
    predictor.predict(inputs.slice(classes.size(), count), {probabilities.data(), count, width});
    for (std::size_t i = 0; i < count; ++i) {
      classes.push_back(most_probable({&probabilities[i * width], width}, classes.size()));
    }
  }
  return classes;
}

std::vector<double> Model::spread(MatrixView inputs, Execution execution) const {
  std::vector<double> values(inputs.rows * outputs());
  Predictor(*this, execution).spread(inputs, {values.data(), inputs.rows, outputs()});
  return values;
}

void Model::derivatives(MatrixView inputs, MutableMatrixView results, MutableMatrixView outputs,
                        Execution execution) const {
  Inference::make(*this, table_of(execution.backend), execution.threads)
      ->derivatives(inputs, results, outputs);
}

std::vector<double> Model::derivatives(MatrixView inputs, Execution execution) const {
  const std::size_t width = outputs() * this->inputs();
  std::vector<double> values(inputs.rows * width);
  derivatives(inputs, {values.data(), inputs.rows, width}, {}, execution);
  return values;
}

Model Model::member(std::size_t number) const {
  if (members() == 1 && number == 0) return *this;
  return Model({{network(number)},
                schema(),
                parts_->input_scaling,
                parts_->output_scaling,
                parts_->settings});
}

Model Model::with_precision(Precision precision) const {
  if (precision == network().precision()) return *this;
  ModelParts changed = parts();
  for (Network& network : changed.networks) network = network.with_precision(precision);
  return Model(std::move(changed));
}

Model Model::up_to_layer(std::size_t layer) const {
  Shape shape = network().shape();
  if (layer == 0 || layer >= shape.layers.size()) {
    throw UsageError(fmt::format("there is no hidden layer {}: this model has {}, counted from 1",
                                 layer, shape.layers.size() - 1));
  }
  shape.layers.resize(layer);
  Network front(shape, network().precision());
  vecprop::with_precision(front.precision(), [&]<class T>(T) {
    std::ranges::copy(network().parameters<T>().first(shape.parameter_count()),
                      front.parameters<T>().begin());
  });
  Schema hidden = schema();
  hidden.targets = numbered_names("h", shape.outputs());
  hidden.classes.clear();
  return Model({.networks = {std::move(front)},
                .schema = std::move(hidden),
                .input_scaling = parts_->input_scaling});
}

}  // namespace vecprop
