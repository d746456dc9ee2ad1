#include "engine/columns/inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/backend.hpp"
#include "engine/columns/dates.hpp"
#include "engine/columns/spelling.hpp"
#include "engine/columns/word_memo.hpp"
#include "engine/data/raw_rows.hpp"
#include "engine/table/cell.hpp"
#include "kernels/assembly.hpp"
#include "vecprop/error.hpp"
#include "vecprop/names.hpp"

namespace vecprop {
namespace {

/// Reads the cells of a column that cannot be used where they lie, each as one number.
class CellReader {
 public:
  /// The categories that one worker did not know.
  struct alignas(64) Unknown {
    std::size_t count = 0;
    std::size_t first_row = ~std::size_t{0};
  };

  CellReader(const Table& table, std::size_t position, const InputColumn& column,
             std::size_t threads)
      : table_(table),
        cells_(table.numbers()),
        position_(position),
        column_(column),
        categories_(column.categories),
        unknown_(threads) {}

  [[nodiscard]] double read(std::size_t row, std::size_t worker, WordMemo& memo) {
    const double cell = cells_(row, position_);
    if (column_.kind == ColumnKind::number || table::is_gap(cell)) return cell;
    if (column_.kind != ColumnKind::category) {
      return memo.recall(cell, position_, [&] { return days_of(row); });
    }
    const double number = memo.recall(cell, position_, [&] {
      const std::optional<std::size_t> found = categories_.find(table_, row, position_);
      return found ? static_cast<double>(*found) : kernels::unknown_category;
    });
    if (number == kernels::unknown_category && unknown_[worker].count++ == 0) {
      unknown_[worker].first_row = row;
    }
    return number;
  }

  /// Returns whether there were any.
  bool count_unknown(CellCounts& counts) const {
    const Unknown& first = *std::ranges::min_element(unknown_, {}, &Unknown::first_row);
    if (first.count == 0) return false;
    if (counts.unknown == 0) {
      counts.first_unknown = table_.text(first.first_row, position_);
      counts.first_unknown_row = first.first_row;
    }
    for (const Unknown& part : unknown_) counts.unknown += part.count;
    return true;
  }

 private:
  [[nodiscard]] double days_of(std::size_t row) const {
    const std::string text = table_.text(row, position_);
    const std::optional<Moment> moment = Moment::parse(text);
    const std::optional<DateOrder> order = column_.order;
    const bool fits = moment && moment->kind() == column_.kind;
    if (const auto days =
            fits ? moment->days(order ? order : moment->evident_order()) : std::nullopt) {
      return *days;
    }
    const std::string cause =
        !fits ? fmt::format("is no {}, as the column's values must be. Write it as in {}",
                            name_of(column_.kind),
                            column_.kind == ColumnKind::date ? "2024-01-31" : "14:05")
        : order
            ? fmt::format("is no date in the order {}. Mend it, or give --dates", name_of(*order))
            : "is spelt unlike the dates above. Mend it, or give --dates";
    throw DataError(fmt::format("{}: {} {}; or train with --categories or --ignore for this column",
                                table_.place(row, position_), table::excerpt(text), cause));
  }

  const Table& table_;
  MatrixView cells_;
  std::size_t position_;
  const InputColumn& column_;
  ValueFinder categories_;
  std::vector<Unknown> unknown_;
};

/// A matrix with a column for each reader.
MatrixView read_cells(KeptRows& rows, std::vector<CellReader>& readers, Precision precision) {
  if (readers.empty()) return {};
  std::vector<WordMemo> memos(rows.threads());
  return with_precision(precision, [&]<class T>(T) {
    return rows.build<T>(readers.size(), [&](std::size_t row, T* to, std::size_t worker) {
      for (CellReader& reader : readers) {
        *to++ = static_cast<T>(reader.read(row, worker, memos[worker]));
      }
    });
  });
}

/// What a view of assembled inputs points to.
struct AssemblyParts {
  std::vector<kernels::Field> fields;
  kernels::Assembly assembly = {};
};

MatrixView assembled(const Table& table, KeptRows& rows, const Columns& positions,
                     const std::vector<InputColumn>& columns, std::vector<CellCounts>& counts) {
  Columns in_place;
  const auto stays = [&](const InputColumn& column) {
    return rows.are_all() && column.kind == ColumnKind::number;
  };
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (stays(columns[i])) in_place.push_back(positions[i]);
  }
  const std::size_t first = in_place.empty() ? 0 : std::ranges::min(in_place);
  const std::size_t store_of_copy = in_place.empty() ? 0 : 1;

  MatrixView view;
  view.precision = table.numbers().precision;
  view.rows = rows.count();
  const auto parts = std::make_shared<AssemblyParts>();
  std::vector<CellReader> readers;
  Precision needed = Precision::f32;  // which holds the number of any category
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const InputColumn& column = columns[i];
    parts->fields.push_back({.store = stays(column) ? 0 : store_of_copy,
                             .cell = stays(column) ? positions[i] - first : readers.size(),
                             .input = view.columns,
                             .categories = column.categories.size(),
                             .indicator = column.indicator});
    view.columns += column.width();
    if (stays(column)) continue;
    readers.emplace_back(table, positions[i], column, rows.threads());
    if (column.kind != ColumnKind::category) needed = view.precision;
  }

  kernels::Assembly& assembly = parts->assembly;
  assembly = {.stores = {}, .fields = parts->fields.data(), .count = columns.size()};
  if (!in_place.empty()) {
    const std::size_t span = std::ranges::max(in_place) + 1 - first;
    assembly.stores[0] = unscaled(rows.numbers(consecutive(first, span)));
  }
  assembly.stores[store_of_copy] = unscaled(read_cells(rows, readers, needed));
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!stays(columns[i])) view.gaps |= readers[parts->fields[i].cell].count_unknown(counts[i]);
  }
  view.assembly = &assembly;
  rows.hold(parts);
  return view;
}

}  // namespace

MatrixView inputs_of(const Table& table, KeptRows& rows, const Columns& positions,
                     const std::vector<InputColumn>& columns, std::vector<CellCounts>& counts) {
  // One matrix is the quickest to read, but not worth a copy of a file that may exceed memory.
  const bool as_matrix = std::ranges::all_of(columns, &InputColumn::plain) &&
                         (!table.cells().mapped || !rows.are_all() || rows.side_by_side(positions));
  MatrixView view =
      as_matrix ? rows.numbers(positions) : assembled(table, rows, positions, columns, counts);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    counts[i].missing += rows.gaps(positions[i]);
    view.gaps = view.gaps || rows.gaps(positions[i]) > 0;
  }
  return view;
}

}  // namespace vecprop
