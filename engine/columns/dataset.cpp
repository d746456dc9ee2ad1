#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/columns/labels.hpp"
#include "engine/columns/roles.hpp"
#include "vecprop/columns.hpp"
#include "vecprop/error.hpp"
#include "vecprop/names.hpp"

namespace vecprop {

struct Dataset::State {
  Table table;
  Roles roles;
  Schema schema;
  std::vector<std::string> warnings = {};
  // Filled only where the table's own cells will not do. A move keeps their addresses.
  std::vector<double> inputs = {};
  std::vector<double> targets = {};
  RowSource rows = {};
};

namespace {

/// Names every input with such a fault, so that one more try is enough.
std::string input_remedy(const Table& table, Columns inputs, std::size_t ColumnSummary::*faults) {
  std::erase_if(inputs, [&](std::size_t column) { return table.summary(column).*faults == 0; });
  return ", or train without the inputs that have such cells: --ignore " + spell_columns(inputs);
}

void require_values(const Table& table, const Columns& columns, std::string_view remedy = "") {
  for (const std::size_t column : columns) {
    const ColumnSummary& summary = table.summary(column);
    if (!summary.first_missing_row) continue;
    throw DataError(fmt::format(
        "{}: the value is missing ({} of this column's {} are); fill in or "
        "remove such rows{}",
        table.place(*summary.first_missing_row, column), summary.missing, table.rows(), remedy));
  }
}

void require_numbers(const Table& table, const Columns& columns, std::string_view remedy = "") {
  for (const std::size_t column : columns) {
    const ColumnSummary& summary = table.summary(column);
    if (!summary.first_word_row) continue;
    const std::size_t row = *summary.first_word_row;
    throw DataError(fmt::format(
        "{}: \"{:.60}\" is not a finite number; {}{}", table.place(row, column),
        table.text(row, column),
        summary.numbers == 0
            ? "only a classifier's --target may be text, so write this column as numbers"
            : "mend the cell",
        remedy));
  }
}

/// A view of the table's own cells if the columns stand side by side, and else of a copy.
MatrixView view_of(const Table& table, const Columns& columns, std::vector<double>& copy) {
  const MatrixView cells = table.numbers();
  const auto* values = static_cast<const double*>(cells.data);
  if (columns == consecutive(columns[0], columns.size())) {
    return {values + columns[0], cells.rows, columns.size(), cells.stride};
  }
  copy.reserve(cells.rows * columns.size());
  for (std::size_t row = 0; row < cells.rows; ++row) {
    for (const std::size_t column : columns) copy.push_back(values[row * cells.stride + column]);
  }
  return {copy.data(), cells.rows, columns.size()};
}

MatrixView weights_of(const Table& table, std::size_t column) {
  require_numbers(table, {column});
  require_values(table, {column});
  std::vector<double> never_filled;
  const MatrixView weights = view_of(table, {column}, never_filled);
  for (std::size_t row = 0; row < weights.rows; ++row) {
    if (weights(row, 0) >= 0) continue;
    throw DataError(fmt::format("{}: the row weight {} is negative; 0 leaves a row out",
                                table.place(row, column), weights(row, 0)));
  }
  return weights;
}

bool all_different(std::vector<std::string> names) {
  std::sort(names.begin(), names.end());
  return std::adjacent_find(names.begin(), names.end()) == names.end();
}

/// Row numbers and ids tell a network nothing about new rows, and much about a sorted file.
void warn_of_ids(const Table& table, const Columns& inputs, std::vector<std::string>& warnings) {
  if (inputs.size() < 2 || inputs[0] != 0) return;
  const std::string& name = table.names()[0];
  bool counts = table.rows() >= 10;
  for (std::size_t row = 1; counts && row < table.rows(); ++row) {
    counts = table.numbers()(row, 0) == table.numbers()(row - 1, 0) + 1;
  }
  if (counts || name == "id" || name == "Id" || name == "ID") {
    warnings.push_back(
        fmt::format("the input \"{}\" looks like a row number or an id; "
                    "--ignore 1 leaves it out",
                    column_names(table)[0]));
  }
}

}  // namespace

Dataset::Dataset(State state) {
  const Table& table = state.table;
  const Roles& roles = state.roles;
  require_numbers(table, roles.inputs, input_remedy(table, roles.inputs, &ColumnSummary::words));
  require_values(table, roles.inputs, input_remedy(table, roles.inputs, &ColumnSummary::missing));
  require_values(table, roles.targets);
  state.rows.inputs = view_of(table, roles.inputs, state.inputs);
  if (!roles.targets.empty() && state.schema.task() == Task::classify) {
    state.targets = class_numbers(table, roles.targets, state.schema.classes);
    state.rows.targets = {state.targets.data(), table.rows(), 1};
  } else if (!roles.targets.empty()) {
    require_numbers(table, roles.targets, ", or train with --task classify if it holds labels");
    state.rows.targets = view_of(table, roles.targets, state.targets);
  }
  if (roles.weights) state.rows.weights = weights_of(table, *roles.weights);
  state_ = std::make_shared<const State>(std::move(state));
}

Dataset Dataset::for_training(const Table& table, const ColumnOptions& options) {
  const Roles roles = choose_roles(table, options);
  require_values(table, roles.targets);  // before a gap can pass for a class
  const std::vector<std::string> names = column_names(table);
  // An autoencoder reproduces its inputs, even if they are one-hot.
  const auto task = roles.overlap() ? options.task.value_or(Task::regress) : options.task;
  State state{.table = table,
              .roles = roles,
              .schema = {.inputs = names_at(names, roles.inputs),
                         .targets = names_at(names, roles.targets),
                         .classes = find_classes(table, roles.targets, task),
                         .named = table.has_header()}};

  Columns used = without(roles.targets, roles.inputs);
  used.insert(used.end(), roles.inputs.begin(), roles.inputs.end());
  if (!all_different(names_at(names, used))) {
    state.schema.named = false;
    state.warnings.push_back(table.source() +
                             " repeats a column name, so the model will find columns by position");
  }
  if (const std::size_t classes = state.schema.classes.size();
      classes > 20 && 2 * classes > table.rows()) {
    state.warnings.push_back(
        fmt::format("the target has {} classes in {} rows, so it looks like names or amounts; "
                    "check --target and --task",
                    classes, table.rows()));
  }
  if (options.inputs.empty()) warn_of_ids(table, roles.inputs, state.warnings);
  return Dataset(std::move(state));
}

Dataset Dataset::for_model(const Table& table, const Model& model, const ColumnOptions& options) {
  const Schema& schema = model.schema();
  if (options.task && *options.task != schema.task()) {
    throw UsageError(fmt::format("--task {} does not fit the model, whose task is to {}",
                                 name_of(*options.task), name_of(schema.task())));
  }
  return Dataset({table, match_roles(table, schema, recorded_roles(model), options, true), schema});
}

Dataset Dataset::for_prediction(const Table& table, const Model& model,
                                const ColumnOptions& options) {
  const Schema& schema = model.schema();
  return Dataset(
      {table, match_roles(table, schema, recorded_roles(model), options, false), schema});
}

Dataset Dataset::same_columns(const Table& table) const {
  const Table& own = state_->table;
  const Roles& roles = state_->roles;
  // The names in this table count: options may have matched them to other names of a model.
  const std::vector<std::string> names = column_names(own);
  const Schema here{.inputs = names_at(names, roles.inputs),
                    .targets = names_at(names, roles.targets),
                    .classes = {},
                    .named = own.has_header() && schema().named};
  State state{table, match_roles(table, here, roles, {}, true), schema()};
  if (!roles.weights) return Dataset(std::move(state));

  const std::vector<std::string> others = column_names(table);
  const auto named = std::find(others.begin(), others.end(), names[*roles.weights]);
  if (here.named && table.has_header()) {
    if (named != others.end()) state.roles.weights = named - others.begin();
  } else if (table.columns() == own.columns()) {
    state.roles.weights = roles.weights;
  }
  if (!state.roles.weights) {
    state.warnings.push_back(table.source() + " has no column of weights, so its rows count alike");
  }
  return Dataset(std::move(state));
}

const RowSource& Dataset::rows() const { return state_->rows; }
const Schema& Dataset::schema() const { return state_->schema; }
const std::vector<std::string>& Dataset::warnings() const { return state_->warnings; }

Model Dataset::with_positions(const Model& model) const {
  ModelParts parts = model.parts();
  record_roles(state_->roles, parts.settings);
  return Model(std::move(parts));
}

}  // namespace vecprop
