#include "engine/columns/values.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <set>
#include <unordered_set>
#include <utility>

#include "engine/columns/spelling.hpp"
#include "engine/columns/word_memo.hpp"
#include "engine/parallel/reduce.hpp"

namespace vecprop {
namespace {

/// Calls `take(row)`, in rising order and until it returns false, for the first row with each
/// `key_at(row)` in a column, and for some later ones. The search is shared between threads.
template <class KeyAt, class Take>
void visit_new_values(const Table& table, std::size_t column, const KeyAt& key_at,
                      const Take& take) {
  struct Searcher {
    std::unordered_set<decltype(key_at(0))> seen;
    WordMemo memo;
  };
  const MatrixView cells = table.numbers();
  Workers workers(table.cells().threads);
  std::vector<Searcher> searchers(workers.threads());
  std::vector<std::vector<std::size_t>> found(slots_of(workers));
  std::atomic<bool> wanted = true;
  const auto search = [&](const Chunk& chunk) {
    Searcher& own = searchers[chunk.worker];
    found[chunk.slot].clear();
    for (std::size_t row = chunk.begin; row < chunk.end && wanted; ++row) {
      const double cell = cells(row, column);
      if (table::is_gap(cell)) continue;
      own.memo.recall(cell, column, [&] {
        if (own.seen.insert(key_at(row)).second) found[chunk.slot].push_back(row);
        return 0.0;
      });
    }
  };
  reduce(workers, Chunks(cells.rows, 16, 400), search, [&](std::size_t slot) {
    for (const std::size_t row : found[slot]) {
      if (wanted && !take(row)) wanted = false;
    }
  });
}

}  // namespace

std::map<double, std::size_t> distinct_numbers(const Table& table, std::size_t column,
                                               std::size_t most) {
  const auto number = [column, cells = table.numbers()](std::size_t row) {
    return cells(row, column);
  };
  std::map<double, std::size_t> first_rows;
  const auto key = [&](std::size_t row) { return key_of(number(row)); };
  visit_new_values(table, column, key, [&](std::size_t row) {
    first_rows.try_emplace(number(row), row);
    return first_rows.size() <= most;
  });
  return first_rows;
}

std::vector<std::string> distinct_values(const Table& table, std::size_t column, std::size_t most) {
  const auto text = [&](std::size_t row) { return table.text(row, column); };
  std::vector<std::string> texts;
  if (table.summary(column).words == 0) {
    for (const auto& [number, row] : distinct_numbers(table, column, most))
      texts.push_back(text(row));
    return texts;
  }
  std::set<std::pair<std::string, std::string>> sorted;  // so that letter case changes no order
  visit_new_values(table, column, text, [&](std::size_t row) {
    sorted.emplace(folded(text(row)), composed(text(row)));
    return sorted.size() <= most;
  });
  for (const auto& entry : sorted) texts.push_back(entry.second);
  return texts;
}

std::vector<std::size_t> first_word_rows(const Table& table, std::size_t column) {
  const ColumnSummary& summary = table.summary(column);
  const MatrixView cells = table.numbers();
  std::vector<std::size_t> rows;
  for (std::size_t row = summary.first_word_row.value_or(0);
       rows.size() < std::min<std::size_t>(summary.words, 1000); ++row) {
    if (!std::isfinite(cells(row, column)) && !table.is_missing(row, column)) rows.push_back(row);
  }
  return rows;
}

}  // namespace vecprop
