#include "engine/table/cell.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/table/number.hpp"
#include "vecprop/error.hpp"

namespace vecprop::table {
namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";
constexpr std::string_view minus_sign = "\xE2\x88\x92";

// Each looks at one byte first, which spares most cells a call of memcmp.

bool remove_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix.front()) || !text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix.back()) || !text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (remove_prefix(text, " ") || remove_prefix(text, "\t") ||
         remove_prefix(text, no_break_space)) {
  }
  while (remove_suffix(text, " ") || remove_suffix(text, "\t") ||
         remove_suffix(text, no_break_space)) {
  }
  return text;
}

const char* closing_quote(const char* at, const char* end) {
  while ((at = std::find(at, end, '"')) != end && at[1] == '"') at += 2;
  return at;
}

std::string Cell::text() const {
  if (quotes != Quotes::closed) return std::string(content);
  std::string plain;
  for (std::size_t i = 0; i < content.size(); i += content[i] == '"' ? 2 : 1) plain += content[i];
  return plain;
}

void require_sound(const Text& text, const Cell& cell, std::size_t column) {
  if (cell.sound()) return;
  if (cell.quotes != Cell::Quotes::broken) {
    throw DataError(fmt::format(
        "{}, column {}: the cell {} is longer than {} MiB, which is the limit",
        text.place(cell.content.data()), column + 1, excerpt(cell.content), max_cell_bytes >> 20));
  }
  throw DataError(fmt::format(
      "{}, column {}: the quote that opens {} does not close at the end of the cell. Inside "
      "quotes, write a quote twice",
      text.place(cell.content.data()), column + 1, excerpt(cell.content)));
}

std::optional<double> to_number(std::string_view content, char decimal) {
  const bool negative = remove_prefix(content, minus_sign);
  if ((negative || remove_prefix(content, "+")) && content.starts_with('-')) return {};
  if (content.empty() || content.front() > '9') return {};
  const char* last = content.data() + content.size();
  double value = 0;
  if (scan_number(content.data(), last, decimal, value) != last) return {};
  return negative ? -value : value;
}

bool could_group_thousands(std::string_view number) {
  constexpr std::string_view digits = "0123456789";
  number.remove_prefix(number.find_first_of("0123456789.,"));
  const std::size_t mark = number.find_first_not_of(digits);
  return mark >= 1 && mark <= 3 && number.front() != '0' && number.size() == mark + 4 &&
         number.find_last_not_of(digits) == mark;
}

bool is_missing(std::string_view content) {
  static constexpr std::array<std::string_view, 7> markers = {"",    "?",    "na",  "n/a",
                                                              "nan", "null", "#n/a"};
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; };
  return content.size() <= 4 && std::ranges::any_of(markers, [&](std::string_view marker) {
           return std::ranges::equal(content, marker, {}, lower);
         });
}

std::string excerpt(std::string_view content) {
  std::size_t size = std::min({content.size(), content.find_first_of("\r\n"), std::size_t{40}});
  while (size < content.size() && (content[size] & 0xC0) == 0x80) ++size;  // a whole character
  return '\'' + std::string(content.substr(0, size)) + (size < content.size() ? "...'" : "'");
}

}  // namespace vecprop::table
