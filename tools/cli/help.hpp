#pragma once

#include <CLI/CLI.hpp>
#include <sstream>
#include <string>

namespace vecprop::cli {

/// CLI11's help, with each description wrapped to the width of a terminal.
class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() {
    column_width(indent);
    label("REQUIRED", "(required)");
    label("SUBCOMMAND", "COMMAND");
    label("Positionals", "Arguments");
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_name().empty() ? "" : " " + option->get_type_name();
  }

  std::string make_option_desc(const CLI::Option* option) const override {
    std::istringstream words(option->get_description());
    std::string text;
    std::size_t column = indent;
    for (std::string word; words >> word; column += word.size() + 1) {
      const bool full = column + word.size() > width;
      if (!text.empty()) text += full ? '\n' : ' ';
      if (full) column = indent;
      text += word;
    }
    return text;
  }

 private:
  static constexpr std::size_t indent = 26;
  static constexpr std::size_t width = 80;
};

}  // namespace vecprop::cli
