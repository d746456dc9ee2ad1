#include "tools/cli/training.hpp"

#include <fmt/format.h>

#include "engine/report/account.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/text.hpp"
#include "tools/cli/training_text.hpp"
#include "vecprop/error.hpp"
#include "vecprop/report.hpp"

namespace vecprop::cli {

Training::Training(const Arguments& arguments)
    : arguments_(arguments),
      output_(open_output(arguments)),
      report_(open_report(arguments)),
      stream_(saving() && output_.is_standard_output() ? stderr : stdout) {
  static_cast<void>(resolve_backend(arguments.execution.backend));
  if (stream_ == stderr && arguments.json) {
    throw UsageError("--json and the model cannot both go to standard output; give -o a file");
  }
  check_checkpoint(arguments, output_);
  read();
}

Table Training::add_set(const std::string& path) {
  ProgressBar status(!arguments_.quiet);
  status.show(sets_.empty() ? "reading the rows" : "reading the held-out rows");
  Table table = Table::read(path, reading_of(arguments_, data_.from));
  sets_.push_back(!sets_.empty() ? sets_[0].same_columns(table)
                  : data_.from   ? Dataset::for_model(table, *data_.from, arguments_.columns)
                                 : Dataset::for_training(table, arguments_.columns));
  return table;
}

void Training::read() {
  std::string summary;
  bool workbook = false;
  const auto rows_of = [&](const std::string& path) {
    const Table table = add_set(path);
    workbook = workbook || table.from_workbook();
    const std::string size =
        fmt::format("{}, {}, {} header", counted(table.rows(), "row"),
                    counted(table.columns(), "column"), table.has_header() ? "a" : "no");
    summary += fact("Read", table.source() + ": " + size);
    if (!table.from_workbook() && !arguments_.reading.sheet.empty()) {
      summary += fact("", "no workbook, so --sheet is ignored");
    }
    notes_.push_back(file_name(table.source()) + ": " + size);
    for (const std::string& warning : sets_.back().warnings()) {
      warn(arguments_, warning);
      notes_.back() += "; " + warning;
    }
    for (const std::string& note : sets_.back().notes()) {
      notes_.back() += "; " + note;
      if (talking()) summary += fact("", note);
      if (!talking()) warn(arguments_, table.source() + ": " + note);
    }
    notes_.back() += '.';
    if (sets_.size() == 1) name_ = file_name(table.source());
    return sets_.back().rows();
  };
  if (!arguments_.model.empty()) data_.from = load_model(arguments_.model);
  data_.rows = rows_of(arguments_.data);
  data_.schema = sets_[0].schema();
  if (!arguments_.validation_file.empty()) data_.validation = rows_of(arguments_.validation_file);
  if (!arguments_.test_file.empty()) data_.test = rows_of(arguments_.test_file);
  check_sheet(arguments_, workbook);
  interruption_.emplace();
  ranks().wait_for_all();  // Once the summary shows, every rank heeds Ctrl-C.
  say(summary + schema_text(data_.schema) + checkpoint_text(arguments_.checkpointing));
}

void Training::save(const Model& model) {
  if (!saving()) return;
  output_.write(encode_model(sets_[0].with_positions(model)));
  output_.commit();
}

template <class Result>
void Training::report(const Result& result) {
  if (!report_) return;
  try {
    Report page(arguments_.execution);
    page.add((std::same_as<Result, SearchResult> ? "Search on " : "Training on ") + name_, data_,
             result, notes_);
    save_report(page, *report_);
  } catch (const std::exception& error) {
    report_error_ =
        fmt::format("no report{}: {}", saving() ? ", but the model is saved" : "", error.what());
  }
}
template void Training::report(const TrainResult&);
template void Training::report(const SearchResult&);

void Training::say(const std::string& text) const {
  if (talking()) fmt::print(stream_, "{}", text);
  std::fflush(stream_);
}

void Training::describe(const TrainResult& result, const SearchResult* search) const {
  const auto point_out = [&](std::string_view heading, const std::string& text) {
    talking() ? say(fact(heading, text)) : warn(arguments_, text);
  };
  say(result_text(result, resolve_threads(arguments_.execution.threads)));
  for (const std::string& warning : result.warnings) warn(arguments_, warning);
  if (const auto goal = result.options.goal; goal && result.stop != Stop::goal) {
    point_out("Goal", fmt::format("the goal of {} was not reached: the loss is {:.5g}", *goal,
                                  result.loss));
  }
  if (const std::string caveat = report::caveat_of(data_, result, search); !caveat.empty()) {
    say(fact("Note", caveat));
  }
  if (const std::string file = arguments_.checkpointing.file; !file.empty()) {
    if (result.resumed) say(fact("Resumed", "from " + file));
    say(fact("State",
             result.stop == Stop::interrupted
                 ? fmt::format("is in {}; the same command goes on from there", file)
                 : fmt::format("{} holds the finished run; remove it to train anew", file)));
  }
  if (saving()) say(fact("Saved", arguments_.output));
  if (!saving()) point_out("Model", "nothing was saved; add -o MODEL to keep the model");
  if (report_ && !report_error_) say(fact("Report", arguments_.report));
  if (report_error_ && !result.checkpoint_error) throw DataError(*report_error_);
  if (report_error_) warn(arguments_, *report_error_);
  if (result.checkpoint_error) throw DataError(*result.checkpoint_error);
}

}  // namespace vecprop::cli
