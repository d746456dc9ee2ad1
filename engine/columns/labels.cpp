#include "engine/columns/labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/columns/amounts.hpp"
#include "engine/columns/kinds.hpp"
#include "engine/columns/values.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

using Labels = std::vector<std::string>;

/// Whole values may be classes if there are no more than this (letters, grades, days of a month)
constexpr std::size_t few_values = 32;
/// and each has this many rows on average.
constexpr std::size_t often = 3;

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

bool are_one_hot(const Table& table, const Columns& targets) {
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto missing = [&](std::size_t column) { return table.is_missing(row, column); };
    if (!hot_column(table.numbers(), row, targets) && std::ranges::none_of(targets, missing)) {
      return false;
    }
  }
  return true;
}

Task task_of_numbers(const Table& table, std::size_t column) {
  const auto values = distinct_numbers(table, column, few_values);
  if (values.size() == 2) return Task::classify;
  const bool whole =
      std::ranges::all_of(values, [](const auto& x) { return x.first == std::floor(x.first); });
  if (whole && values.size() > 2 && values.size() <= few_values &&
      table.summary(column).numbers >= often * values.size()) {
    throw UsageError(fmt::format(
        "the target ({}) has {} whole values from {} to {}, which could be classes or amounts; "
        "add --task classify or --task regress",
        column_names(table)[column], values.size(), values.begin()->first, values.rbegin()->first));
  }
  return Task::regress;
}

Task detect_task(const Table& table, const Columns& targets, Labels& warnings) {
  if (targets.size() > 1) return are_one_hot(table, targets) ? Task::classify : Task::regress;
  if (table.summary(targets[0]).words == 0) return task_of_numbers(table, targets[0]);
  // A stray word among numbers stays an error of a numeric column.
  if (!holds_text(table, targets[0])) return Task::regress;
  if (const auto doubt = refuse_amounts(table, targets[0], "give --task classify")) {
    warnings.push_back(*doubt);
  }
  return Task::classify;
}

Labels labels_of(const Table& table, std::size_t column, Labels& warnings) {
  Labels labels = distinct_values(table, column, max_classes);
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
  if (labels.size() > 20 && 2 * labels.size() > table.rows()) {
    warnings.push_back(
        fmt::format("the target has {} classes in {} rows, so it looks like names or amounts; "
                    "check --target and --task",
                    labels.size(), table.rows()));
  }
  const ValueFinder finder(labels);
  for (std::size_t row = 0; row < std::min<std::size_t>(table.rows(), 10'000); ++row) {
    if (!std::isfinite(table.numbers()(row, column))) continue;
    const std::optional<std::size_t> found = finder.find(table, row, column);
    if (!found || labels[*found] == table.text(row, column)) continue;
    warnings.push_back(fmt::format("the labels {} and {} are the same number, and so one class",
                                   labels[*found], table.text(row, column)));
    break;
  }
  if (const auto doubt = doubt_spellings(name, labels)) warnings.push_back(*doubt);
  return labels;
}

}  // namespace

Labels find_classes(const Table& table, const Columns& targets, std::optional<Task> task,
                    Labels& warnings) {
  for (const std::size_t column : targets) {
    if (table.summary(column).missing < table.rows()) continue;
    throw DataError(fmt::format("the target ({}) of {} has no values", column_names(table)[column],
                                table.source()));
  }
  if ((task ? *task : detect_task(table, targets, warnings)) == Task::regress) return {};
  return targets.size() > 1 ? names_at(column_names(table), targets)
                            : labels_of(table, targets[0], warnings);
}

std::size_t ClassFinder::find(std::size_t row) const {
  if (targets_.size() > 1) {
    if (const auto hot = hot_column(table_.numbers(), row, targets_)) return *hot;
    throw DataError(
        fmt::format("{}: several target columns of a classifier must be one-hot, "
                    "with a 1 in one and 0 in the rest, and this row's are not",
                    table_.place(row, targets_[0])));
  }
  if (const auto number = labels_.find(table_, row, targets_[0])) return *number;
  throw DataError(fmt::format(
      "{}: the class \"{}\" is none of those that the model learns ({}); "
      "mend the row, or train a new model on rows that include the class",
      table_.place(row, targets_[0]), table_.text(row, targets_[0]), some_of(classes_)));
}

}  // namespace vecprop
