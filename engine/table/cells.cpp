#include "engine/table/cells.hpp"

#include <algorithm>

#include "engine/backend.hpp"
#include "engine/table/cell.hpp"

namespace vecprop::table {
namespace {

void keep_first(std::optional<std::size_t>& first, std::optional<std::size_t> row) {
  if (row && (!first || *row < *first)) first = row;
}

bool all_finite(const MatrixView& rows) {
  return with_precision(rows.precision, [&]<class T>(T) {
    const T* values = static_cast<const T*>(rows.data);
    T faults = 0;  // of the values' own type, or GCC would not use vectors
    for (std::size_t i = 0; i < rows.rows * rows.columns; ++i) {
      faults = std::abs(values[i]) <= std::numeric_limits<T>::max() ? faults : 1;
    }
    return faults == 0;
  });
}

void tally(const MatrixView& numbers, std::size_t begin, std::size_t end,
           std::vector<ColumnSummary>& summaries) {
  summaries.resize(numbers.columns);
  std::vector<std::size_t> words(numbers.columns);
  std::vector<std::size_t> others(numbers.columns);
  with_precision(numbers.precision, [&]<class T>(T) {
    for (std::size_t row = begin; row < end; ++row) {
      const T* values = static_cast<const T*>(numbers.data) + row * numbers.stride;
      // Gaps fall at random, so they are counted without a branch.
      for (std::size_t column = 0; column < words.size(); ++column) {
        const double value = values[column];
        words[column] += int{is_word(value)} + int{std::isinf(value)};
        others[column] += !std::isfinite(value);
      }
    }
  });
  for (std::size_t column = 0; column < words.size(); ++column) {
    const auto add = [&](std::size_t count, bool gaps, std::size_t& total,
                         std::optional<std::size_t>& first) {
      total += count;
      for (std::size_t row = begin; count > 0 && !first; ++row) {
        if (const double value = numbers(row, column);
            !std::isfinite(value) && is_gap(value) == gaps)
          first = row;
      }
    };
    ColumnSummary& summary = summaries[column];
    add(words[column], false, summary.words, summary.first_word_row);
    add(others[column] - words[column], true, summary.missing, summary.first_missing_row);
  }
}

}  // namespace

Markers::Markers(const std::vector<std::string>& given) {
  for (const std::string& marker : given) {
    if (!has(marker)) texts_.push_back(marker);
    if (const auto number = to_number(marker, '.')) numbers_.push_back(*number);
  }
}

bool Markers::has(std::string_view content) const { return std::ranges::contains(texts_, content); }

bool Markers::has(double number, Precision precision) const {
  return std::ranges::any_of(numbers_, [&](double marker) {
    return number == (precision == Precision::f32 ? static_cast<float>(marker) : marker);
  });
}

std::vector<ColumnSummary> summarise(const Table::Cells& cells, Workers& workers) {
  const MatrixView& numbers = cells.numbers;
  std::vector<std::vector<ColumnSummary>> tallies(workers.threads());
  for_each_run(cells.only_numbers ? 0 : numbers.rows, numbers.columns, workers,
               [&](std::size_t begin, std::size_t end, std::size_t worker) {
                 if (all_finite(numbers.slice(begin, end - begin))) return;
                 tally(numbers, begin, end, tallies[worker]);
               });
  std::erase_if(tallies, [](const auto& part) { return part.empty(); });
  std::vector<ColumnSummary> totals(numbers.columns);
  for (std::size_t column = 0; column < totals.size(); ++column) {
    ColumnSummary& total = totals[column];
    for (const std::vector<ColumnSummary>& part : tallies) {
      total.missing += part[column].missing;
      total.words += part[column].words;
      keep_first(total.first_missing_row, part[column].first_missing_row);
      keep_first(total.first_word_row, part[column].first_word_row);
    }
    total.numbers = numbers.rows - total.missing - total.words;
  }
  return totals;
}

}  // namespace vecprop::table
