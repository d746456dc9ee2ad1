#include "engine/columns/labels.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "vecprop/columns.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

using Labels = std::vector<std::string>;

/// Whole values may be classes if there are no more than this (letters, grades, days of a month)
constexpr std::size_t few_values = 32;
/// and each has this many rows on average.
constexpr std::size_t often = 3;

/// The first row of each distinct key. Gives up at one more than `most`.
template <class Key>
auto first_rows(const Table& table, std::size_t most, const Key& key) {
  std::map<decltype(key(0)), std::size_t> rows;
  for (std::size_t row = 0; row < table.rows() && rows.size() <= most; ++row) {
    rows.try_emplace(key(row), row);
  }
  return rows;
}

std::map<double, std::size_t> distinct_numbers(const Table& table, std::size_t column,
                                               std::size_t most) {
  const MatrixView cells = table.numbers();
  return first_rows(table, most, [&](std::size_t row) { return cells(row, column); });
}

/// Which of the columns holds the 1, if all others hold 0.
std::optional<std::size_t> hot_column(MatrixView cells, std::size_t row, const Columns& columns) {
  std::optional<std::size_t> hot;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const double value = cells(row, columns[index]);
    if (value == 0) continue;
    if (value != 1 || hot) return std::nullopt;
    hot = index;
  }
  return hot;
}

Task detect_task(const Table& table, const Columns& targets) {
  if (targets.size() > 1) {
    for (std::size_t row = 0; row < table.rows(); ++row) {
      if (!hot_column(table.numbers(), row, targets)) return Task::regress;
    }
    return Task::classify;
  }
  // A stray word among numbers stays an error of a numeric column.
  const ColumnSummary& summary = table.summary(targets[0]);
  if (summary.words > 0) return summary.words > summary.numbers ? Task::classify : Task::regress;

  const auto values = distinct_numbers(table, targets[0], few_values);
  if (values.size() == 2) return Task::classify;
  const bool whole = std::all_of(values.begin(), values.end(), [](const auto& value) {
    return value.first == std::floor(value.first);
  });
  if (whole && values.size() > 2 && values.size() <= few_values &&
      table.rows() >= often * values.size()) {
    throw UsageError(fmt::format(
        "the target ({}) has {} whole values from {} to {}, which could be classes or amounts; "
        "add --task classify or --task regress",
        column_names(table)[targets[0]], values.size(), values.begin()->first,
        values.rbegin()->first));
  }
  return Task::regress;
}

/// Numbers sort by value, and 1 and 1.0 are one class, spelt as it first appears.
Labels labels_of(const Table& table, std::size_t column) {
  Labels labels;
  const auto text = [&](std::size_t row) { return table.text(row, column); };
  const auto add = [&](const auto& rows) {
    for (const auto& entry : rows) labels.push_back(text(entry.second));
  };
  if (table.summary(column).words == 0) {
    add(distinct_numbers(table, column, max_classes));
  } else {
    add(first_rows(table, max_classes, text));
  }
  const std::string name = column_names(table)[column];
  if (labels.size() > max_classes) {
    throw DataError(
        fmt::format("the target ({}) of {} has more than {} different labels; choose "
                    "another --target, or --task regress for amounts",
                    name, table.source(), max_classes));
  }
  if (labels.size() < 2) {
    throw DataError(
        fmt::format("the target ({}) of {} is \"{}\" in every row; a classifier needs "
                    "two classes",
                    name, table.source(), labels[0]));
  }
  return labels;
}

/// Finds the class of a cell by its text or, failing that, by its value.
class ClassFinder {
 public:
  explicit ClassFinder(const Labels& classes) : classes_(classes) {
    for (std::size_t index = 0; index < classes.size(); ++index) {
      const std::string& label = classes[index];
      by_text_.emplace(label, index);
      double value = 0;
      const char* end = label.data() + label.size();
      const char* begin = label.data() + (label.starts_with('+') ? 1 : 0);
      if (fast_float::from_chars(begin, end, value).ptr == end) by_value_.emplace(value, index);
    }
  }

  std::size_t find(const Table& table, std::size_t row, std::size_t column) {
    const double value = table.numbers()(row, column);
    const auto same_value = by_value_.find(value);
    // A column of numbers alone is spared the making of each cell's text.
    if (same_value != by_value_.end() && table.summary(column).words == 0)
      return same_value->second;
    const std::string label = table.text(row, column);
    if (const auto same_text = by_text_.find(label); same_text != by_text_.end()) {
      if (!std::isnan(value)) by_value_.emplace(value, same_text->second);
      return same_text->second;
    }
    if (same_value != by_value_.end()) return same_value->second;
    throw DataError(
        fmt::format("{}: the class \"{}\" is none of those that the model learns ({}); "
                    "mend the row, or train a new model on rows that include the class",
                    table.place(row, column), label, some_of(classes_)));
  }

 private:
  const Labels& classes_;
  std::unordered_map<std::string, std::size_t> by_text_;
  std::unordered_map<double, std::size_t> by_value_;
};

}  // namespace

Labels find_classes(const Table& table, const Columns& targets, std::optional<Task> task) {
  if ((task ? *task : detect_task(table, targets)) == Task::regress) return {};
  return targets.size() > 1 ? names_at(column_names(table), targets) : labels_of(table, targets[0]);
}

std::vector<double> class_numbers(const Table& table, const Columns& targets,
                                  const Labels& classes) {
  std::vector<double> numbers(table.rows());
  ClassFinder finder(classes);
  const MatrixView cells = table.numbers();
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const std::optional<std::size_t> number =
        targets.size() == 1 ? finder.find(table, row, targets[0]) : hot_column(cells, row, targets);
    if (!number) {
      throw DataError(
          fmt::format("{}: several target columns of a classifier must be one-hot, "
                      "with a 1 in one and 0 in the rest, and this row's are not",
                      table.place(row, targets[0])));
    }
    numbers[row] = static_cast<double>(*number);
  }
  return numbers;
}

}  // namespace vecprop
