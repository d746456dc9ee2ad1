// FANN's training data: a line with the numbers of rows, inputs and outputs, and then each row's
// inputs and outputs, with any white space between them.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "engine/table/cell.hpp"
#include "engine/table/formats.hpp"
#include "engine/table/number.hpp"
#include "vecprop/error.hpp"

namespace vecprop::table {
namespace {

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_space(char c) { return is_blank(c) || is_line_end(c); }

/// Walks over the runs of characters between white space.
struct Tokens {
  const char* at;
  const char* end;

  /// Empty at the end of the text.
  std::string_view next() {
    const char* first = skip_space();
    while (!is_space(*at)) ++at;
    return {first, at};
  }
  /// The same, and quicker than `to_number` after it for most numbers.
  std::string_view next(std::optional<double>& number) {
    const char* first = skip_space();
    const char* stop = scan_plain_number(first, end, '.', number.emplace());
    if (stop != nullptr && is_space(*stop)) return {first, at = stop};
    const std::string_view token = next();
    number = to_number(token, '.');
    return token;
  }
  const char* skip_space() {
    while (at < end && is_space(*at)) ++at;
    return at;
  }
  [[nodiscard]] bool ends_line() {
    while (is_blank(*at)) ++at;
    return is_line_end(*at);
  }
  /// Passes over the next line that has tokens, and counts them.
  std::size_t count_line() {
    std::size_t count = 0;
    while (!next().empty() && (++count, !ends_line())) {
    }
    return count;
  }
};

Tokens tokens_of(const Text& first) { return {first.after_byte_order_mark(), first.end()}; }

struct FannCells final : Table::Cells {
  explicit FannCells(Text given) : piece(std::move(given)) {}

  [[nodiscard]] std::string_view token(std::size_t row, std::size_t column) const {
    Tokens tokens{starts.data()[row], piece.end()};
    for (; column > 0; --column) tokens.next();
    return tokens.next();
  }
  [[nodiscard]] std::string text(std::size_t row, std::size_t column) const override {
    return std::string(token(row, column));
  }
  void visit_texts(std::size_t row, std::span<const Notation> notations,
                   const Visit& visit) const override {
    Tokens tokens{starts.data()[row], piece.end()};
    for (std::size_t column = 0; column < notations.size(); ++column) {
      const std::string_view token = tokens.next();
      if (notations[column].pass(numbers(row, column), token.data()) == tokens.at) continue;
      visit(row, column, token);
    }
  }
  [[nodiscard]] std::string row_name(std::size_t row, std::size_t column) const override {
    return fmt::format("line {}", piece.line(token(row, column).data()));
  }

  Text piece;
  Buffer<double> values;
  Buffer<const char*> starts;
};

class Fann final : public Format {
 public:
  Fann(TextReader reader, Text first, FannHeader header, const Markers& markers)
      : reader_(std::move(reader)),
        first_(std::move(first)),
        header_(header),
        columns_(header.inputs + header.outputs),
        markers_(markers) {}

  std::shared_ptr<Table::Cells> next() override {
    if (!first_ && reader_.ended()) return nullptr;
    const auto cells = std::make_shared<FannCells>(first_ ? std::move(*first_) : reader_.next());
    const Text& text = cells->piece;
    Tokens tokens = tokens_of(text);
    if (std::exchange(first_, std::nullopt)) tokens.count_line();

    // A value takes two bytes at least. One more row is for the part of a row that a piece ends in.
    const std::size_t room =
        std::min(header_.rows - rows_, text.view().size() / (2 * columns_)) + 2;
    require_memory(room * (columns_ + 1) * sizeof(double), text.source());
    cells->values = Buffer<double>(room * columns_);
    cells->starts = Buffer<const char*>(room);
    std::size_t rows = 0;
    for (; rows_ <= header_.rows; ++rows, ++rows_) {
      cells->starts.data()[rows] = tokens.at;
      if (!read_row(text, tokens, cells->values.data() + rows * columns_)) break;
    }
    if (rows_ > header_.rows || (text.last() && rows_ < header_.rows)) {
      throw DataError(fmt::format(
          "{} has {} rows, but its first line says {}; if it is not FANN's data, give --separator "
          "space",
          text.source(), rows_ > header_.rows ? "more" : std::to_string(rows_), header_.rows));
    }
    reader_.resume_at(text, cells->starts.data()[rows]);

    cells->source = text.source();
    cells->names.resize(columns_);
    cells->outputs = header_.outputs;
    cells->numbers = {cells->values.data(), rows, columns_};
    cells->markers = markers_.texts();
    return cells;
  }

 private:
  /// False if the text has no whole row left.
  bool read_row(const Text& text, Tokens& tokens, double* values) const {
    const char* start = nullptr;
    std::size_t column = 0;
    for (std::optional<double> number; column < columns_; ++column) {
      const std::string_view token = tokens.next(number);
      if (token.empty()) break;
      if (column == 0) start = token.data();
      const bool gap = number ? markers_.has_numbers() && markers_.has(*number)
                              : is_missing(token) || markers_.has(token);
      values[column] = gap ? missing_value : number.value_or(word_value());
    }
    if (column == columns_ && tokens.ends_line()) return true;
    if (column == 0 || (column < columns_ && !text.last())) return false;
    throw DataError(
        fmt::format("{}: this row does not have the {} inputs and {} outputs that line 1 gives",
                    text.place(start), header_.inputs, header_.outputs));
  }

  TextReader reader_;
  std::optional<Text> first_;  ///< until its rows are read
  FannHeader header_;
  std::size_t columns_;
  const Markers& markers_;
  std::size_t rows_ = 0;
};

}  // namespace

std::size_t count_values(const Text& text) {
  std::size_t count = 0;
  for (Tokens tokens = tokens_of(text); !tokens.next().empty();) ++count;
  return count;
}

std::optional<FannHeader> find_fann_header(const Text& first, std::optional<std::size_t> values) {
  Tokens tokens = tokens_of(first);
  std::array<std::size_t, 3> counts = {};
  for (std::size_t& count : counts) {
    const std::string_view token = tokens.next();
    const char* end = token.data() + token.size();
    if (std::from_chars(token.data(), end, count).ptr != end || count == 0) return {};
    if (tokens.ends_line() != (&count == &counts.back())) return {};
  }
  const auto [rows, inputs, outputs] = counts;
  if (inputs >= max_columns || outputs > max_columns - inputs) return {};
  const std::size_t second = tokens.count_line();
  const std::size_t third = tokens.count_line();
  if ((second != inputs || third != outputs) && second != inputs + outputs) return {};
  if (second == 3 && (third == 3 || third == 0)) {
    // So far it is a table of three columns as well, and only its length can tell.
    const std::size_t found = ((values ? *values : count_values(first)) - 3) / (inputs + outputs);
    const bool sure = values || first.last();
    if (sure ? found != rows : found > rows) return {};
    return FannHeader{rows, inputs, outputs, sure};
  }
  return FannHeader{rows, inputs, outputs};
}

std::unique_ptr<Format> open_fann(TextReader reader, Text first, FannHeader header,
                                  Reading& reading) {
  return std::make_unique<Fann>(std::move(reader), std::move(first), header, reading.markers);
}

}  // namespace vecprop::table
