#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "vecprop/names.hpp"

// Option values from and to text. `parse` throws UsageError; `format` is empty for what is not set.

namespace vecprop {

/// In lower case, without padding, and with dashes for underscores.
[[nodiscard]] std::string normal_word(std::string_view word);

void parse(std::string_view text, bool& value);
void parse(std::string_view text, double& value);
void parse(std::string_view text, std::uint64_t& value);
void parse(std::string_view text, Init& value);
void parse(std::string_view text, ClassWeights& value);

template <class Enum>
  requires std::is_enum_v<Enum>
void parse(std::string_view text, Enum& value) {
  value = parse_name<Enum>(text);
}

/// Separated by commas; "none" is the empty list.
template <class Value>
void parse(std::string_view text, std::vector<Value>& values) {
  std::vector<Value> found;
  for (std::size_t start = 0; normal_word(text) != "none" && start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    parse(text.substr(start, end - start), found.emplace_back());
    start = end + 1;
  }
  values = std::move(found);
}

template <class Value>
void parse(std::string_view text, std::optional<Value>& value) {
  Value found{};
  parse(text, found);
  value = std::move(found);
}

using Text = std::optional<std::string>;

[[nodiscard]] Text format(bool value);
[[nodiscard]] Text format(double value);
[[nodiscard]] Text format(std::uint64_t value);
[[nodiscard]] Text format(const Init& value);
[[nodiscard]] Text format(const ClassWeights& value);

template <class Enum>
  requires std::is_enum_v<Enum>
[[nodiscard]] Text format(Enum value) {
  return std::string(name_of(value));
}

template <class Value>
[[nodiscard]] Text format(const std::vector<Value>& values) {
  Text text;
  for (const Value& value : values) text = (text ? *text + "," : "") + format(value).value_or("");
  return text;
}

template <class Value>
[[nodiscard]] Text format(const std::optional<Value>& value) {
  return value ? Text(format(*value).value_or("none")) : std::nullopt;
}

}  // namespace vecprop
