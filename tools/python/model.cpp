#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "engine/exchange/dense.hpp"
#include "engine/exchange/pipeline.hpp"
#include "tools/python/answers.hpp"
#include "tools/python/inputs.hpp"
#include "tools/python/module.hpp"
#include "vecprop/exchange.hpp"
#include "vecprop/files.hpp"
#include "vecprop/names.hpp"

namespace vecprop::python {
namespace {

/// A call with fewer multiply-adds takes some microseconds. It keeps the GIL, since winning that
/// back from a busy thread takes milliseconds.
constexpr std::size_t brief_work = 1 << 19;

using Release = nb::call_guard<nb::gil_scoped_release>;

Encoded encoded(const Inputs& inputs, const Model& model, Execution execution) {
  if (const MatrixView* rows = inputs.direct(model)) return {*rows};
  Encoded result;
  {
    const nb::gil_scoped_release release;
    result = inputs.for_model(model, execution.threads);
  }
  for (const std::string& warning : result.warnings) {
    if (PyErr_WarnEx(PyExc_UserWarning, warning.c_str(), 2) < 0) throw nb::python_error();
  }
  return result;
}

Precision precision_for(const Model& model, Precision of_rows) {
  return model.network().precision() == Precision::f64 ? Precision::f64 : of_rows;
}

NewArray outputs_for(const Model& model, std::size_t rows, Precision of_rows) {
  const Precision precision = precision_for(model, of_rows);
  return model.outputs() == 1 ? NewArray({rows}, precision)
                              : NewArray({rows, model.outputs()}, precision);
}

/// A new array for the outputs, or else for the class numbers.
template <bool Classes>
struct NewAnswers {
  NewAnswers(const Model& model, std::size_t rows, Precision of_rows)
      : array(Classes ? NewArray(rows) : outputs_for(model, rows, of_rows)),
        answers{array.view, Classes ? static_cast<std::int64_t*>(array.view.data) : nullptr} {}

  NewArray array;
  Answers answers;
};

template <bool Classes>
nb::object predict(Held& held, nb::handle given, const Execution& execution) {
  const Inputs inputs(given, &held.model);
  const std::vector<MatrixView> columns = inputs.direct_columns(held.model);
  if (!columns.empty() && columns[0].rows * held.row_cost > brief_work) {
    auto [result, answers] =
        NewAnswers<Classes>(held.model, columns[0].rows, inputs.precision_of_columns());
    {
      const nb::gil_scoped_release release;
      answer(held.model, execution, columns, answers);
    }
    return std::move(result.owner);
  }
  const Encoded source = encoded(inputs, held.model, execution);
  const MatrixView& rows = source.rows;
  auto [result, answers] = NewAnswers<Classes>(held.model, rows.rows, rows.precision);
  if (rows.rows * held.row_cost > brief_work) {
    const nb::gil_scoped_release release;
    answer(held.model, execution, rows, answers);
  } else if (rows.rows > 0) {
    if (!held.predictor || held.backend != execution.backend) {
      held.predictor.emplace(held.model, Execution{execution.backend, 1});
      held.backend = execution.backend;
    }
    answer(held.model, *held.predictor, rows, answers);
  }
  return std::move(result.owner);
}

nb::object spread(const Held& held, nb::handle given, Execution execution) {
  const Inputs inputs(given, &held.model);
  const Encoded source = encoded(inputs, held.model, execution);
  const NewArray result = outputs_for(held.model, source.rows.rows, source.rows.precision);
  {
    const nb::gil_scoped_release release;
    Predictor(held.model, execution).spread(vetted(held.model, source.rows), result.view);
  }
  return result.owner;
}

nb::object derivatives(const Held& held, nb::handle given, Execution execution) {
  const Model& model = held.model;
  const Inputs inputs(given, &model);
  const Encoded source = encoded(inputs, model, execution);
  const NewArray result({source.rows.rows, model.outputs(), model.inputs()},
                        precision_for(model, source.rows.precision));
  {
    const nb::gil_scoped_release release;
    model.derivatives(vetted(model, source.rows), result.view, {}, execution);
  }
  return result.owner;
}

nb::object array_of(const std::vector<double>& values, std::initializer_list<std::size_t> shape) {
  const NewArray array(shape, Precision::f64);
  std::ranges::copy(values, static_cast<double*>(array.view.data));
  return array.owner;
}

/// The weights, biases and activation of each layer, with the scaling folded in.
nb::list unscaled_layers(const Held& held, std::size_t member) {
  const exchange::Pipeline scaling(held.model);
  std::vector<exchange::Dense> layers = exchange::layers_of(held.model.network(member));
  layers.front().fold_inputs(scaling.center, scaling.factor);
  if (layers.back().activation == Activation::linear) {
    layers.back().fold_sums(scaling.output_center, scaling.output_spread);
  }
  nb::list list;
  for (const exchange::Dense& layer : layers) {
    list.append(nb::make_tuple(array_of(layer.weights, {layer.inputs(), layer.units()}),
                               array_of(layer.bias, {layer.units()}),
                               std::string(name_of(layer.activation))));
  }
  return list;
}

std::vector<std::string> export_to(const Held& held, const std::filesystem::path& path,
                                   const std::string& format) {
  ExportOptions options;
  if (!format.empty()) options.format = parse_name<ExportFormat>(format);
  return export_model(held.model, path, options);
}

}  // namespace

Held::Held(Model given)
    : model(std::move(given)),
      row_cost(model.members() * model.network().shape().parameter_count()) {}

void bind_model(nb::module_& module) {
  module.def(
      "load", [](const std::filesystem::path& path) { return Held(load_model(path)); }, Release());

  nb::class_<Held>(module, "Model")
      .def("predict", predict<false>)
      .def("classify", predict<true>)
      .def("spread", spread)
      .def("derivatives", derivatives)
      .def("layers", unscaled_layers)
      .def(
          "save",
          [](const Held& held, const std::filesystem::path& path) { save_model(held.model, path); },
          Release())
      .def("export", export_to, Release())
      .def("up_to_layer",
           [](const Held& held, std::size_t layer) { return Held(held.model.up_to_layer(layer)); })
      .def("with_setting",
           [](const Held& held, const std::string& name, const std::string& value) {
             ModelParts parts = held.model.parts();
             parts.settings[name] = value;
             return Held(Model(std::move(parts)));
           })
      .def_prop_ro("members", [](const Held& held) { return held.model.members(); })
      .def_prop_ro("shape", [](const Held& held) { return describe(held.model.network().shape()); })
      .def_prop_ro("columns", [](const Held& held) { return held.model.schema().column_names(); })
      .def_prop_ro("inputs", [](const Held& held) { return held.model.schema().inputs; })
      .def_prop_ro("targets", [](const Held& held) { return held.model.schema().targets; })
      .def_prop_ro("classes", [](const Held& held) { return held.model.schema().classes; })
      .def_prop_ro("named", [](const Held& held) { return held.model.schema().named; })
      .def_prop_ro("settings", [](const Held& held) { return held.model.parts().settings; })
      .def("__getstate__",
           [](const Held& held) {
             const std::string bytes = encode_model(held.model);
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("__setstate__", [](Held* held, const nb::bytes& bytes) {
        new (held) Held(decode_model({bytes.c_str(), bytes.size()}, "the pickled model"));
      });
}

}  // namespace vecprop::python
