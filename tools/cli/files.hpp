#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "tools/cli/arguments.hpp"
#include "vecprop/files.hpp"
#include "vecprop/report.hpp"

// The files and messages of a run, as its arguments ask for them.

namespace vecprop::cli {

/// For the tables of the run, which are meant for `model` if there is one.
[[nodiscard]] ReadOptions reading_of(const Arguments& arguments, const std::optional<Model>& model);

/// Refuses --sheet in a run that reads no workbook.
void check_sheet(const Arguments& arguments, bool any_workbook);

/// DATA, as the run's only table.
[[nodiscard]] TableReader open_data(const Arguments& arguments, const std::optional<Model>& model);

/// MODEL, or else the random network of --layers; in --precision, if that is given.
[[nodiscard]] Model chosen_model(const Arguments& arguments);

/// The file of -o, or else standard output. It may be none of the files that the run reads.
[[nodiscard]] OutputFile open_output(const Arguments& arguments);

/// Throws unless --checkpoint can be written, and is no other file of the run.
void check_checkpoint(const Arguments& arguments, const OutputFile& output);

/// The file of --report, or null. It may be no other file of the run.
[[nodiscard]] std::unique_ptr<OutputFile> open_report(const Arguments& arguments);
void save_report(const Report& page, OutputFile& file);

/// Without its folders, which a page that is passed on should not give away.
[[nodiscard]] std::string file_name(const std::string& source);

void warn(const Arguments& arguments, std::string_view message);

}  // namespace vecprop::cli
