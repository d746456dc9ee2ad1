#include "engine/exchange/source.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "engine/io/shortest.hpp"

namespace vecprop::exchange {

void append(std::string& text, const std::vector<std::string_view>& parts) {
  std::size_t size = text.size();
  for (const std::string_view part : parts) size += part.size();
  text.reserve(size);
  for (const std::string_view part : parts) text += part;
}

std::string filled(std::string_view form, const Blanks& blanks) {
  std::vector<std::string_view> parts;
  for (std::size_t open = form.find('$'); open != form.npos; open = form.find('$')) {
    const std::size_t close = form.find('$', open + 1);
    parts.insert(parts.end(),
                 {form.substr(0, open), blanks.at(form.substr(open + 1, close - open - 1))});
    form.remove_prefix(close + 1);
  }
  parts.push_back(form);
  std::string text;
  append(text, parts);
  return text;
}

std::string in_quotes(std::string_view text) {
  // U+2000 to U+207F hold line breaks and changes of direction, and U+0085 is a line break too.
  bool ascii = false;
  for (const char* start : {"\xE2\x80", "\xE2\x81", "\xC2\x85"}) {
    ascii = ascii || text.contains(start);
  }
  const std::string json =
      nlohmann::json(text).dump(-1, ' ', ascii, nlohmann::json::error_handler_t::replace);
  std::string safe;
  for (const char letter : json) {
    const std::string pair = {safe.empty() ? ' ' : safe.back(), letter};
    if (pair == "*/" || pair == "/*" || pair == "?\?") {
      safe += fmt::format("\\u{:04x}", int{letter});
    } else {
      safe += letter;
    }
  }
  return safe;
}

std::string digits_of(double value, Precision precision) {
  std::array<char, number_room> room;
  char* end = precision == Precision::f32
                  ? fmt::format_to(room.data(), FMT_COMPILE("{}"), static_cast<float>(value))
                  : write_shortest(value, room.data());
  std::string digits(room.data(), end);
  if (std::ranges::none_of(digits, [](char c) { return c == '.' || c > '9'; })) digits += ".0";
  return digits;
}

void WrappedList::add(std::string_view item) {
  constexpr std::size_t width = 90;
  if (!text_.empty() && text_.size() - line_start_ + item.size() > width) {
    text_.append(",").append(line_break_);
    line_start_ = text_.size();
  } else if (!text_.empty()) {
    text_ += ", ";
  }
  text_ += item;
}

}  // namespace vecprop::exchange
