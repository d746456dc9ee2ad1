#include "engine/columns/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "engine/columns/spelling.hpp"
#include "engine/table/cell.hpp"
#include "vecprop/columns.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

/// Reads the items of one option's lists.
struct Selector {
  const std::vector<std::string>& names;
  std::string_view option;
  TextIndex index = TextIndex(names);
  std::vector<std::string_view> with_commas = {};

  [[nodiscard]] std::optional<std::size_t> one(std::string_view item) const {
    const TextIndex::Match named = index.find(std::string(item));
    if (named.count == 0) {
      const std::optional<std::size_t> number = counting_number(item);
      return number && *number <= names.size() ? std::optional(*number - 1) : std::nullopt;
    }
    if (named.count > 1) {
      throw UsageError(
          fmt::format("--{}: several columns are called \"{}\"; give the number", option, item));
    }
    return named.index;
  }

  [[nodiscard]] Columns one_or_range(std::string_view item) const {
    if (const auto column = one(item)) return {*column};
    // Names may hold dashes themselves, so each dash in turn may be the range's.
    for (std::size_t dash = item.find('-'); dash != item.npos; dash = item.find('-', dash + 1)) {
      const auto first = one(item.substr(0, dash));
      const auto last = dash + 1 == item.size() ? names.size() - 1 : one(item.substr(dash + 1));
      if (!first || !last) continue;
      if (*first > *last) {
        throw UsageError(fmt::format("--{}: the range {} runs backwards", option, item));
      }
      return consecutive(*first, *last - *first + 1);
    }
    throw UsageError(
        fmt::format("--{}: there is no column \"{}\"; give a number from 1 to {} or a name: {}",
                    option, item, names.size(), some_of(names)));
  }

  /// Up to the next comma, or past those of a name that is spelt out.
  [[nodiscard]] std::size_t item_length(std::string_view rest) const {
    const std::size_t start = std::min(rest.find_first_not_of(' '), rest.size());
    std::size_t length = std::min(rest.find(','), rest.size());
    for (const std::string_view name : with_commas) {
      const std::size_t end = start + name.size();
      if (rest.substr(start).starts_with(name) && (end == rest.size() || rest[end] == ',')) {
        length = std::max(length, end);
      }
    }
    return length;
  }

  [[nodiscard]] Columns all(std::string_view list) const {
    if (const auto column = one(list)) return {*column};  // a name may hold commas
    Columns columns;
    for (std::size_t begin = 0; begin <= list.size();) {
      const std::size_t end = begin + item_length(list.substr(begin));
      const Columns part = one_or_range(table::trim(list.substr(begin, end - begin)));
      columns.insert(columns.end(), part.begin(), part.end());
      begin = end + 1;
    }
    return columns;
  }
};

}  // namespace

std::vector<std::string> column_names(const Table& table) {
  std::vector<std::string> names = table.names();
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (names[column].empty()) names[column] = fmt::format("column {}", column + 1);
  }
  return names;
}

Columns select_columns(const std::vector<std::string>& names, std::span<const std::string> lists,
                       std::string_view option) {
  Columns columns;
  if (lists.empty()) return columns;
  Selector selector{names, option};
  for (const std::string& name : names) {
    if (name.contains(',')) selector.with_commas.push_back(name);
  }
  std::vector<bool> taken(names.size());
  for (const std::string& list : lists) {
    for (const std::size_t column : selector.all(list)) {
      if (!taken[column]) columns.push_back(column);
      taken[column] = true;
    }
  }
  return columns;
}

std::string spell_columns(const Columns& columns) {
  std::string list;
  for (std::size_t begin = 0, end = 1; begin < columns.size(); begin = end++) {
    while (end < columns.size() && columns[end] == columns[end - 1] + 1) ++end;
    list += fmt::format("{}{}", list.empty() ? "" : ",", columns[begin] + 1);
    if (end - begin > 1) list += fmt::format("-{}", columns[end - 1] + 1);
  }
  return list;
}

Columns consecutive(std::size_t first, std::size_t count) {
  Columns columns(count);
  std::ranges::iota(columns, first);
  return columns;
}

Columns without(Columns columns, Columns removed) {
  std::sort(removed.begin(), removed.end());
  std::erase_if(columns, [&](std::size_t column) {
    return std::binary_search(removed.begin(), removed.end(), column);
  });
  return columns;
}

std::vector<std::string> names_at(const std::vector<std::string>& names, const Columns& columns) {
  std::vector<std::string> picked;
  picked.reserve(columns.size());
  for (const std::size_t column : columns) picked.push_back(names[column]);
  return picked;
}

std::optional<std::size_t> counting_number(std::string_view text) {
  std::size_t number = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number).ptr != end || number == 0) return std::nullopt;
  return number;
}

std::string some_of(const std::vector<std::string>& names) {
  constexpr std::size_t most = 10;
  if (names.size() <= most) return fmt::format("{}", fmt::join(names, ", "));
  return fmt::format("{}, ..., {}", fmt::join(std::span(names).first(most - 2), ", "),
                     names.back());
}

}  // namespace vecprop
