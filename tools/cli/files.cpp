#include "tools/cli/files.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "engine/options/text.hpp"
#include "vecprop/error.hpp"

namespace vecprop::cli {
namespace {

namespace fs = std::filesystem;

std::array<fs::path, 4> inputs_of(const Arguments& arguments) {
  return {arguments.model, arguments.data, arguments.validation_file, arguments.test_file};
}

std::string ending_of(const fs::path& path) { return normal_word(path.extension().string()); }

/// Neither file need exist yet, so their names are compared.
bool same_place(const OutputFile& one, const OutputFile& other) {
  const auto place = [](const OutputFile& file) {
    return fs::weakly_canonical(fs::absolute(file.target()));
  };
  return !one.is_stream() && !other.is_stream() && place(one) == place(other);
}

}  // namespace

ReadOptions reading_of(const Arguments& arguments, const std::optional<Model>& model) {
  ReadOptions options = arguments.reading;
  options.threads = arguments.execution.threads;
  return model ? reading_for(*model, options) : options;
}

void check_sheet(const Arguments& arguments, bool any_workbook) {
  if (any_workbook || arguments.reading.sheet.empty()) return;
  throw UsageError(fmt::format("--sheet: {} is no workbook", arguments.data));
}

TableReader open_data(const Arguments& arguments, const std::optional<Model>& model) {
  TableReader reader(arguments.data, reading_of(arguments, model));
  check_sheet(arguments, reader.from_workbook());
  return reader;
}

Model chosen_model(const Arguments& arguments) {
  if (arguments.model.empty()) {
    return random_model(arguments.layers, arguments.activation,
                        arguments.precision.value_or(Precision::f32), arguments.seed);
  }
  const Model model = load_model(arguments.model);
  return model.with_precision(arguments.precision.value_or(model.network().precision()));
}

OutputFile open_output(const Arguments& arguments) {
  if (const std::string ending = ending_of(arguments.output);
      ending == ".xlsx" || ending == ".xls") {
    throw UsageError(fmt::format(
        "-o {}: vecprop writes no workbooks; predictions are CSV, so end their name in .csv",
        arguments.output));
  }
  return OutputFile(arguments.output.empty() ? "-" : arguments.output, inputs_of(arguments));
}

void check_checkpoint(const Arguments& arguments, const OutputFile& output) {
  const fs::path& path = arguments.checkpointing.file;
  if (!path.empty() && same_place(OutputFile(path, inputs_of(arguments)), output)) {
    throw UsageError(fmt::format("the checkpoint {} is also the output {}; choose another name",
                                 path.string(), arguments.output));
  }
}

std::unique_ptr<OutputFile> open_report(const Arguments& arguments) {
  if (arguments.report.empty()) return nullptr;
  auto report = std::make_unique<OutputFile>(arguments.report, inputs_of(arguments));
  if (report->is_standard_output()) {
    throw UsageError("--report needs a file, since the results go to standard output");
  }
  const auto refuse = [&](std::string_view role, const std::string& path) {
    if (path.empty() || !same_place(*report, OutputFile(path))) return;
    throw UsageError(fmt::format("the report {} is also the {} {}; choose another name",
                                 arguments.report, role, path));
  };
  refuse("output", arguments.output);
  refuse("checkpoint", arguments.checkpointing.file);
  const std::string ending = ending_of(arguments.report);
  if (!ending.empty() && ending != ".html" && ending != ".htm") {
    throw UsageError(
        fmt::format("the report is a web page, so {} must end in .html; its buttons save each "
                    "figure as SVG, PNG or CSV",
                    arguments.report));
  }
  return report;
}

void save_report(const Report& page, OutputFile& file) {
  file.write(page.html());
  file.commit();
}

std::string file_name(const std::string& source) { return fs::path(source).filename(); }

void warn(const Arguments& arguments, std::string_view message) {
  if (!arguments.quiet) fmt::print(stderr, "vecprop: warning: {}\n", message);
}

}  // namespace vecprop::cli
