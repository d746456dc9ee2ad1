// The four files in which classic back-propagation programs keep a network of one hidden layer,
// and a fifth of our own.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/exchange/dense.hpp"
#include "engine/exchange/formats.hpp"
#include "engine/exchange/pipeline.hpp"
#include "engine/exchange/scanner.hpp"
#include "engine/exchange/source.hpp"
#include "engine/io/description.hpp"
#include "engine/io/shortest.hpp"
#include "vecprop/names.hpp"

namespace vecprop::exchange {
namespace {

/// Folded into f64 weights, an input with such an offset is right to about 1e-6 of its spread.
constexpr double most_offset = 1e10;

[[noreturn]] void refuse_text(const std::string& cause) {
  throw DataError(
      fmt::format("the text files cannot hold this model: {}. The other formats can", cause));
}

void check_fit(const Model& model, const Pipeline& pipeline) {
  const std::vector<Layer>& layers = model.network().shape().layers;
  if (layers.size() != 2) {
    refuse_text(fmt::format("it has {} hidden layers, and they hold one (as --hidden 10 gives)",
                            layers.size() - 1));
  }
  for (const Column& column : pipeline.columns) {
    const std::string name = in_quotes(column.name);
    if (!column.codes.empty()) refuse_text(fmt::format("the column {} holds categories", name));
    if (column.indicator) {
      refuse_text(
          fmt::format("the column {} had missing values, which have their own input", name));
    }
    if (largest_offset({&pipeline.center[column.first], 1}, {&pipeline.spread[column.first], 1}) >
        most_offset) {
      refuse_text(fmt::format(
          "the column {} varies too little for its size to do without its scaling", name));
    }
  }
  const Activation last = layers[1].activation;
  if (last == Activation::linear && !pipeline.scores) return;
  if (model.members() > 1) {
    refuse_text(
        fmt::format("an ensemble of {} joins into one network only if it regresses with a "
                    "linear output layer (train with --ensemble 1)",
                    model.members()));
  }
  if (pipeline.output_center != std::vector<double>(model.outputs(), 0) ||
      pipeline.output_spread != std::vector<double>(model.outputs(), 1)) {
    refuse_text(
        fmt::format("its outputs are scaled after their {}, which no weight can do (train with "
                    "--scale none or --output-activation linear)",
                    name_of(last)));
  }
}

/// The mean of networks with linear outputs is one network that has all their hidden units.
std::vector<Dense> joined_members(const Model& model) {
  if (model.members() == 1) return layers_of(model.network());
  const Shape& shape = model.network().shape();
  const std::size_t units = shape.layers[0].units;
  const auto members = static_cast<double>(model.members());
  Dense hidden{shape.layers[0].activation, std::vector<double>(model.members() * units)};
  hidden.weights.resize(shape.inputs * hidden.units());
  Dense output{Activation::linear, std::vector<double>(shape.outputs())};
  for (std::size_t member = 0; member < model.members(); ++member) {
    std::vector<Dense> own = layers_of(model.network(member));
    std::ranges::copy(own[0].bias, &hidden.bias[member * units]);
    for (std::size_t input = 0; input < shape.inputs; ++input) {
      std::copy_n(&own[0].weight(input, 0), units, &hidden.weight(input, member * units));
    }
    for (const double weight : own[1].weights) output.weights.push_back(weight / members);
    for (std::size_t i = 0; i < output.units(); ++i) output.bias[i] += own[1].bias[i] / members;
  }
  return {hidden, output};
}

/// What `import` needs to read the same files as the model did: names, labels and fills.
Json description_without_scaling(const Model& model) {
  Json description = description_of(model);
  for (const char* key : {"input_scaling", "output_scaling", "settings"}) description.erase(key);
  const ModelParts& parts = model.parts();
  if (!parts.input_scaling.fill.empty()) {
    description["input_scaling"]["fill"] = parts.input_scaling.fill;
  }
  for (const char* key : {"columns", "inputs", "target"}) {
    if (parts.settings.contains(key)) description["settings"][key] = parts.settings.at(key);
  }
  return description;
}

std::string lines_of(const std::vector<double>& values) {
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
    refuse_text("its scaling takes a weight past the range of f64");
  }
  return join_shortest(values, '\n') + '\n';
}

/// `reason` tells why there may be no more than `most`.
std::vector<double> numbers_of(const NamedStream& file, std::size_t most, std::string_view reason) {
  if (file.stream == nullptr) {
    throw DataError(
        fmt::format("{} does not exist; a folder of weights holds w.txt, w1.txt, b1.txt and b2.txt",
                    file.name));
  }
  Scanner scanner(*file.stream, file.name);
  std::vector<double> values;
  while (!scanner.at_end()) {
    if (values.size() == most) {
      throw DataError(fmt::format("{} has over {} numbers, but {}", file.name, most, reason));
    }
    values.push_back(scanner.number());
  }
  if (values.empty()) throw DataError(fmt::format("{} has no numbers", file.name));
  return values;
}

/// Sets the activations, and returns the description if there is one.
Json read_activations(const NamedStream& file, Dense& hidden, Dense& output) {
  Scanner scanner(*file.stream, file.name);
  for (const auto& [key, layer] : {std::pair{"hidden", &hidden}, std::pair{"output", &output}}) {
    scanner.expect(key);
    const std::string& name = scanner.word();
    layer->activation = blaming(file.name, [&] { return parse_name<Activation>(name); });
  }
  if (scanner.at_end()) return Json::object();
  scanner.expect("model");
  const std::string line = scanner.rest_of_line();
  if (!scanner.at_end()) scanner.fail("nothing may follow the line that begins with \"model\"");
  return blaming(file.name, [&] {
    Json description = Json::parse(line);
    refuse_unknown_keys(description, description_keys, "the model");
    return description;
  });
}

}  // namespace

