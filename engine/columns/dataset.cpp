#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/columns/encoding.hpp"
#include "engine/columns/kept_rows.hpp"
#include "engine/columns/kinds.hpp"
#include "engine/columns/labels.hpp"
#include "engine/columns/totals.hpp"
#include "engine/table/cell.hpp"
#include "engine/table/cells.hpp"
#include "vecprop/columns.hpp"
#include "vecprop/error.hpp"
#include "vecprop/names.hpp"

namespace vecprop {

struct Dataset::State {
  Table table;
  Roles roles;
  Schema schema;
  std::optional<DateOrder> dates = {};  ///< as the options have it
  bool can_fill = true;
  std::vector<std::string> warnings = {};
  std::vector<std::string> reasons = {};  ///< for `schema.left_out`, if this table gave them

  // These go on from piece to piece.
  std::vector<InputColumn> columns = {};  ///< the schema's, with this file's order of dates
  std::vector<CellCounts> counts = {};
  std::size_t unlabelled = 0;
  std::string label_marker = {};  ///< the first that stands in place of a class
  std::vector<double> sums = {};  ///< of each column, over the earlier pieces

  Encoded encoded = {};
};

namespace {

bool all_different(std::vector<std::string> names) {
  std::sort(names.begin(), names.end());
  return std::adjacent_find(names.begin(), names.end()) == names.end();
}

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

/// The first word, such as NA, that marks a gap in the column; empty if none does.
std::string first_marker(const Table& table, std::size_t column) {
  const std::size_t start = table.summary(column).first_missing_row.value_or(table.rows());
  for (std::size_t row = start; row < table.rows(); ++row) {
    if (!table.is_missing(row, column)) continue;
    if (std::string text = table.text(row, column); !text.empty()) return text;
  }
  return {};
}

/// The columns for which the schema has a class or category such as NA.
Columns literal_columns(const Schema& schema, const Roles& roles) {
  const auto has_marker = [](const std::vector<std::string>& labels) {
    return std::ranges::any_of(labels,
                               [](const std::string& label) { return table::is_missing(label); });
  };
  Columns columns;
  for (std::size_t i = 0; i < schema.columns.size(); ++i) {
    if (has_marker(schema.columns[i].categories)) columns.push_back(roles.inputs[i]);
  }
  if (roles.targets.size() == 1 && has_marker(schema.classes)) columns.push_back(roles.targets[0]);
  return columns;
}

/// For a model that has no values to fill in.
void refuse_gaps(const Table& table, const Columns& inputs, const std::vector<CellCounts>& counts) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (const auto row = table.summary(inputs[i]).first_missing_row) {
      throw DataError(table.place(*row, inputs[i]) +
                      ": the value is missing, and the model has none to fill in");
    }
    if (counts[i].unknown == 0) continue;
    throw DataError(fmt::format("{}: the model has no category {}, and no values to fill in for it",
                                table.place(counts[i].first_unknown_row, inputs[i]),
                                table::excerpt(counts[i].first_unknown)));
  }
}

Dataset::State state_for(const Table& table, const Model& model, const ColumnOptions& options,
                         bool with_targets) {
  const Schema& schema = model.schema();
  if (!options.categories.empty() || !options.literal.empty()) {
    throw UsageError(fmt::format("--{} is for a new model; this one knows its columns",
                                 options.literal.empty() ? "categories" : "literal"));
  }
  for (const std::string& marker : schema.missing) {
    if (std::ranges::contains(table.cells().markers, marker)) continue;
    throw UsageError(
        fmt::format("the model takes '{}' for a missing value; read {} with reading_for", marker,
                    table.source()));
  }
  return {table, match_roles(table, schema, recorded_roles(model), options, with_targets), schema,
          options.dates, !model.parts().input_scaling.fill.empty()};
}

}  // namespace

