// The commands that stream a table: predict, eval and convert.

#include <fmt/core.h>

#include "tools/cli/files.hpp"
#include "tools/cli/json.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/cli/text.hpp"
#include "vecprop/error.hpp"
#include "vecprop/report.hpp"

namespace vecprop::cli {
namespace {

/// Returns `job(write)`, whose bytes go to `output`.
template <class Job>
auto writing_to(OutputFile& output, const Arguments& arguments, const Job& job) {
  // Where the half-written file has a temporary name, dying of Ctrl-C would leave it behind.
  std::optional<Interruption> interruption;
  if (!output.is_stream()) interruption.emplace();
  const ProgressBar status(!arguments.quiet && !output.is_stream());
  status.show("writing the rows");
  auto result = job([&](std::string_view bytes) {
    if (interruption && interruption->requested()) {
      throw Error("interrupted; " + arguments.output + " is as it was");
    }
    output.write(bytes);
  });
  output.commit();
  return result;
}

}  // namespace

int run_predict(const Arguments& arguments) {
  OutputFile output = open_output(arguments);
  const Model model = load_model(arguments.model);
  TableReader reader = open_data(arguments, model);
  const std::vector<std::string> notes = writing_to(output, arguments, [&](const auto& write) {
    return write_predictions(model, reader, arguments.columns, arguments.prediction,
                             arguments.execution, write);
  });
  for (const std::string& note : notes) warn(arguments, note);
  return 0;
}

int run_eval(const Arguments& arguments) {
  const std::unique_ptr<OutputFile> report = open_report(arguments);
  const Model model = load_model(arguments.model);
  TableReader reader = open_data(arguments, model);
  ReportRows rows(model);
  const Evaluation found = [&] {
    const ProgressBar status(!arguments.quiet);
    status.show("reading the rows");
    return evaluate(model, reader, arguments.columns, arguments.execution,
                    [&](const RowSource& piece) {
                      if (report) rows.add(piece);
                    });
  }();
  const std::string name = file_name(found.source);
  for (const std::string& note : found.notes) warn(arguments, note);
  if (arguments.json) {
    print_json(metrics_json(model.schema(), found.metrics));
  } else {
    fmt::print("{}", metrics_text(model.schema(), {{name, found.metrics}}));
  }
  if (report) {
    Report page(arguments.execution);
    page.add(fmt::format("Evaluation of {} on {}", file_name(arguments.model), name),
             std::move(rows), found.metrics, found.notes);
    save_report(page, *report);
  }
  return 0;
}

int run_convert(const Arguments& arguments) {
  OutputFile output = open_output(arguments);
  TableReader reader = open_data(arguments, std::nullopt);
  const Converted table = writing_to(
      output, arguments, [&](const auto& write) { return convert_table(reader, write); });
  if (!arguments.quiet && !output.is_standard_output()) {
    fmt::print("{}",
               fact("Saved", fmt::format("{}: {}, {}", arguments.output, counted(table.rows, "row"),
                                         counted(table.columns, "column"))));
  }
  return 0;
}

}  // namespace vecprop::cli
