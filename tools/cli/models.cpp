// The commands that need no table: info, import and export.

#include <fmt/format.h>

#include "tools/cli/files.hpp"
#include "tools/cli/json.hpp"
#include "tools/cli/text.hpp"
#include "vecprop/names.hpp"

namespace vecprop::cli {
namespace {

void describe_machine(bool as_json) {
  std::vector<std::string_view> backends;
  for (const Backend backend : available_backends()) backends.push_back(name_of(backend));
  const std::string_view fastest = name_of(resolve_backend(Backend::automatic));
  const std::size_t threads = resolve_threads(0);
  if (as_json) {
    return print_json({{"version", VECPROP_VERSION},
                       {"backends", backends},
                       {"backend", fastest},
                       {"threads", threads}});
  }
  fmt::print("{}{}{}", fact("Version", VECPROP_VERSION),
             fact("Back ends", fmt::format("{} (auto is {})", fmt::join(backends, ", "), fastest)),
             fact("Threads", std::to_string(threads)));
}

Json model_json(const Model& model) {
  const ModelParts& parts = model.parts();
  Json layers = Json::array();
  for (const Layer& layer : model.network().shape().layers) {
    layers.push_back({{"units", layer.units}, {"activation", name_of(layer.activation)}});
  }
  return {{"task", name_of(parts.schema.task())},
          {"network", describe(model.network().shape())},
          {"layers", layers},
          {"members", model.members()},
          {"parameters", model.network().shape().parameter_count()},
          {"precision", name_of(model.network().precision())},
          {"columns", parts.schema.column_names()},
          {"left_out", parts.schema.left_out},
          {"inputs", parts.schema.inputs},
          {"outputs", parts.schema.targets},
          {"classes", parts.schema.classes},
          {"named", parts.schema.named},
          {"settings", parts.settings}};
}

std::string model_text(const Model& model) {
  const ModelParts& parts = model.parts();
  const auto scaled = [](const Scaling& scaling) {
    return scaling.center.empty() ? "raw" : "scaled";
  };
  std::string text =
      network_text(model) + schema_text(parts.schema) +
      fact("Columns", parts.schema.named ? "found by name" : "found by position") +
      fact("Scaling", fmt::format("{} inputs, {} outputs", scaled(parts.input_scaling),
                                  scaled(parts.output_scaling)));
  if (!parts.schema.left_out.empty()) text += fact("Left out", some_of(parts.schema.left_out));
  if (!parts.schema.missing.empty()) text += fact("Missing", some_of(parts.schema.missing));
  const std::string options = settings_text(parts.settings);
  return options.empty() ? text : text + fact("Options", options);
}

}  // namespace

int run_info(const Arguments& arguments) {
  if (arguments.model.empty()) {
    describe_machine(arguments.json);
  } else if (arguments.json) {
    print_json(model_json(load_model(arguments.model)));
  } else {
    fmt::print("{}", model_text(load_model(arguments.model)));
  }
  return 0;
}

int run_import(const Arguments& arguments) {
  static_cast<void>(open_output(arguments));  // A bad output is refused before anything is read.
  const auto [model, notes, files] = import_model(arguments.model);
  OutputFile output(arguments.output, files);
  output.write(encode_model(
      model.with_precision(arguments.precision.value_or(model.network().precision()))));
  output.commit();
  for (const std::string& note : notes) warn(arguments, note);
  return 0;
}

int run_export(const Arguments& arguments) {
  if (arguments.format != ExportFormat::text) static_cast<void>(open_output(arguments));
  const std::vector<std::string> notes =
      export_model(load_model(arguments.model), arguments.output.empty() ? "-" : arguments.output,
                   {arguments.format, arguments.precision, {arguments.model}});
  for (const std::string& note : notes) warn(arguments, note);
  return 0;
}

}  // namespace vecprop::cli