Dataset::Dataset(State state) {
  state.table = state.table.with_literal(literal_columns(state.schema, state.roles));
  const Table& table = state.table;
  const Roles& roles = state.roles;
  if (!roles.targets.empty()) refuse_totals(table, state.sums);
  const bool starts = state.columns.empty();
  if (starts) state.columns = state.schema.input_columns();
  state.counts.resize(state.columns.size());
  for (std::size_t i = 0; i < state.columns.size(); ++i) {
    InputColumn& column = state.columns[i];
    const std::size_t position = roles.inputs[i];
    if (column.kind == ColumnKind::date && (starts || !column.order)) {
      column.order = state.dates ? state.dates : date_order(table, position, column.order);
    }
    // In a table of words alone, the reader can take a row for the header.
    if (starts && table.has_header() && !state.schema.named &&
        column.name != table.names()[position] &&
        std::ranges::contains(column.categories, table.names()[position])) {
      throw DataError(fmt::format(
          "the first line of {} has the category {}, so it may be a row; give --no-header",
          table.source(), table::excerpt(table.names()[position])));
    }
  }
  state.encoded = encode(table, roles, state.columns, state.schema.classes, state.counts);
  if (!state.can_fill) refuse_gaps(table, roles.inputs, state.counts);
  state.unlabelled += table.rows() - state.encoded.rows.rows();
  if (state.label_marker.empty() && !state.schema.classes.empty() && roles.targets.size() == 1) {
    state.label_marker = first_marker(table, roles.targets[0]);
  }
  state_ = std::make_shared<const State>(std::move(state));
}

Dataset Dataset::for_training(const Table& given, const ColumnOptions& options) {
  const Table table =
      given.with_literal(select_columns(column_names(given), options.literal, "literal"));
  State state{table, choose_roles(table, options), {}, options.dates};
  Roles& roles = state.roles;
  refuse_totals(table);
  Survey survey = survey_inputs(table, roles.inputs, roles.targets, options);
  roles.inputs = std::move(survey.positions);
  state.warnings = std::move(survey.warnings);
  for (std::size_t column = 0; options.inputs.empty() && column < table.columns(); ++column) {
    if (!is_margin(table, column) || table.summary(column).missing == table.rows() ||
        std::ranges::contains(roles.targets, column))
      continue;
    state.warnings.push_back(fmt::format(
        "column {} has no name and few values, so it is taken for notes and left out", column + 1));
  }
  state.reasons = std::move(survey.reasons);

  const std::vector<std::string> names = column_names(table);
  // An autoencoder reproduces its inputs, even if they are one-hot.
  const auto task = roles.overlap() ? options.task.value_or(Task::regress) : options.task;
  state.schema = {.inputs = {},
                  .targets = names_at(names, roles.targets),
                  .classes = find_classes(table, roles.targets, task, state.warnings),
                  .named = table.has_header(),
                  .left_out = std::move(survey.left_out),
                  .missing = table.cells().markers};
  state.schema.set_columns(std::move(survey.columns));
  if (state.schema.inputs.size() > max_units) {
    throw DataError(fmt::format("the columns of {} make {} inputs, and the limit is {}",
                                table.source(), state.schema.inputs.size(), max_units));
  }

  Columns used = without(roles.targets, roles.inputs);
  used.insert(used.end(), roles.inputs.begin(), roles.inputs.end());
  if (!all_different(names_at(names, used))) {
    state.schema.named = false;
    state.warnings.push_back(table.source() +
                             " repeats a column name, so the model will find columns by position");
  }
  return Dataset(std::move(state));
}

Dataset Dataset::for_model(const Table& table, const Model& model, const ColumnOptions& options) {
  if (const Task task = model.schema().task(); options.task && *options.task != task) {
    throw UsageError(fmt::format("--task {} does not fit the model, whose task is to {}",
                                 name_of(*options.task), name_of(task)));
  }
  return Dataset(state_for(table, model, options, true));
}

