#include "engine/io/json_values.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace vecprop {

void expect(bool right, const Json& value, std::string_view place, std::string_view kind) {
  if (!right) {
    throw DataError(fmt::format("{} must be {}, not JSON's {}", place, kind, value.type_name()));
  }
}

const Json& member(const Json& object, std::string_view key, std::string_view place) {
  if (!object.contains(key)) throw DataError(fmt::format("{} has no \"{}\"", place, key));
  return object.at(key);
}

const Json& list(const Json& value, std::string_view place) {
  expect(value.is_array(), value, place, "a list");
  if (value.empty()) throw DataError(fmt::format("{} is empty", place));
  return value;
}

std::string word(const Json& value, std::string_view place) {
  expect(value.is_string(), value, place, "text in quotes");
  return value.get<std::string>();
}

std::vector<double> numbers(const Json& value, std::string_view place) {
  const std::string each = fmt::format("each of {}", place);
  for (const Json& number : list(value, place))
    expect(number.is_number(), number, each, "a number");
  return value.get<std::vector<double>>();
}

void refuse_unknown_keys(const Json& object, std::span<const std::string_view> known,
                         std::string_view place) {
  expect(object.is_object(), object, place, "an object");
  for (const auto& item : object.items()) {
    if (std::find(known.begin(), known.end(), item.key()) == known.end()) {
      throw DataError(fmt::format("{} has the unknown key \"{}\"; the keys are {}", place,
                                  item.key(), fmt::join(known, ", ")));
    }
  }
}

}  // namespace vecprop
