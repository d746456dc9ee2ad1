#include "vecprop/table.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "engine/table/body.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

/// Whether the comma of a number could as well group thousands, as in 12,345.
bool could_group_thousands(std::string_view number) {
  constexpr std::string_view digits = "0123456789";
  number.remove_prefix(number.find_first_of("0123456789,"));
  const std::size_t comma = number.find_first_not_of(digits);
  return comma >= 1 && comma <= 3 && number.front() != '0' && number.size() == comma + 4 &&
         number.find_last_not_of(digits) == comma;
}

void check(const ReadOptions& options) {
  if (options.decimal && options.decimal != '.' && options.decimal != ',') {
    throw UsageError("--decimal takes '.' or ','");
  }
  if (options.separator && !table::can_separate(*options.separator)) {
    throw UsageError("--separator takes a tab, a space or a mark such as ',', ';' or '|'");
  }
}

}  // namespace

struct Table::Cells {
  table::Text text;
  table::Layout layout;
  table::Body body;

  Cells(table::Text bytes, const ReadOptions& options, Workers& workers)
      : text(decode(std::move(bytes), options.encoding, workers)),
        layout(find_layout(text, options)) {
    read_rows(workers);
    if (body.rows == 0) {
      throw DataError(text.place(layout.first) + " is a header, and no rows follow it");
    }
    if (body.columns_used > layout.columns()) {
      layout.names.resize(body.columns_used);
      read_rows(workers);
    }
    if (!options.decimal) settle_decimal(workers);
  }

  [[nodiscard]] table::Cell cell(std::size_t row, std::size_t column) const {
    const std::size_t bookmark =
        row * table::bookmarks_per_row(layout.columns()) + column / table::cells_per_bookmark;
    table::Cursor cursor(text, body.bookmarks.data()[bookmark], layout.separator);
    for (std::size_t i = 0; i < column % table::cells_per_bookmark; ++i) cursor.next();
    return cursor.next();
  }

 private:
  void read_rows(Workers& workers) {
    body = {};  // never two copies in memory
    body = read_body(text, layout, workers);
  }

  /// The first number that is written with the decimal mark and is `wanted`; empty if none is.
  [[nodiscard]] std::string_view find_fraction(bool (*wanted)(std::string_view) = nullptr) const {
    const double* number = body.numbers.data();
    for (std::size_t row = 0; row < body.rows; ++row) {
      table::Cursor cursor(text,
                           body.bookmarks.data()[row * table::bookmarks_per_row(layout.columns())],
                           layout.separator);
      for (std::size_t column = 0; column < layout.columns(); ++column) {
        const std::string_view content = cursor.next().content;
        if (std::isnan(*number++) || content.find(layout.decimal) == content.npos) continue;
        if (wanted == nullptr || wanted(content)) return content;
      }
    }
    return {};
  }

  /// A file has one decimal mark. The other could group thousands, so it is never guessed at.
  void settle_decimal(Workers& workers) {
    if (const std::string_view other = body.other_decimal; !other.empty()) {
      if (const std::string_view own = find_fraction(); !own.empty()) {
        throw DataError(fmt::format(
            "{}: {} has another decimal mark than {} on line {}. Write all numbers alike, without "
            "thousands separators, or give --decimal '{}' to read such cells as text",
            text.place(other.data()), table::excerpt(other), table::excerpt(own),
            text.line(own.data()), layout.decimal));
      }
      layout.decimal = table::other_decimal(layout.decimal);
      read_rows(workers);
    }
    // Semicolons are what programs write where the comma is the decimal mark.
    if (layout.decimal == '.' || layout.separator == ';') return;
    if (!find_fraction([](std::string_view n) { return !could_group_thousands(n); }).empty())
      return;
    const std::string_view number = find_fraction();
    if (number.empty()) return;
    throw DataError(fmt::format(
        "{}: the comma in {} could mark decimals or thousands. Give --decimal ',' or remove the "
        "thousands separators",
        text.place(number.data()), table::excerpt(number)));
  }
};

Table::Table(std::shared_ptr<const Cells> cells) : cells_(std::move(cells)) {}

Table Table::read(const std::filesystem::path& path, const ReadOptions& options) {
  check(options);
  Workers workers(options.threads);
  return Table(std::make_shared<Cells>(table::Text::read(path, workers), options, workers));
}

Table Table::parse(std::string text, std::string source, const ReadOptions& options) {
  check(options);
  Workers workers(options.threads);
  table::Text bytes(std::move(source), std::exchange(text, {}));
  return Table(std::make_shared<Cells>(std::move(bytes), options, workers));
}

const std::string& Table::source() const { return cells_->text.source(); }
std::size_t Table::rows() const { return cells_->body.rows; }
std::size_t Table::columns() const { return cells_->layout.columns(); }
bool Table::has_header() const { return cells_->layout.has_header; }
const std::vector<std::string>& Table::names() const { return cells_->layout.names; }

const ColumnSummary& Table::summary(std::size_t column) const {
  return cells_->body.summaries[column];
}

MatrixView Table::numbers() const { return {cells_->body.numbers.data(), rows(), columns()}; }

std::string Table::text(std::size_t row, std::size_t column) const {
  return cells_->cell(row, column).text();
}

std::string Table::place(std::size_t row, std::size_t column) const {
  const std::string& name = names()[column];
  return fmt::format("{}, column {}{}",
                     cells_->text.place(cells_->cell(row, column).content.data()), column + 1,
                     name.empty() ? "" : " (" + name + ")");
}

}  // namespace vecprop
