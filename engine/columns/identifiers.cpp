#include "engine/columns/identifiers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/columns/spelling.hpp"

namespace vecprop {
namespace {

/// As in `id`, `user_id`, `PassengerId`, `ID number` and `编号`.
bool names_an_id(const std::string& name) {
  const std::string plain = folded(name);
  const bool camel = name.size() > 2 && (name.ends_with("Id") || name.ends_with("ID")) &&
                     name[name.size() - 3] >= 'a' && name[name.size() - 3] <= 'z';
  constexpr const char* endings[] = {" id", ".id", "-id", "号"};
  const auto ends_with = [&](const char* end) { return plain.ends_with(end); };
  return camel || plain == "id" || plain.starts_with("id ") ||
         std::ranges::any_of(endings, ends_with);
}

bool names_a_row_number(const std::string& name) {
  std::string plain = folded(name);
  std::erase_if(plain, [](char c) { return c == ' ' || c == '.' || c == ':'; });
  constexpr std::string_view names[] = {"",    "#",        "no",           "nr",        "index",
                                        "idx", "row",      "rowid",        "rownumber", "rownames",
                                        "sno", "serialno", "serialnumber", "unnamed0"};
  return std::ranges::contains(names, plain);
}

/// The first rows speak for the rest.
std::vector<double> first_values(const Table& table, std::size_t column) {
  const MatrixView cells = table.numbers();
  std::vector<double> values(std::min<std::size_t>(cells.rows, 100'000));
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = cells(row, column);
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  return values;
}

bool has_values_of_ids(const Table& table, std::size_t column) {
  std::vector<double> values = first_values(table, column);
  if (std::ranges::any_of(values, [](double value) { return value != std::floor(value); })) {
    return false;
  }
  // Real lists of ids have a few repeats.
  std::ranges::sort(values);
  return 10 * (values.end() - std::unique(values.begin(), values.end())) <= std::ssize(values);
}

}  // namespace

bool is_identifier(const Table& table, std::size_t column) {
  const std::string& name = table.names()[column];
  if (!table.has_header() || (!names_an_id(name) && !names_a_row_number(name))) return false;
  return has_values_of_ids(table, column);
}

std::optional<std::string> doubt_identifier(const Table& table, std::size_t column,
                                            const std::string& name) {
  constexpr const char* endings[] = {"id", " no", " no.", "nr", "number"};
  const auto ends_with = [plain = folded(name)](const char* end) { return plain.ends_with(end); };
  if (table.has_header() &&
      (names_an_id(name) || (table.rows() >= 10 && std::ranges::any_of(endings, ends_with) &&
                             has_values_of_ids(table, column)))) {
    return fmt::format(
        "the input \"{0}\" is named like an id, but its values are learned from as amounts; "
        "--ignore {1} leaves it out, and --categories {1} makes groups of them",
        name, column + 1);
  }
  if (column != 0 || table.rows() < 10) return {};
  const std::vector<double> values = first_values(table, column);
  const auto no_step = [](double value, double next) { return next != value + 1; };
  if (std::ranges::adjacent_find(values, no_step) != values.end()) return {};
  return fmt::format("the input \"{}\" looks like a row number; --ignore 1 leaves it out", name);
}

}  // namespace vecprop
