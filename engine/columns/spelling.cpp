#include "engine/columns/spelling.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>

#include "engine/table/cell.hpp"

namespace vecprop {
namespace {

bool is_ascii(std::string_view text) {
  return std::ranges::none_of(text, [](char c) { return (c & 0x80) != 0; });
}

std::string normalised(std::string text, utf8proc_uint8_t* (*form)(const utf8proc_uint8_t*)) {
  if (is_ascii(text)) return text;
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> result(
      form(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), std::free);
  return result ? reinterpret_cast<const char*>(result.get()) : text;
}

void add(TextIndex::Match& match, std::size_t index) {
  if (match.count++ == 0) match.index = index;
}

}  // namespace

std::string composed(std::string text) { return normalised(std::move(text), utf8proc_NFC); }

std::string folded(std::string_view text) {
  std::string plain = normalised(std::string(text), utf8proc_NFKC_Casefold);
  char* const begin = plain.data();
  char* end = begin;
  for (char c : std::string_view(plain)) {
    if (c == '_' || c == '\t' || table::is_line_end(c)) c = ' ';
    if (c == ' ' && (end == begin || end[-1] == ' ')) continue;
    *end++ = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  plain.resize(static_cast<std::size_t>(end - begin));
  if (plain.ends_with(' ')) plain.pop_back();
  if (plain.starts_with("# ")) plain.erase(0, 2);  // a first name loses it as a comment
  return plain;
}

TextIndex::TextIndex(const std::vector<std::string>& texts) {
  for (std::size_t index = 0; index < texts.size(); ++index) {
    add(exact_[composed(texts[index])], index);
    add(folded_[folded(texts[index])], index);
  }
}

TextIndex::Match TextIndex::find(const std::string& text) const {
  auto exact = exact_.find(text);
  if (exact == exact_.end()) exact = exact_.find(composed(text));
  if (exact != exact_.end()) return exact->second;
  const auto near = folded_.find(folded(text));
  return near != folded_.end() ? near->second : Match{};
}

std::optional<std::string> doubt_spellings(const std::string& column,
                                           const std::vector<std::string>& values) {
  std::unordered_map<std::string, std::string_view> seen;
  for (const std::string& value : values) {
    std::string key = folded(value);
    if (key.ends_with('.')) key.pop_back();
    const auto [other, is_new] = seen.emplace(std::move(key), value);
    if (is_new) continue;
    return fmt::format("{} has both {} and {}, which count as different; mend one if they are not",
                       column, table::excerpt(other->second), table::excerpt(value));
  }
  return {};
}

ValueFinder::ValueFinder(const std::vector<std::string>& values) : by_text_(values) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (const auto number = table::to_any_number(values[index]))
      add(by_value_[key_of(*number)], index);
  }
}

std::optional<std::size_t> ValueFinder::find(const Table& table, std::size_t row,
                                             std::size_t column) const {
  // A number comes first, which spares the making of its text.
  if (const double value = table.numbers()(row, column); std::isfinite(value)) {
    const auto same = by_value_.find(key_of(value));
    if (same != by_value_.end() && same->second.count == 1) return same->second.index;
  }
  const TextIndex::Match match = by_text_.find(table.text(row, column));
  return match.count == 1 ? std::optional(match.index) : std::nullopt;
}

}  // namespace vecprop
