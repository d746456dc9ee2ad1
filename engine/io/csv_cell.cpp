#include "engine/io/csv_cell.hpp"

#include <algorithm>
#include <charconv>

namespace vecprop {

bool is_formula(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (text.size() < 2) return false;
  if (text[0] != '+' && text[0] != '-') return text[0] == '=' || text[0] == '@';
  // from_chars would take a second sign, or "inf".
  if (text.find_first_of("0123456789.,") != 1) return true;
  std::string rest(text.substr(1));
  std::ranges::replace(rest, ',', '.');
  const char* end = rest.data() + rest.size();
  double number = 0;
  return std::from_chars(rest.data(), end, number).ptr != end;
}

std::string csv_cell(std::string text) {
  const auto padded = [&](std::string_view space) {
    return text.starts_with(space) || text.ends_with(space);
  };
  const auto special = [](char c) {
    return c == ',' || c == ';' || c == '"' || c == '\t' || c == '\r' || c == '\n';
  };
  if (std::ranges::none_of(text, special) && !padded(" ") && !padded("\u00A0")) {
    return text;
  }
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace vecprop
