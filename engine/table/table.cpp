#include "vecprop/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/table/cell.hpp"
#include "engine/table/cells.hpp"
#include "engine/table/memory.hpp"

namespace vecprop {
namespace table {
namespace {

/// Cells whose numbers are replaced by a `copy`.
struct Revalued final : Table::Cells {
  explicit Revalued(std::shared_ptr<const Cells> given)
      : Cells(*given), original(std::move(given)) {}

  [[nodiscard]] std::string text(std::size_t row, std::size_t column) const override {
    return original->text(row, column);
  }
  [[nodiscard]] std::string row_name(std::size_t row, std::size_t column) const override {
    return original->row_name(row, column);
  }

  std::shared_ptr<const Cells> original;
  std::shared_ptr<void> copy;
};

}  // namespace
}  // namespace table

Table::Table(std::shared_ptr<const Cells> cells) : cells_(std::move(cells)) {}

const std::string& Table::source() const { return cells_->source; }
std::size_t Table::rows() const { return cells_->numbers.rows; }
std::size_t Table::columns() const { return cells_->numbers.columns; }
bool Table::has_header() const { return cells_->has_header; }
bool Table::from_workbook() const { return cells_->from_workbook; }
const std::vector<std::string>& Table::names() const { return cells_->names; }
const ColumnSummary& Table::summary(std::size_t column) const { return cells_->summaries[column]; }
MatrixView Table::numbers() const { return cells_->numbers; }

bool Table::is_missing(std::size_t row, std::size_t column) const {
  return table::is_gap(cells_->numbers(row, column));
}

std::string Table::text(std::size_t row, std::size_t column) const {
  return cells_->text(row, column);
}

Table Table::with_literal(const std::vector<std::size_t>& columns) const {
  const table::Markers markers(cells_->markers);
  const auto becomes_word = [&](std::size_t row, std::size_t column) {
    const std::string word = is_missing(row, column) ? text(row, column) : "";
    return !word.empty() && table::is_missing(word) && !markers.has(word);
  };
  const auto changes = [&](std::size_t column) {
    std::size_t row = summary(column).first_missing_row.value_or(rows());
    while (row < rows() && !becomes_word(row, column)) ++row;
    return row < rows();
  };
  if (!cells_->spelt || std::ranges::none_of(columns, changes)) return *this;

  const auto cells = std::make_shared<table::Revalued>(cells_);
  const std::size_t width = this->columns();
  cells->copy = table::make_room(rows() * width * sizeof(double), cells->mapped);
  auto* values = static_cast<double*>(cells->copy.get());
  Workers workers(cells->threads);
  table::for_each_run(rows(), width, workers, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t row = begin; row < end; ++row) {
      for (std::size_t i = 0; i < width; ++i) values[row * width + i] = cells_->numbers(row, i);
      for (const std::size_t column : columns) {
        if (becomes_word(row, column)) values[row * width + column] = table::word_value();
      }
    }
  });
  cells->numbers = {values, rows(), width};
  cells->summaries = table::summarise(*cells, workers);
  return Table(cells);
}

std::string Table::place(std::size_t row, std::size_t column) const {
  const std::string& name = names()[column];
  return fmt::format("{}, {}, column {}{}", source(), cells_->row_name(row, column), column + 1,
                     name.empty() ? "" : " (" + name + ")");
}

}  // namespace vecprop
