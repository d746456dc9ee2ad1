#pragma once

#include <string>
#include <string_view>

#include "tools/cli/arguments.hpp"
#include "vecprop/files.hpp"

// The files and messages of a run, as its arguments ask for them.

namespace vecprop::cli {

[[nodiscard]] Table read_table(const Arguments& arguments, const std::string& path);

/// MODEL, or else the random network of --layers; in --precision, if that is given.
[[nodiscard]] Model chosen_model(const Arguments& arguments);

/// The file of -o, or else standard output. It may be none of the files that the run reads.
[[nodiscard]] OutputFile open_output(const Arguments& arguments);

void warn(const Arguments& arguments, std::string_view message);

}  // namespace vecprop::cli
