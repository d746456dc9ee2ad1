#include "tools/python/inputs.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <map>

#include "tools/python/answers.hpp"
#include "vecprop/error.hpp"

namespace vecprop::python {
namespace {

MatrixView column_of(MatrixView matrix, std::size_t column) {
  matrix.data = static_cast<const std::byte*>(matrix.data) +
                column * (matrix.precision == Precision::f32 ? sizeof(float) : sizeof(double));
  matrix.columns = 1;
  return matrix;
}

std::vector<std::string> first_columns(std::size_t count) { return {"1-" + std::to_string(count)}; }

bool takes_plain_numbers(const Model& model) {
  const Schema& schema = model.schema();
  return schema.missing.empty() && std::ranges::all_of(schema.columns, &InputColumn::plain);
}

nb::object converted(nb::handle x, const Model* model) {
  const bool named = model != nullptr && model->schema().named;
  return nb::module_::import_("vecprop._inputs")
      .attr("inputs_of")(x, named ? model->schema().column_names() : std::vector<std::string>());
}

}  // namespace

Inputs::Inputs(nb::handle x, const Model* model) {
  // A call of Python code would add half to the time of one row, so the usual case is spared it.
  const nb::object given = is_matrix_of_floats(x) ? nb::borrow(x) : converted(x, model);
  if (!nb::isinstance<nb::list>(given)) {
    matrix_.emplace(given);
    return;
  }
  for (const nb::handle item : given) {
    FrameColumn& column = columns_.emplace_back();
    column.name = nb::cast<std::string>(item.attr("name"));
    column.values = owners_.emplace_back(item.attr("values")).view;
    if (nb::cast<bool>(item.attr("truths"))) column.kind = FrameColumn::Kind::truths;
    if (const nb::object texts = item.attr("texts"); !texts.is_none()) {
      column.kind = FrameColumn::Kind::texts;
      column.texts = nb::cast<std::vector<std::string>>(texts);
    }
    if (nb::cast<bool>(item.attr("categorical"))) {
      categories_.push_back(std::to_string(columns_.size()));
    }
  }
}

std::vector<FrameColumn> Inputs::columns() const {
  std::vector<FrameColumn> columns = columns_;
  for (std::size_t i = 0; matrix_ && i < matrix_->view.columns; ++i) {
    columns.push_back({"", column_of(matrix_->view, i)});
  }
  return columns;
}

const MatrixView* Inputs::direct(const Model& model) const {
  const bool fits = matrix_ && matrix_->view.columns == model.inputs();
  return fits && takes_plain_numbers(model) ? &matrix_->view : nullptr;
}

std::vector<MatrixView> Inputs::direct_columns(const Model& model) const {
  if (columns_.size() < model.inputs() || !takes_plain_numbers(model)) return {};
  const Schema& schema = model.schema();
  if (!schema.named && columns_.size() > model.inputs()) return {};
  std::map<std::string_view, std::size_t> uses;
  for (const FrameColumn& column : columns_) ++uses[column.name];
  std::vector<MatrixView> views;
  for (const std::string& name : schema.column_names()) {
    const FrameColumn& column = columns_[views.size()];
    if (column.kind != FrameColumn::Kind::numbers || column.name != name || uses[name] > 1)
      return {};
    views.push_back(column.values);
  }
  return views;
}

Precision Inputs::precision_of_columns() const {
  const bool narrow = std::ranges::all_of(columns_, [](const FrameColumn& column) {
    return column.values.precision == Precision::f32;
  });
  return narrow ? Precision::f32 : Precision::f64;
}

Encoded Inputs::for_model(const Model& model, std::size_t threads) const {
  if (const MatrixView* rows = direct(model)) return {*rows};
  const Table table = Table::of(columns(), "X", reading_for(model, {.threads = threads}));
  ColumnOptions options;
  if (!table.has_header() || !model.schema().named) {
    const std::vector<std::string> names = model.schema().column_names();
    if (table.columns() != names.size()) {
      throw DataError("X has " + std::to_string(table.columns()) +
                      " columns, but the model takes " + std::to_string(names.size()) + ": " +
                      some_of(names));
    }
    options.inputs = first_columns(names.size());
  }
  const Dataset dataset = Dataset::for_prediction(table, model, options);
  std::vector<std::string> notes = dataset.notes();
  // Whoever passes NaN knows of it.
  std::erase_if(notes, [](const std::string& note) { return note.starts_with("filled"); });
  return {dataset.rows().inputs, dataset, std::move(notes)};
}

Encoded Inputs::for_training(const MatrixView& targets, bool stream, std::size_t threads) const {
  if (matrix_) {
    MatrixView rows = matrix_->view;
    rows.gaps = !surely_finite(rows);
    if (!rows.gaps || stream) return {rows};
  }
  // A table for training has a target. One column will do, since the caller keeps them all.
  std::vector<FrameColumn> all = columns();
  const std::size_t count = all.size();
  all.push_back({"", column_of(targets, 0)});
  const Table table = Table::of(all, "X", {.threads = threads});
  ColumnOptions options{
      .target = {std::to_string(count + 1)}, .task = Task::regress, .categories = categories_};
  // Without names, nothing could tell later which columns were left out.
  if (stream || !table.has_header()) options.inputs = first_columns(count);
  const Dataset dataset = Dataset::for_training(table, options);
  return {dataset.rows().inputs, dataset, dataset.warnings()};
}

}  // namespace vecprop::python
