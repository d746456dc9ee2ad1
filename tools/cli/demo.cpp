#include <fmt/core.h>

#include "classic_data.hpp"
#include "tools/cli/arguments.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/json.hpp"
#include "tools/cli/text.hpp"
#include "vecprop/report.hpp"

namespace vecprop::cli {
namespace {

struct Problem {
  const char* key;
  const char* title;
  const char* train_csv;
  const char* shown_csv;
  const char* shown_title;
  Settings settings;
};

std::vector<Problem> classic_problems() {
  return {{"three_bits",
           "Three bits: a binary number k to the level k/7",
           three_bits_csv,
           three_bits_csv,
           "The 8 patterns that it trained on",
           {{"hidden", "10"},
            {"output-activation", "sigmoid"},
            {"init", "uniform:1"},
            {"scale", "none"},
            {"rate", "0.9"},
            {"eager-updates", "true"},
            {"epochs", "20000"},
            {"goal", "1e-4"}}},
          {"sphere",
           "Sphere: y = x1^2 + x2^2, from 100 points",
           sphere_train_csv,
           sphere_test_csv,
           "The generalisation test, on 12 points that it never saw",
           {{"hidden", "9"},
            {"init", "fan-in"},
            {"scale", "minmax"},
            {"rate", "0.1"},
            {"epochs", "5000"},
            {"goal", "1e-3"}}}};
}

/// Steepest descent, row by row, as the textbooks have it.
TrainOptions options_of(const Problem& problem, std::uint64_t seed) {
  TrainOptions options{.activation = {Activation::sigmoid},
                       .precision = Precision::f64,
                       .loss = Loss::half_sse,
                       .trainer = Trainer::online,
                       .no_shuffle = true,
                       .seed = seed};
  for (const auto& [name, value] : problem.settings) set_option(options, name, value);
  return options;
}

/// The same network, first weights and goal.
TrainOptions by_levenberg_marquardt(TrainOptions options) {
  options.trainer = Trainer::lm;
  options.rate.clear();
  options.no_shuffle = options.eager_updates = false;
  return options;
}

struct Attempt {
  const char* name;
  TrainResult result;
  std::vector<double> predicted;
};

Grid comparison(const std::vector<Attempt>& attempts) {
  Grid grid = {
      {""}, {"goal"}, {"epochs"}, {"milliseconds"}, {"half-SSE"}, {"RMSE of the points below"}};
  for (const auto& [name, result, predicted] : attempts) {
    const std::string column[] = {
        name,
        fmt::format("{} {}", result.stop == Stop::goal ? "reached" : "missed",
                    result.options.goal.value()),
        std::to_string(result.epochs),
        fmt::format("{:.2f}", 1000 * result.seconds),
        fmt::format("{:.5g}", result.loss),
        fmt::format("{:.4f}", result.test.value().regression.value().rmse)};
    for (std::size_t line = 0; line < grid.size(); ++line) grid[line].push_back(column[line]);
  }
  return grid;
}

Grid points_table(const Schema& schema, const RowSource& rows,
                  const std::vector<Attempt>& attempts) {
  Grid grid = {schema.inputs};
  grid[0].emplace_back("truth");
  for (const Attempt& attempt : attempts) grid[0].insert(grid[0].end(), {attempt.name, "error"});
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    std::vector<std::string>& line = grid.emplace_back();
    for (std::size_t input = 0; input < rows.inputs.columns; ++input) {
      line.push_back(fmt::format("{:.4f}", rows.inputs(row, input)));
    }
    const double truth = rows.targets(row, 0);
    line.push_back(fmt::format("{:.4f}", truth));
    for (const Attempt& attempt : attempts) {
      const double predicted = attempt.predicted[row];
      line.insert(line.end(),
                  {fmt::format("{:.4f}", predicted), fmt::format("{:+.4f}", predicted - truth)});
    }
  }
  return grid;
}

Json attempt_json(const Attempt& attempt, const RowSource& rows) {
  Json json = training_json(attempt.result);
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    Json inputs = Json::array();
    for (std::size_t input = 0; input < rows.inputs.columns; ++input)
      inputs.push_back(rows.inputs(row, input));
    const double predicted = attempt.predicted[row];
    const double truth = rows.targets(row, 0);
    json["points"].push_back({{"inputs", inputs},
                              {"prediction", predicted},
                              {"truth", truth},
                              {"error", predicted - truth}});
  }
  return json;
}

Json solve(const Problem& problem, const Arguments& arguments, Report& page) {
  const Dataset data = Dataset::for_training(Table::parse(problem.train_csv, problem.key));
  const Dataset shown = data.same_columns(Table::parse(problem.shown_csv, problem.key));
  const TrainData rows{.rows = data.rows(), .schema = data.schema(), .test = shown.rows()};
  const auto attempt = [&](const char* name, const TrainOptions& options) {
    TrainResult result = train(rows, options, arguments.execution);
    if (!arguments.report.empty()) {
      page.add(fmt::format("{} ({})", problem.title, name), rows, result,
               {fmt::format("{}: these are the test rows below.", problem.shown_title)});
    }
    std::vector<double> predicted = result.model.predict(shown.rows().inputs, arguments.execution);
    return Attempt{name, std::move(result), std::move(predicted)};
  };
  const TrainOptions options = options_of(problem, arguments.seed);
  const std::vector<Attempt> attempts = {attempt("textbook", options),
                                         attempt("lm", by_levenberg_marquardt(options))};
  if (!arguments.json) {
    fmt::print("{}\n\n{}{}{}\n{}\n{}:\n{}\n", problem.title, network_text(attempts[0].result.model),
               fact("Textbook", settings_text(settings_of(options))),
               fact("lm", "Levenberg-Marquardt, from the same first weights to the same goal"),
               aligned(comparison(attempts)), problem.shown_title,
               aligned(points_table(data.schema(), shown.rows(), attempts), 0));
  }
  Json json = attempt_json(attempts[0], shown.rows());
  json["lm"] = attempt_json(attempts[1], shown.rows());
  return json;
}

}  // namespace

int run_demo(const Arguments& arguments) {
  const std::unique_ptr<OutputFile> report = open_report(arguments);
  Report page(arguments.execution);
  Json json;
  for (const Problem& problem : classic_problems()) {
    json[problem.key] = solve(problem, arguments, page);
  }
  if (arguments.json) print_json(json);
  if (report) save_report(page, *report);
  return 0;
}

}  // namespace vecprop::cli
