#include "engine/columns/amounts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/columns/dates.hpp"
#include "engine/columns/spelling.hpp"
#include "engine/columns/values.hpp"
#include "engine/table/cell.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

constexpr std::string_view numerals = "0123456789";

/// A number with a currency, brackets, thousands separators or a short unit.
bool is_amount(const std::string& cell) {
  const std::string plain = folded(cell);
  std::string_view text = plain;
  for (std::size_t size = 0; size != text.size();) {
    size = text.size();
    for (const std::string_view sign : {"$", "€", "£", "¥", "₹", "usd", "eur", "gbp", "–", "—", "−",
                                        "(", "<", ">", "=", "~", "-", "+", " "}) {
      if (text.starts_with(sign)) text.remove_prefix(sign.size());
    }
  }
  const std::size_t last = text.find_last_of(numerals);
  if (last == text.npos || text.size() - last > 8) return false;
  text = text.substr(0, last + 1);
  // Groups of two or three digits stand between the first digits and the decimals.
  for (std::size_t group = 0;; ++group) {
    const std::size_t length = text.find_first_not_of(numerals);
    if (length == text.npos) return true;
    const bool sound = group == 0 ? length > 0 : length == 2 || length == 3;
    if (!sound || !std::string_view(".,' ").contains(text[length])) return false;
    text.remove_prefix(length + 1);
  }
}

/// As in 1.5D+01.
bool has_fortran_exponent(const std::string& cell) {
  std::string text = folded(cell);
  const std::size_t letter = std::min(text.find("d+"), text.find("d-"));
  if (letter == text.npos) return false;
  text[letter] = 'e';
  return table::to_any_number(text).has_value();
}

/// As in Jan-24, where the number could be a year or a day.
bool is_short_month(const std::string& cell) {
  return cell.size() == 6 && cell[3] == '-' && cell[0] > '9' && Moment::parse("1-" + cell);
}

/// A way to write quantities that is not read.
struct Unread {
  bool (*matches)(const std::string&);
  std::string_view looks_like;
  std::string_view better;
};

constexpr Unread unread_forms[] = {
    {is_amount, "numbers with a unit, a sign or thousands separators", "plain numbers"},
    {has_fortran_exponent, "numbers with Fortran's D before the exponent", "numbers with an E"},
    {is_short_month, "months with either a year or a day", "dates with a year of four digits"}};

}  // namespace

std::optional<std::string> refuse_amounts(const Table& table, std::size_t column,
                                          std::string_view remedy) {
  const std::vector<std::size_t> words = first_word_rows(table, column);
  for (const Unread& form : unread_forms) {
    std::vector<std::size_t> rows = words;
    std::erase_if(rows, [&](std::size_t row) { return !form.matches(table.text(row, column)); });
    if (2 * rows.size() <= words.size()) continue;
    const std::string finding =
        fmt::format("{}: {} and others here look like {}", table.place(rows[0], column),
                    table::excerpt(table.text(rows[0], column)), form.looks_like);
    constexpr std::size_t few = 32;
    const ColumnSummary& summary = table.summary(column);
    const std::size_t count = distinct_values(table, column, few).size();
    if (count <= few && summary.words + summary.numbers >= 3 * count) {
      return fmt::format("{}, but count as labels; write them as {} if they are amounts", finding,
                         form.better);
    }
    throw DataError(fmt::format("{}. Write them as {}, or {}", finding, form.better, remedy));
  }
  return {};
}

}  // namespace vecprop
