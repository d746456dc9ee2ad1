// A sheet becomes delimited text, so that titles, headers and markers are found as in any other.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "engine/io/shortest.hpp"
#include "engine/table/cell.hpp"
#include "engine/table/formats.hpp"
#include "engine/table/workbook.hpp"
#include "vecprop/error.hpp"

namespace vecprop::table {
namespace {

// Excel's own limits.
constexpr std::size_t sheet_rows = 1 << 20;
constexpr std::size_t sheet_columns = 1 << 14;

/// A count of days as ISO 8601 has it, with a space for the T.
std::string moment_text(double days, Workbook::Shown shown, bool from_1904) {
  using namespace std::chrono;
  // The 1900 system has a 29 February 1900, which never was.
  const sys_days origin = from_1904 ? 1904y / 1 / 1 : days < 61 ? 1899y / 12 / 31 : 1899y / 12 / 30;
  const sys_time<milliseconds> moment = origin + milliseconds(std::llround(days * 86'400'000));
  const sys_days day = floor<std::chrono::days>(moment);
  const year_month_day date(day);
  const hh_mm_ss clock(moment - day);
  std::string time =
      fmt::format("{:02}:{:02}:{:02}.{:03}", clock.hours().count(), clock.minutes().count(),
                  clock.seconds().count(), clock.subseconds().count());
  if (shown == Workbook::Shown::time && days < 1) return time;
  return fmt::format("{}-{:02}-{:02}{}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     moment == day ? "" : " " + time);
}

/// The cells of one sheet that have values.
class Sheet {
 public:
  Sheet(Workbook& book, const Workbook::Sheet& entry) : name_(entry.name) {
    std::size_t number = 0;
    book.for_each_row(entry, [&](pugi::xml_node row) {
      const std::size_t before = std::exchange(number, row.attribute("r").as_ullong(number + 1));
      if (number <= before || number > sheet_rows) book.refuse("its rows are out of order");
      read_row(book, row, number);
    });
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool empty() const { return rows_.empty(); }
  /// Notes have neither numbers nor several rows of several cells.
  [[nodiscard]] bool holds_data() const { return has_numbers_ || wide_rows_ > 1; }
  [[nodiscard]] std::string description() const {
    return fmt::format("\"{}\" ({} rows of {} columns)", name_, rows_.size(), width_);
  }

  /// Line N is row N.
  [[nodiscard]] std::string text(const Workbook& book) const {
    if (!uncalculated_.empty()) {
      book.refuse(
          fmt::format("the formula in {} has no stored value; open the workbook in a "
                      "spreadsheet program and save it again",
                      uncalculated_));
    }
    require_size(book, bytes_ + rows_.size() * width_);
    std::string text;
    std::size_t line = 1;
    for (const Row& row : rows_) {
      text.append(row.number - std::exchange(line, row.number), '\n');
      text.append(row.text).append(width_ - row.width, '\t');
    }
    return text;
  }

 private:
  struct Row {
    std::size_t number;
    std::size_t width = 1;
    std::string text = {};
  };

  static void require_size(const Workbook& book, std::size_t bytes) {
    if (bytes <= max_workbook_bytes) return;
    book.refuse(fmt::format("a sheet makes more than {} MiB of text, which is the limit",
                            max_workbook_bytes >> 20));
  }

  void read_row(const Workbook& book, pugi::xml_node cells, std::size_t number) {
    Row row{number};
    std::size_t column = 0;
    std::size_t filled = 0;
    for (const pugi::xml_node cell : cells) {
      if (local_name(cell.name()) != "c") continue;
      std::size_t named = 0;
      for (const char* c = cell.attribute("r").value();
           *c >= 'A' && *c <= 'Z' && named <= sheet_columns; ++c) {
        named = named * 26 + static_cast<std::size_t>(*c - 'A' + 1);
      }
      const std::size_t before = std::exchange(column, named > 0 ? named : column + 1);
      if (column <= before || column > sheet_columns) book.refuse("its cells are out of order");
      const std::string value = value_of(book, cell, number, column);
      if (value.empty()) continue;
      row.text.append(column - std::exchange(row.width, column), '\t').append(value);
      require_size(book, bytes_ + row.text.size());
      ++filled;
    }
    if (filled == 0) return;
    wide_rows_ += filled > 1 ? 1 : 0;
    width_ = std::max(width_, row.width);
    bytes_ += row.text.size();
    rows_.push_back(std::move(row));
  }

  std::string value_of(const Workbook& book, pugi::xml_node cell, std::size_t row,
                       std::size_t column) {
    const std::string_view type = cell.attribute("t").as_string("n");
    const pugi::xml_text value = child(cell, "v").text();
    if (type == "inlineStr") return quoted(rich_text(child(cell, "is")));
    if (trim(value.get()).empty()) {
      if (type != "str" && child(cell, "f") && uncalculated_.empty()) {
        uncalculated_ = fmt::format("row {}, column {} of \"{}\"", row, column, name_);
      }
      return "";
    }
    if (type == "s") return quoted(book.shared_string(value.as_ullong()));
    if (type == "b") return value.as_bool() ? "TRUE" : "FALSE";
    const std::optional<double> number = type == "n" ? to_number(value.get(), '.') : std::nullopt;
    if (!number) return quoted(value.get());
    has_numbers_ = true;
    const Workbook::Shown shown = book.shown_by(cell.attribute("s").as_uint());
    constexpr double days_to_9999 = 2'957'000;
    if (shown != Workbook::Shown::number && *number >= 0 && *number <= days_to_9999) {
      return moment_text(*number, shown, book.from_1904());
    }
    std::array<char, number_room> room;
    return {room.data(), write_shortest(*number, room.data())};
  }

  /// Line breaks become spaces, which keeps each row on the line of its number.
  static std::string quoted(std::string_view text) {
    if (trim(text).empty()) return "";
    std::string cell = "\"";
    for (const char c : text) cell.append(c == '"' ? 2 : 1, is_line_end(c) || c == 0 ? ' ' : c);
    return cell + '"';
  }

  std::string name_;
  std::vector<Row> rows_;
  std::size_t width_ = 0;
  std::size_t bytes_ = 0;
  std::size_t wide_rows_ = 0;
  bool has_numbers_ = false;
  std::string uncalculated_;  ///< where the first formula without a value is
};

Sheet named_sheet(Workbook& book, const std::string& name, const std::string& source) {
  const std::vector<Workbook::Sheet>& sheets = book.sheets();
  const auto named = std::ranges::find(sheets, name, &Workbook::Sheet::name);
  if (named != sheets.end()) return {book, *named};
  std::vector<std::string_view> names;
  for (const Workbook::Sheet& sheet : sheets) {
    names.push_back(sheet.name);
    if (name == std::to_string(names.size())) return {book, sheet};
  }
  throw UsageError(fmt::format("--sheet: {} has no sheet \"{}\"; its sheets are {}", source, name,
                               fmt::join(names, ", ")));
}

Sheet only_sheet(Workbook& book, const std::string& source) {
  std::optional<Sheet> best;
  std::vector<std::string> rivals;  // as good as the best, which is among them
  for (const Workbook::Sheet& entry : book.sheets()) {
    if (entry.hidden) continue;
    Sheet sheet(book, entry);
    if (sheet.empty() || (best && best->holds_data() && !sheet.holds_data())) continue;
    if (best && sheet.holds_data() && !best->holds_data()) rivals.clear();
    rivals.push_back(sheet.description());
    best = std::move(sheet);
  }
  if (!best) throw DataError(source + " is empty: it has no rows");
  if (rivals.size() == 1) return std::move(*best);
  throw UsageError(fmt::format("several sheets of {} hold data: {}. Choose one with --sheet",
                               source, fmt::join(rivals, ", ")));
}

}  // namespace

Input read_sheet(Input workbook, Reading& reading) {
  const std::string& source = workbook.source();
  Workbook book(source, workbook.whole(reading.workers));
  const std::string& name = reading.options.sheet;
  const Sheet sheet = name.empty() ? only_sheet(book, source) : named_sheet(book, name, source);
  return {sheet.text(book), fmt::format("{} ({})", source, sheet.name())};
}

}  // namespace vecprop::table
