// The commands that apply a model to a table: predict and eval.

#include <fmt/core.h>

#include "tools/cli/json.hpp"
#include "tools/cli/session.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/cli/text.hpp"
#include "vecprop/error.hpp"

namespace vecprop::cli {

int run_predict(const Arguments& arguments) {
  OutputFile output = open_output(arguments);
  const Model model = load_model(arguments.model);
  const Dataset data =
      Dataset::for_prediction(read_table(arguments, arguments.data), model, arguments.columns);

  // Dying of Ctrl-C would leave the half-written file behind, under its temporary name.
  std::optional<Interruption> interruption;
  if (!output.is_stream()) interruption.emplace();
  write_predictions(model, data.rows().inputs, arguments.prediction, arguments.execution,
                    [&](std::string_view text) {
                      if (interruption && interruption->requested()) {
                        throw Error("interrupted; " + arguments.output + " is as it was");
                      }
                      output.write(text);
                    });
  output.commit();
  return 0;
}

int run_eval(const Arguments& arguments) {
  const Model model = load_model(arguments.model);
  const Table table = read_table(arguments, arguments.data);
  const Dataset data = Dataset::for_model(table, model, arguments.columns);
  const Metrics metrics = evaluate(model, data.rows(), arguments.execution);
  if (arguments.json) {
    print_json(metrics_json(model.schema(), metrics));
  } else {
    const std::string name = std::filesystem::path(table.source()).filename();
    fmt::print("{}", metrics_text(model.schema(), {{name, metrics}}));
  }
  return 0;
}

}  // namespace vecprop::cli
