#include <fmt/core.h>

#include <utility>

#include "engine/table/body.hpp"
#include "engine/table/formats.hpp"
#include "vecprop/error.hpp"

namespace vecprop::table {
namespace {

struct DelimitedCells final : Table::Cells {
  explicit DelimitedCells(Text given) : piece(std::move(given)) {}

  [[nodiscard]] Cursor cursor_at(std::size_t row, std::size_t column) const {
    const std::size_t bookmark =
        row * bookmarks_per_row(numbers.columns) + column / cells_per_bookmark;
    Cursor cursor(piece, body.bookmarks.data()[bookmark], separator);
    for (std::size_t i = 0; i < column % cells_per_bookmark; ++i) cursor.next();
    return cursor;
  }
  [[nodiscard]] std::string text(std::size_t row, std::size_t column) const override {
    const double value = numbers(row, column);
    return (is_word(value) ? Cursor(piece, piece.begin() + payload_of(value), separator)
                           : cursor_at(row, column))
        .next()
        .text();
  }
  void visit_texts(std::size_t row, std::span<const Notation> notations,
                   const Visit& visit) const override {
    const double* values = body.numbers.data() + row * notations.size();
    Cursor cursor = cursor_at(row, 0);
    for (std::size_t column = 0; column < notations.size(); ++column) {
      const Notation& notation = notations[column];
      // A decimal comma between commas stands in quotes.
      const char* stop = notation.mark == separator
                             ? nullptr
                             : notation.pass(values[column], cursor.skip_padding(cursor.at()));
      if (stop != nullptr && cursor.end_cell(stop)) continue;
      const Cell cell = cursor.next();
      cell.quotes == Cell::Quotes::closed ? visit(row, column, cell.text())
                                          : visit(row, column, cell.content);
    }
  }
  [[nodiscard]] std::string row_name(std::size_t row, std::size_t column) const override {
    return fmt::format("line {}", piece.line(cursor_at(row, column).at()));
  }

  /// The first number that is written with the mark and is `wanted`; empty if none is.
  [[nodiscard]] std::string_view find_fraction(char mark,
                                               bool (*wanted)(std::string_view) = nullptr) const {
    if (!piece.view().contains(mark)) return {};
    for (std::size_t row = 0; row < numbers.rows; ++row) {
      Cursor cursor = cursor_at(row, 0);
      for (std::size_t column = 0; column < numbers.columns; ++column) {
        const std::string_view content = cursor.next().content;
        if (std::isnan(numbers(row, column)) || !content.contains(mark)) continue;
        if (wanted == nullptr || wanted(content)) return content;
      }
    }
    return {};
  }

  /// Whether the first cells of a column are mostly words under either decimal mark.
  [[nodiscard]] bool is_text(std::size_t column) const {
    const std::size_t rows = std::min<std::size_t>(numbers.rows, 1000);
    std::ptrdiff_t lead = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      if (!is_gap(numbers(row, column))) lead += to_any_number(text(row, column)) ? -1 : 1;
    }
    return lead > 0;
  }

  Text piece;
  Body body;
  char separator = ',';
};

std::string cited(const Text& text, std::string_view cell) {
  return fmt::format("{} on line {}", excerpt(cell), text.line(cell.data()));
}

class Delimited final : public Format {
 public:
  Delimited(TextReader reader, Text first, Reading& reading)
      : reader_(std::move(reader)),
        reading_(reading),
        layout_(find_layout(first, reading.options, reading.markers)),
        first_(std::move(first)) {}

  std::shared_ptr<Table::Cells> next() override {
    if (!first_ && reader_.ended()) return nullptr;
    const auto cells =
        std::make_shared<DelimitedCells>(first_ ? std::move(*first_) : reader_.next());
    const Text& text = cells->piece;
    if (!std::exchange(first_, std::nullopt)) layout_.body = text.begin();

    read_rows(*cells);
    if (cells->body.columns_used > layout_.columns()) {
      layout_.names.resize(cells->body.columns_used);
      read_rows(*cells);
    }
    if (!reading_.options.decimal) settle_decimal(*cells);
    if (!reading_.options.decimal && !text.last() && fraction_above_.empty()) {
      const std::string_view fraction = cells->find_fraction(layout_.decimal);
      if (!fraction.empty()) fraction_above_ = cited(text, fraction);
    }
    rows_ += cells->body.rows;
    if (rows_ == 0 && text.last()) {
      throw DataError(fmt::format("{}, line {} is a header, and no rows follow it", text.source(),
                                  layout_.first_line));
    }
    reader_.resume_at(text, cells->body.rest);

    cells->source = text.source();
    cells->names = layout_.names;
    cells->has_header = layout_.has_header;
    cells->empty_columns = layout_.width - layout_.columns();
    cells->markers = reading_.markers.texts();
    return cells;
  }

 private:
  void read_rows(DelimitedCells& cells) {
    cells.body = {};  // never two copies in memory
    cells.body = read_body(cells.piece, layout_, reading_.markers, reading_.workers);
    cells.separator = layout_.separator;
    cells.numbers = {cells.body.numbers.data(), cells.body.rows, layout_.columns()};
    cells.only_numbers = cells.body.only_numbers;
  }

  /// A file has one decimal mark. The other could group thousands, so it is never guessed at.
  void settle_decimal(DelimitedCells& cells) {
    const Text& text = cells.piece;
    if (const std::string_view other = cells.body.other_decimal;
        !other.empty() && !cells.is_text(cells.body.other_decimal_column)) {
      const std::string_view own = cells.find_fraction(layout_.decimal);
      if (!own.empty() || !fraction_above_.empty()) {
        throw DataError(fmt::format(
            "{}: {} has another decimal mark than {}. Write all numbers alike, without thousands "
            "separators, or give --decimal '{}' to read such cells as text",
            text.place(other.data()), excerpt(other),
            fraction_above_.empty() ? cited(text, own) : fraction_above_, layout_.decimal));
      }
      layout_.decimal = other_decimal(layout_.decimal);
      read_rows(cells);
    }
    // Semicolons are what programs write where the comma is the decimal mark.
    const char mark = layout_.decimal;
    if ((mark == ',') == (layout_.separator == ';') || !fraction_above_.empty()) return;
    const auto clear = [](std::string_view number) { return !could_group_thousands(number); };
    if (!cells.find_fraction(mark, clear).empty()) return;
    const std::string_view number = cells.find_fraction(mark);
    if (number.empty()) return;
    throw DataError(fmt::format(
        "{}: the {} in {} could mark decimals or thousands. Give --decimal '{}' or remove the "
        "thousands separators",
        text.place(number.data()), mark == ',' ? "comma" : "point", excerpt(number), mark));
  }

  TextReader reader_;
  Reading& reading_;
  Layout layout_;
  std::optional<Text> first_;  ///< until its rows are read
  std::size_t rows_ = 0;
  std::string fraction_above_;  ///< the first in earlier pieces; without one the mark is still open
};

}  // namespace

std::unique_ptr<Format> open_delimited(TextReader reader, Text first, Reading& reading) {
  return std::make_unique<Delimited>(std::move(reader), std::move(first), reading);
}

}  // namespace vecprop::table
