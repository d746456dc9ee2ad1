#include "engine/table/sample.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "engine/table/cells.hpp"
#include "vecprop/error.hpp"

namespace vecprop::table {
namespace {

// Long rows end a sample early, so that a wide file is not read several times over.
constexpr std::size_t most_records = 64;
constexpr std::size_t fewest_records = 8;
constexpr std::ptrdiff_t enough_bytes = 64 << 10;

Kind kind_of(std::string_view content) {
  if (content.ends_with(',')) return Kind::word;  // as blanks would cut `1, 2`
  if (to_any_number(content)) return Kind::number;
  return is_missing(content) ? Kind::missing : Kind::word;
}

std::size_t count_fitting(std::span<const Record> records, std::size_t columns) {
  return std::ranges::count_if(records, [&](const Record& r) { return r.fits(columns); });
}

/// The records that speak for the rows: titles stand at the top.
std::span<const Record> later_half(std::span<const Record> records) {
  return records.subspan(records.size() / 2);
}

std::size_t usual_width(std::span<const Record> records) {
  const std::span later = later_half(records);
  std::size_t best = 0;
  std::pair<std::size_t, std::size_t> most_votes;
  for (const Record& record : later) {
    const std::size_t width = record.cells.size();
    if (width == best) continue;
    const std::pair votes(count_fitting(later, width), count_fitting(records, width));
    if (votes < most_votes) continue;
    best = width;
    most_votes = votes;
  }
  return best;
}

Sample cut(const Text& text, const char* start, char separator) {
  Sample sample{separator};
  for (const char* at = start; at < text.end() && sample.records.size() < most_records;) {
    if (sample.records.size() >= fewest_records && at - start > enough_bytes) break;
    Record record(text, at, separator);
    at = record.end;
    if (!record.cells.empty()) sample.records.push_back(std::move(record));
  }
  sample.columns = usual_width(sample.records);
  return sample;
}

/// How well a separator suits the text.
struct Merit {
  bool plausible = false;  ///< it makes a table of two columns or more
  bool regular = false;    ///< all rows fit, but for titles above a line of words
  std::size_t digits = 0;  ///< in cells that are numbers
  std::size_t words = 0;

  [[nodiscard]] auto rank() const { return std::tuple(plausible, digits > 0, regular, digits); }
};

Merit merit_of(const Sample& sample) {
  if (sample.columns < 2) return {};
  Merit merit;
  const std::span records(sample.records);
  const auto first =
      std::ranges::find_if(records, [&](const Record& r) { return r.fits(sample.columns); });
  const std::size_t fitting = count_fitting(records, sample.columns);
  merit.regular = first + static_cast<std::ptrdiff_t>(fitting) == records.end() &&
                  (first == records.begin() || (fitting > 1 && first->count(Kind::number) == 0));
  for (const Record& record : later_half(records)) {
    merit.words += record.count(Kind::word);
    for (const Record::Entry& cell : record.cells) {
      if (cell.kind != Kind::number || record.width < 2) continue;
      merit.digits +=
          std::ranges::count_if(cell.content, [](char c) { return c >= '0' && c <= '9'; });
    }
  }
  // Blanks also stand between the words of one cell, so only numbers show that they separate.
  merit.plausible = (merit.regular || 2 * fitting >= records.size()) &&
                    (sample.separator != blanks || merit.digits > 0);
  return merit.plausible ? merit : Merit{};
}

}  // namespace

Record::Record(const Text& text, const char* start, char separator) : begin(start) {
  Cursor cursor(text, start, separator);
  std::size_t filled = 0;
  while (!cursor.done()) {
    if (cells.size() == max_columns) {
      throw DataError(fmt::format("{}: more than {} columns, which is the limit", text.place(start),
                                  max_columns));
    }
    const Cell cell = cursor.next();
    cells.push_back({cell, kind_of(cell.content)});
    if (!cell.content.empty()) filled = cells.size();
  }
  width = cells.size();
  cells.resize(filled);
  end = next_line(cursor.at(), text);
}

std::size_t Record::count(Kind wanted) const {
  return std::ranges::count(cells, wanted, &Entry::kind);
}

Sample take_sample(const Text& text, const char* start, std::optional<char> separator) {
  if (separator) return cut(text, start, *separator);
  // A single column is read with commas, so that a stray one is an error.
  Sample best = cut(text, start, ',');
  if (best.records.empty()) return best;
  Merit best_merit = merit_of(best);
  const std::string_view seen(start, best.records.back().end);
  for (const char candidate : {'\t', ';', '|', blanks}) {
    const auto occurs = [&](char c) { return seen.contains(c); };
    if (!occurs(candidate) && !(candidate == blanks && occurs('\t'))) continue;
    Sample sample = cut(text, start, candidate);
    const Merit merit = merit_of(sample);
    // Blanks must not cut the 1 off a cell such as `group 1`.
    if (candidate == blanks && best_merit.regular && merit.words >= best_merit.words) continue;
    if (merit.rank() > best_merit.rank()) {
      best = std::move(sample);
      best_merit = merit;
    }
  }
  return best;
}

}  // namespace vecprop::table
