#include "engine/columns/kinds.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/columns/amounts.hpp"
#include "engine/columns/dates.hpp"
#include "engine/columns/identifiers.hpp"
#include "engine/columns/kept_rows.hpp"
#include "engine/columns/spelling.hpp"
#include "engine/columns/values.hpp"
#include "engine/table/cell.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

using table::excerpt;

/// `date` or `time`, if most cells are.
std::optional<ColumnKind> kind_of_moments(const Table& table, std::size_t column) {
  if (table.summary(column).words <= table.summary(column).numbers) return {};
  const std::vector<std::size_t> rows = first_word_rows(table, column);
  std::size_t dates = 0;
  std::size_t times = 0;
  for (const std::size_t row : rows) {
    if (const auto moment = Moment::parse(table.text(row, column))) {
      ++(moment->kind() == ColumnKind::date ? dates : times);
    }
  }
  if (2 * (dates + times) <= rows.size()) return {};
  return dates >= times ? ColumnKind::date : ColumnKind::time;
}

class Surveyor {
 public:
  Surveyor(const Table& table, const Columns& targets, const ColumnOptions& options)
      : table_(table), kept_(table, targets), options_(options), names_(column_names(table)) {}

  Survey survey(const Columns& inputs) {
    const Columns forced = select_columns(names_, options_.categories, "categories");
    if (const Columns others = without(forced, inputs); !others.empty()) {
      throw UsageError(fmt::format("--categories: {} is no input", names_[others[0]]));
    }
    std::vector<bool> is_forced(table_.columns());
    for (const std::size_t column : forced) is_forced[column] = true;
    for (const std::size_t column : inputs) add(column, is_forced[column]);
    if (options_.inputs.empty()) leave_out_identifiers();
    if (found_.columns.empty()) {
      throw DataError(fmt::format(
          "{} has no column to learn from: {} look like identifiers or free text. --inputs takes "
          "columns all the same",
          table_.source(), some_of(found_.left_out)));
    }
    return std::move(found_);
  }

 private:
  void add(std::size_t column, bool forced) {
    if (table_.summary(column).missing == table_.rows()) {
      throw DataError(
          fmt::format("the input {} of {} has no values", names_[column], table_.source()));
    }
    InputColumn input{.name = names_[column], .indicator = kept_.gaps(column) > 0};
    if (const auto kind = forced ? std::nullopt : kind_of_moments(table_, column)) {
      input.kind = *kind;
      input.order = options_.dates ? options_.dates : date_order(table_, column, std::nullopt);
    } else if (forced || holds_text(table_, column)) {
      input.kind = ColumnKind::category;
      if (!find_categories(column, forced, input.categories)) return;
    }
    found_.positions.push_back(column);
    found_.columns.push_back(std::move(input));
  }

  /// False if the column is left out.
  bool find_categories(std::size_t column, bool forced, std::vector<std::string>& categories) {
    const std::string remedy = fmt::format("give --categories {0} or --ignore {0}", column + 1);
    if (!forced) warn(refuse_amounts(table_, column, remedy));
    categories = distinct_values(table_, column, max_categories);
    const std::size_t count = categories.size();
    const std::size_t filled = table_.rows() - table_.summary(column).missing;
    const bool asked = forced || !options_.inputs.empty();
    if (count > max_categories && asked) {
      throw DataError(
          fmt::format("the input {} of {} has more than {} categories, which is the limit",
                      names_[column], table_.source(), max_categories));
    }
    if (count > max_categories) {
      return leave_out(column, fmt::format("more than {} different texts", max_categories));
    }
    // Categories that hardly repeat say nothing about a new row.
    if (!asked && (count > 20 ? 2 * count > filled : count >= 8 && 10 * count >= 9 * filled)) {
      return leave_out(column, fmt::format("{} different texts in {} cells", count, filled));
    }
    if (!asked && 10 * filled < table_.rows()) {
      warn(
          fmt::format("the input {} has text in only {} of {} rows; if it holds remarks, --ignore "
                      "{} leaves it out",
                      names_[column], filled, table_.rows(), column + 1));
    }
    warn(doubt_spellings(names_[column], categories));
    return true;
  }

  void leave_out_identifiers() {
    Columns positions;
    std::vector<InputColumn> columns;
    for (std::size_t i = 0; i < found_.columns.size(); ++i) {
      const std::size_t column = found_.positions[i];
      const bool last_input = columns.empty() && i + 1 == found_.columns.size();
      if (found_.columns[i].kind == ColumnKind::number && !last_input) {
        if (is_identifier(table_, column)) {
          leave_out(column, "an identifier");
          continue;
        }
        warn(doubt_identifier(table_, column, names_[column]));
      }
      positions.push_back(column);
      columns.push_back(std::move(found_.columns[i]));
    }
    found_.positions = std::move(positions);
    found_.columns = std::move(columns);
  }

  bool leave_out(std::size_t column, std::string reason) {
    found_.left_out.push_back(names_[column]);
    found_.reasons.push_back(std::move(reason));
    return false;
  }

  void warn(std::optional<std::string> warning) {
    if (warning) found_.warnings.push_back(std::move(*warning));
  }

  const Table& table_;
  KeptRows kept_;
  const ColumnOptions& options_;
  std::vector<std::string> names_;
  Survey found_;
};

}  // namespace

Survey survey_inputs(const Table& table, const Columns& inputs, const Columns& targets,
                     const ColumnOptions& options) {
  return Surveyor(table, targets, options).survey(inputs);
}

bool holds_text(const Table& table, std::size_t column) {
  const ColumnSummary& summary = table.summary(column);
  if (summary.numbers == 0) return summary.words > 0;
  if (9 * summary.words < summary.numbers) return false;
  const std::vector<std::string> values = distinct_values(table, column, max_categories);
  const auto numbers = std::ranges::count_if(
      values, [](const std::string& value) { return table::to_any_number(value).has_value(); });
  const auto words = std::ssize(values) - numbers;
  // Ticket codes have many words among their numbers; a marker such as `-` is one, however often.
  return words > 20 || (summary.words > summary.numbers && (numbers <= 8 || words > 3));
}

std::optional<DateOrder> date_order(const Table& table, std::size_t column,
                                    std::optional<DateOrder> usual) {
  std::optional<std::size_t> doubtful;
  const std::size_t start = table.summary(column).first_word_row.value_or(table.rows());
  for (std::size_t row = start; row < table.rows(); ++row) {
    const std::optional<Moment> moment = Moment::parse(table.text(row, column));
    if (!moment) continue;
    if (const auto order = moment->evident_order()) return order;
    if (!doubtful && moment->needs_order()) doubtful = row;
    if (!usual && moment->dotted()) usual = DateOrder::dmy;
    if (!doubtful) break;  // a column has one spelling, and this needs no order
  }
  if (!doubtful || usual) return usual;
  throw UsageError(fmt::format(
      "{}: the dates, such as {}, do not show which number is the day; give --dates dmy, mdy or "
      "ymd, or --ignore {}",
      table.place(*doubtful, column), excerpt(table.text(*doubtful, column)), column + 1));
}

}  // namespace vecprop
