#include "vecprop/compare.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tools/cli/files.hpp"
#include "tools/cli/json.hpp"
#include "tools/cli/text.hpp"
#include "vecprop/error.hpp"
#include "vecprop/names.hpp"

namespace vecprop::cli {
namespace {

/// Forward and back on one thread, so that it is the kernels' gain alone.
double speedup_of(const Model& model, RowSource rows, Backend backend) {
  const std::size_t count = std::min(rows.rows(), rows_for_timing(model, Backend::scalar));
  rows = {rows.inputs.slice(0, count), rows.targets.slice(0, count)};
  const auto speed = [&](Backend kernels) {
    return measure_throughput(model, rows, Job::gradient, {kernels, 1}, {.seconds = 0.1})
        .rows_per_second;
  };
  return backend == Backend::scalar ? 1 : speed(backend) / speed(Backend::scalar);
}

int compare_on(const Arguments& arguments, const Model& model, const RowSource& rows) {
  const Loss loss = arguments.loss.value_or(loss_of(model));
  const Comparison found = compare(model, rows, loss, arguments.execution);
  const double speedup = speedup_of(model, rows, found.backend);
  if (found.backend == Backend::scalar) warn(arguments, "this compares scalar with itself");

  Json json = {{"agree", found.agree()},
               {"speedup", speedup},
               {"backend", name_of(found.backend)},
               {"network", describe(model.network().shape())},
               {"rows", rows.rows()}};
  Grid grid = {{"", "largest difference", "in ULP", "nearest bound", "share of it"}};
  for (const auto& [name, difference] :
       {std::pair{"outputs", found.outputs}, {"loss", found.loss}, {"gradient", found.gradient}}) {
    json[name] = {{"absolute", difference.absolute},
                  {"ulp", difference.ulp},
                  {"bound", difference.bound},
                  {"share_of_bound", difference.share_of_bound}};
    grid.push_back({name, fmt::format("{:.3g}", difference.absolute),
                    fmt::format("{:.3g}", difference.ulp), fmt::format("{:.3g}", difference.bound),
                    fmt::format("{:.3g}%", 100 * difference.share_of_bound)});
  }
  if (arguments.json) {
    print_json(json);
  } else {
    fmt::print("{}{}\n{}\n{}{}", network_text(model),
               fact("Compared", fmt::format("{} with scalar on {}, {} loss", name_of(found.backend),
                                            counted(rows.rows(), "row"), name_of(loss))),
               aligned(grid),
               fact("Agree", found.agree() ? "yes: rounding explains every difference" : "no"),
               fact("Speed-up", fmt::format("{:.1f}x, forward and back on one thread", speedup)));
  }
  if (found.agree()) return 0;
  throw Error(
      fmt::format("{} differs from scalar by more than rounding can explain; "
                  "--backend scalar avoids it",
                  name_of(found.backend)));
}

}  // namespace

int run_compare(const Arguments& arguments) {
  const Model model = chosen_model(arguments);
  if (arguments.data.empty()) {
    const std::size_t count = std::min<std::size_t>(4096, rows_for_timing(model, Backend::scalar));
    const RandomRows random(model, arguments.rows.value_or(count), arguments.seed);
    return compare_on(arguments, model, random.rows());
  }
  const Table table = Table::read(arguments.data, reading_of(arguments, model));
  check_sheet(arguments, table.from_workbook());
  const Dataset data = Dataset::for_model(table, model, arguments.columns);
  for (const std::string& note : data.notes()) warn(arguments, note);
  return compare_on(arguments, model, data.rows());
}

}  // namespace vecprop::cli
