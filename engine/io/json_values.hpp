#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vecprop/error.hpp"

// Reads JSON that a person may have written. `place` names the value in the DataError for one that
// is absent or of another kind.

namespace vecprop {

using Json = nlohmann::json;

/// `kind` is what the value must be for `right` to hold.
void expect(bool right, const Json& value, std::string_view place, std::string_view kind);
[[nodiscard]] const Json& member(const Json& object, std::string_view key, std::string_view place);
[[nodiscard]] const Json& list(const Json& value, std::string_view place);
[[nodiscard]] std::string word(const Json& value, std::string_view place);
[[nodiscard]] std::vector<double> numbers(const Json& value, std::string_view place);
/// A misspelt key would otherwise pass for an absent one, and change every prediction.
void refuse_unknown_keys(const Json& object, std::span<const std::string_view> known,
                         std::string_view place);

/// Runs `job`, and turns whatever goes wrong into a DataError that begins with `source`.
template <class Job>
auto blaming(std::string_view source, const Job& job) {
  try {
    return job();
  } catch (const Json::exception& error) {
    const std::string_view text = error.what();  // "[json.exception.parse_error.101] parse ..."
    throw DataError(fmt::format("{}: {}", source, text.substr(text.find(' ') + 1)));
  } catch (const Error& error) {
    throw DataError(fmt::format("{}: {}", source, error.what()));
  }
}

}  // namespace vecprop