Dataset Dataset::for_prediction(const Table& table, const Model& model,
                                const ColumnOptions& options) {
  return Dataset(state_for(table, model, options, false));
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
  State state{table, match_roles(table, here, roles, {}, true), schema(), state_->dates,
              state_->can_fill};
  if (!roles.weights) return Dataset(std::move(state));

  if (here.named && table.has_header()) {
    const TextIndex::Match match = TextIndex(column_names(table)).find(names[*roles.weights]);
    if (match.count == 1) state.roles.weights = match.index;
  } else if (table.columns() == own.columns()) {
    state.roles.weights = roles.weights;
  }
  if (!state.roles.weights) {
    state.warnings.push_back(table.source() + " has no column of weights, so its rows count alike");
  }
  return Dataset(std::move(state));
}

Dataset Dataset::next_piece(const Table& table) const {
  State state = *state_;
  if (!state.roles.targets.empty()) state.sums = sums_with(state.table, std::move(state.sums));
  state.table = table;
  return Dataset(std::move(state));
}

const RowSource& Dataset::rows() const { return state_->encoded.rows; }

std::size_t Dataset::table_row(std::size_t row) const {
  const MatrixView cells = state_->table.numbers();
  for (std::size_t at = 0; at <= row; ++at) {
    row += any_missing(cells, at, state_->roles.targets) ? 1 : 0;
  }
  return row;
}

const Schema& Dataset::schema() const { return state_->schema; }
const std::vector<std::string>& Dataset::warnings() const { return state_->warnings; }

std::vector<std::string> Dataset::notes() const {
  std::vector<std::string> left_out;
  for (std::size_t i = 0; i < state_->reasons.size(); ++i) {
    left_out.push_back(fmt::format("{} ({})", schema().left_out[i], state_->reasons[i]));
  }
  CellCounts total;
  std::vector<std::string> missing;
  std::vector<std::string> unknown;
  for (std::size_t i = 0; i < state_->counts.size(); ++i) {
    const CellCounts& cells = state_->counts[i];
    const std::string& name = state_->columns[i].name;
    total.missing += cells.missing;
    total.unknown += cells.unknown;
    if (cells.missing > 0) missing.push_back(fmt::format("{} ({})", name, cells.missing));
    if (cells.unknown == 0) continue;
    unknown.push_back(fmt::format("{} ({}, such as {})", name, cells.unknown,
                                  table::excerpt(cells.first_unknown)));
  }

  std::vector<std::string> notes;
  if (!left_out.empty()) notes.push_back("not learned from: " + some_of(left_out));
  if (state_->unlabelled > 0) {
    notes.push_back("left out " + counted(state_->unlabelled, "row", "rows") + " without a target");
    if (!state_->label_marker.empty()) {
      notes.back() +=
          fmt::format(" ({} marks a missing value; if it is a class, train with --literal {})",
                      table::excerpt(state_->label_marker), state_->roles.targets[0] + 1);
    }
  }
  if (!missing.empty()) {
    notes.push_back(fmt::format("filled {} from the training rows: {}",
                                counted(total.missing, "missing value", "missing values"),
                                some_of(missing)));
  }
  if (!unknown.empty()) {
    notes.push_back(fmt::format("took {} for the average of the known ones: {}",
                                counted(total.unknown, "unseen category", "unseen categories"),
                                some_of(unknown)));
  }
  return notes;
}

Model Dataset::with_positions(const Model& model) const {
  ModelParts parts = model.parts();
  record_roles(state_->roles, parts.settings);
  parts.schema.missing = state_->table.cells().markers;
  return Model(std::move(parts));
}

ReadOptions reading_for(const Model& model, ReadOptions options) {
  const std::vector<std::string>& markers = model.schema().missing;
  options.missing.insert(options.missing.begin(), markers.begin(), markers.end());
  if (model.schema().named) options.names = model.schema().column_names();
  return options;
}

}  // namespace vecprop
