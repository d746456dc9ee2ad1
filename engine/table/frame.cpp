#include <fmt/core.h>

#include <algorithm>

#include "engine/backend.hpp"
#include "engine/table/cell.hpp"
#include "engine/table/cells.hpp"
#include "engine/table/memory.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace table {
namespace {

struct FrameCells final : Table::Cells {
  struct Column {
    FrameColumn::Kind kind;
    std::vector<std::string> texts = {};
    std::vector<double> meanings = {};      ///< of each text
    std::vector<std::size_t> choices = {};  ///< each row's text
  };

  [[nodiscard]] std::string text(std::size_t row, std::size_t column) const override {
    const Column& own = columns[column];
    if (own.kind == FrameColumn::Kind::texts) return own.texts[own.choices[row]];
    const double value = numbers(row, column);
    if (std::isnan(value)) return "";
    if (own.kind == FrameColumn::Kind::truths) return value == 0 ? "False" : "True";
    return numbers.precision == Precision::f32 ? fmt::format("{}", static_cast<float>(value))
                                               : fmt::format("{}", value);
  }
  [[nodiscard]] std::string row_name(std::size_t row, std::size_t /*column*/) const override {
    return fmt::format("row {}", row + 1);
  }

  std::vector<Column> columns;
  std::shared_ptr<void> copy;
};

FrameCells::Column read_texts(const FrameColumn& given, const Markers& markers) {
  FrameCells::Column column{given.kind};
  if (given.kind != FrameColumn::Kind::texts) return column;
  for (const std::string& text : given.texts) column.texts.emplace_back(trim(text));
  column.texts.emplace_back();  // for a NaN
  for (const std::string& text : column.texts) {
    const bool missing = is_missing(text) || markers.has(text);
    column.meanings.push_back(
        missing ? missing_value
                : to_number(text, '.').value_or(word_value(column.meanings.size() + 1)));
  }
  const auto count = static_cast<double>(given.texts.size());
  for (std::size_t row = 0; row < given.values.rows; ++row) {
    const double choice = given.values(row, 0);
    if (choice < 0 || choice >= count) {
      throw UsageError(fmt::format("row {} of the column {} takes text {}, but there are {}",
                                   row + 1, given.name, choice, count));
    }
    column.choices.push_back(static_cast<std::size_t>(std::isnan(choice) ? count : choice));
  }
  return column;
}

template <class T>
void copy_cells(const std::vector<FrameColumn>& given, const Markers& markers, FrameCells& cells,
                Workers& workers) {
  const std::size_t rows = given[0].values.rows;
  const std::size_t width = given.size();
  cells.copy = make_room(rows * width * sizeof(T), false);
  T* const values = static_cast<T*>(cells.copy.get());
  cells.numbers = {values, rows, width};
  for_each_run(rows, width, workers, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t i = 0; i < width; ++i) {
      const FrameCells::Column& column = cells.columns[i];
      const MatrixView from = given[i].values;
      const bool texts = column.kind == FrameColumn::Kind::texts;
      for (std::size_t row = begin; row < end; ++row) {
        const double value = texts ? column.meanings[column.choices[row]] : from(row, 0);
        // The caller's NaN could have the bits of a word.
        const bool missing = (!texts && std::isnan(value)) ||
                             (markers.has_numbers() && markers.has(value, from.precision));
        values[row * width + i] = static_cast<T>(missing ? missing_value : value);
      }
    }
  });
}

}  // namespace
}  // namespace table

Table Table::of(const std::vector<FrameColumn>& columns, std::string source,
                const ReadOptions& options) {
  if (columns.empty() || columns[0].values.rows == 0) {
    throw DataError(source + " is empty: it has no rows, or no columns");
  }
  const table::Markers markers(options.missing);
  const auto cells = std::make_shared<table::FrameCells>();
  bool narrow = true;
  for (const FrameColumn& column : columns) {
    if (column.values.rows != columns[0].values.rows || column.values.columns != 1) {
      throw UsageError(fmt::format("column {} of {} must be one column of {} values",
                                   cells->names.size() + 1, source, columns[0].values.rows));
    }
    cells->names.emplace_back(table::trim(column.name));
    cells->has_header = cells->has_header || !cells->names.back().empty();
    cells->columns.push_back(table::read_texts(column, markers));
    narrow = narrow && column.values.precision == Precision::f32 &&
             column.kind != FrameColumn::Kind::texts;
  }
  cells->source = std::move(source);
  cells->markers = markers.texts();
  cells->threads = options.threads;
  Workers workers(options.threads);
  with_precision(narrow ? Precision::f32 : Precision::f64,
                 [&]<class T>(T) { table::copy_cells<T>(columns, markers, *cells, workers); });
  cells->summaries = table::summarise(*cells, workers);
  return Table(cells);
}

}  // namespace vecprop