TextFiles<std::string> to_text_files(const Model& model, std::vector<std::string>& notes) {
  const Pipeline pipeline(model);
  check_fit(model, pipeline);
  std::vector<Dense> layers = joined_members(model);
  Dense& hidden = layers[0];
  Dense& output = layers[1];
  hidden.fold_inputs(pipeline.center, pipeline.factor);
  output.fold_sums(pipeline.output_center, pipeline.output_spread);
  if (hidden.activation != Activation::sigmoid || output.activation != Activation::sigmoid) {
    notes.push_back(
        fmt::format("a program that reads these weights needs {} hidden units and {} outputs, "
                    "where the classic ones have sigmoids throughout",
                    name_of(hidden.activation), name_of(output.activation)));
  }
  const std::string description =
      blaming("cannot export the model", [&] { return description_without_scaling(model).dump(); });
  return {lines_of(hidden.weights), lines_of(output.weights), lines_of(hidden.bias),
          lines_of(output.bias),
          fmt::format("hidden {}\noutput {}\nmodel {}\n", name_of(hidden.activation),
                      name_of(output.activation), description)};
}

Imported from_text_files(const TextFiles<NamedStream>& files) {
  const auto& [w, w1, b1, b2, activations] = files;
  constexpr std::string_view widest = "no layer may have more units";
  std::vector<Dense> layers = {{Activation::sigmoid, numbers_of(b1, max_units, widest)},
                               {Activation::sigmoid, numbers_of(b2, max_units, widest)}};
  Dense& hidden = layers[0];
  Dense& output = layers[1];
  blaming(b1.name + " with " + b2.name, [&] { Shape{hidden.units(), {{output.units()}}}.check(); });

  const std::size_t needed = hidden.units() * output.units();
  const std::string sizes =
      fmt::format("the {} hidden units of {} and the {} outputs of {} need {}", hidden.units(),
                  b1.name, output.units(), b2.name, needed);
  output.weights = numbers_of(w1, needed, sizes);
  if (output.weights.size() != needed) {
    throw DataError(
        fmt::format("{} has {} numbers, but {}", w1.name, output.weights.size(), sizes));
  }
  hidden.weights = numbers_of(w, std::min(max_parameters - needed, max_units * hidden.units()),
                              "no network may have more");
  if (hidden.weights.size() % hidden.units() != 0) {
    throw DataError(
        fmt::format("{} has {} numbers, which is no multiple of the {} hidden units of {}", w.name,
                    hidden.weights.size(), hidden.units(), b1.name));
  }

  if (activations.stream == nullptr) {
    return {blaming(w.name, [&] { return Model({{network_of(layers)}}); }),
            {fmt::format("there is no {}, so all units are sigmoid; for others, write that file "
                         "with two lines such as \"hidden tanh\" and \"output linear\"",
                         activations.name)}};
  }
  const Json description = read_activations(activations, hidden, output);
  return {blaming(activations.name,
                  [&] { return described_model({network_of(layers)}, description); })};
}

}  // namespace vecprop::exchange
