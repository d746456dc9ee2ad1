#include "engine/columns/encoding.hpp"

#include <fmt/core.h>

#include "engine/columns/inputs.hpp"
#include "engine/columns/labels.hpp"
#include "engine/columns/word_memo.hpp"
#include "engine/table/cell.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

void require_numbers(const Table& table, std::size_t column, std::string_view remedy) {
  const ColumnSummary& summary = table.summary(column);
  if (!summary.first_word_row) return;
  const std::size_t row = *summary.first_word_row;
  const bool top = row == 0 && table.cells().first_row == 0 && table.has_header();
  throw DataError(fmt::format(
      "{}: {} is not a finite number{}. {}, name it with --missing if it marks a gap{}",
      table.place(row, column), table::excerpt(table.text(row, column)),
      summary.words > 1 ? fmt::format(", nor are {} more cells here", summary.words - 1) : "",
      top ? "Remove the row if it holds units, or mend the cell" : "Mend the cell", remedy));
}

void require_weights(const Table& table, std::size_t column, const Columns& targets) {
  require_numbers(table, column, "");
  const MatrixView cells = table.numbers();
  for (std::size_t row = 0; row < cells.rows; ++row) {
    if (cells(row, column) >= 0 || any_missing(cells, row, targets)) continue;
    throw DataError(fmt::format("{}: the row weight is {}; 0 leaves a row out",
                                table.place(row, column),
                                table.is_missing(row, column) ? "missing" : "negative"));
  }
}

MatrixView class_numbers(const Table& table, KeptRows& rows, const Columns& targets,
                         const std::vector<std::string>& classes) {
  const ClassFinder finder(table, targets, classes);
  const MatrixView cells = table.numbers();
  std::vector<WordMemo> memos(rows.threads());
  return rows.build<float>(1, [&](std::size_t row, float* to, std::size_t worker) {
    const auto find = [&] { return static_cast<double>(finder.find(row)); };
    *to = static_cast<float>(memos[worker].recall(cells(row, targets[0]), targets[0], find));
  });
}

}  // namespace

Encoded encode(const Table& table, const Roles& roles, const std::vector<InputColumn>& columns,
               const std::vector<std::string>& classes, std::vector<CellCounts>& counts) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].kind != ColumnKind::number) continue;
    require_numbers(table, roles.inputs[i],
                    ", or train with --categories or --ignore for this column");
  }
  for (const std::size_t column : classes.empty() ? roles.targets : Columns{}) {
    require_numbers(table, column, ", or train with --task classify if the column holds labels");
  }
  if (roles.weights) require_weights(table, *roles.weights, roles.targets);

  KeptRows kept(table, roles.targets);
  RowSource rows{inputs_of(table, kept, roles.inputs, columns, counts), {}};
  if (!roles.targets.empty()) {
    rows.targets = classes.empty() ? kept.numbers(roles.targets)
                                   : class_numbers(table, kept, roles.targets, classes);
  }
  if (roles.weights) rows.weights = kept.numbers({*roles.weights});
  return {rows, kept.take_memory()};
}

}  // namespace vecprop
