#pragma once

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "tools/cli/arguments.hpp"
#include "vecprop/error.hpp"
#include "vecprop/names.hpp"

namespace vecprop::cli {

/// Empty unless all of `text` is a number of that type.
template <class Number>
[[nodiscard]] std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return stop == end && error == std::errc{} ? std::optional(number) : std::nullopt;
}

/// CLI11's own conversion would read -1 as a huge count, and 010 as octal.
template <class Number>
[[nodiscard]] Number number_within(std::string_view text, Number least, Number most) {
  const std::optional<Number> number = parse_number<Number>(text);
  if (number && *number >= least && *number <= most) return *number;
  throw UsageError(fmt::format("\"{}\" is not a {}number from {} to {}", text,
                               std::is_integral_v<Number> ? "whole " : "", least, most));
}

/// Declares the arguments of one subcommand.
class Command {
 public:
  using Setter = std::function<void(const std::string&)>;

  explicit Command(CLI::App* app) : app_(app) {}

  /// The heading in --help of the options that follow.
  void group(std::string_view heading) { group_ = heading; }

  CLI::Option* option(const std::string& name, const std::string& value, std::string_view help,
                      Setter set) {
    const auto checked = [name, set = std::move(set)](const std::string& text) {
      try {
        if (text.empty()) throw UsageError("the value is empty");
        set(text);
      } catch (const UsageError& error) {
        if (std::string_view(error.what()).starts_with(name)) throw;
        throw UsageError(fmt::format("{}: {}", name, error.what()));
      }
    };
    CLI::Option* added = app_->add_option_function<std::string>(name, checked, std::string(help));
    // A script may overrule its own earlier option.
    if (added->nonpositional()) added->take_last();
    return added->type_name(value)->group(group_);
  }

  CLI::Option* text(const std::string& name, const std::string& value, std::string_view help,
                    std::string& field) {
    return option(name, value, help, [&field](const std::string& given) { field = given; });
  }

  /// An option that may be repeated.
  CLI::Option* lists(const std::string& name, const std::string& help,
                     std::vector<std::string>& field) {
    CLI::Option* added = app_->add_option(name, field, help)->allow_extra_args(false);
    return added->type_name("COLUMNS")->group(group_);
  }

  template <class Enum, class Field>
  CLI::Option* word(const std::string& name, std::string_view help, Field& field) {
    return option(name, names_of<Enum>(), help,
                  [&field](const std::string& given) { field = parse_name<Enum>(given); });
  }

  template <class Number, class Field>
  CLI::Option* number(const std::string& name, std::string_view help, Field& field, Number least,
                      Number most = std::numeric_limits<Number>::max()) {
    return option(name, "N", help, [&field, least, most](const std::string& given) {
      field = number_within(given, least, most);
    });
  }

  CLI::Option* flag(const std::string& name, std::string_view help, std::function<void()> set) {
    return app_->add_flag_callback(name, std::move(set), std::string(help))->group(group_);
  }

 private:
  CLI::App* app_;
  std::string group_ = "Options";
};

}  // namespace vecprop::cli
