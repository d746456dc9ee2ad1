#include "engine/table/body.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "engine/table/number.hpp"
#include "vecprop/error.hpp"

namespace vecprop::table {
namespace {

/// A row that cannot be read. It is only noted at first, because a block may have begun inside
/// quotes, where nothing is what it seems.
struct Fault {
  const char* row = nullptr;
  std::size_t cells = 0;  ///< of a ragged row, or else before the unsound one
  Cell cell = {};
};

/// What reading the rows that start in one block of text gave.
struct Block {
  std::size_t first_row = 0;
  const char* begin = nullptr;
  const char* end = nullptr;  ///< past the block if a quoted cell runs on
  std::size_t rows = 0;
  std::size_t columns_used = 0;
  bool only_numbers = true;
  bool after_long = false;  ///< the last number was long, so the next is seldom short
  std::string_view other_decimal = {};
  std::size_t other_decimal_column = 0;
  Fault fault = {};
};

/// The words that a block met last, so that most cells of one category get one value.
class RecentWords {
 public:
  struct Word {
    Cell cell;
    double value = 0;
  };

  /// Holds another word, or none, if this one is new.
  [[nodiscard]] Word& slot_of(const Cell& cell) {
    words_.resize(slots);
    return words_[std::hash<std::string_view>{}(cell.content) % slots];
  }

 private:
  static constexpr std::size_t slots = 1024;
  std::vector<Word> words_;
};

class BlockReader {
 public:
  BlockReader(const Text& text, const Layout& layout, const Markers& markers, const Body& body)
      : text_(text), layout_(layout), markers_(markers), body_(body) {}

  [[nodiscard]] Block read(const char* begin, std::string_view lines, std::size_t first_row) const {
    Block block{first_row, begin, begin};
    const char* const end = lines.data() + lines.size();
    if (layout_.separator != layout_.decimal) {
      while (block.end < end && read_plain_row(block)) {
      }
    }
    RecentWords words;
    while (block.end < end && block.fault.row == nullptr) read_row(block, words);
    if (markers_.has_numbers()) blank_markers(block);
    return block;
  }

 private:
  /// A row of nothing but numbers and separators, which takes far fewer checks. False for any
  /// other.
  bool read_plain_row(Block& block) const {
    const std::size_t columns = layout_.columns();
    const std::size_t row = block.first_row + block.rows;
    double* numbers = body_.numbers.data() + row * columns;
    const char** bookmarks = body_.bookmarks.data() + row * bookmarks_per_row(columns);
    const char decimal = layout_.decimal;
    const char separator = layout_.separator;
    const char* at = block.end;
    bool after_long = block.after_long;
    for (std::size_t column = 0;; ++column) {
      if (column % cells_per_bookmark == 0) *bookmarks++ = at;
      const char* stop = after_long ? scan_long_number(at, decimal, numbers[column])
                                    : scan_short_number(at, decimal, numbers[column]);
      if (stop == nullptr || (*stop != separator && !is_line_end(*stop))) [[unlikely]] {
        stop = scan_any_length(at, numbers[column]);
        if (stop == nullptr) return false;
        after_long = stop - at > 9;
      }
      if (column + 1 == columns) {
        if (!is_line_end(*stop)) return false;
        block.end = next_line(stop, text_);
        block.columns_used = columns;
        block.after_long = after_long;
        ++block.rows;
        return true;
      }
      if (*stop != separator) return false;
      at = stop + 1;
    }
  }

  /// Apart, so that the loop over usual cells keeps its registers.
  [[gnu::noinline]] const char* scan_any_length(const char* at, double& value) const {
    return scan_plain_number(at, text_.end(), layout_.decimal, value);
  }

  void read_row(Block& block, RecentWords& words) const {
    const std::size_t columns = layout_.columns();
    const std::size_t row = block.first_row + block.rows;
    double* numbers = body_.numbers.data() + row * columns;
    const char** bookmarks = body_.bookmarks.data() + row * bookmarks_per_row(columns);
    const char decimal = layout_.decimal;
    const bool bare_numbers = decimal != layout_.separator;
    const char* const end = text_.end();

    Cursor cursor(text_, block.end, layout_.separator);
    std::size_t cells = 0;
    std::size_t filled = 0;
    for (; !cursor.done(); ++cells) {
      double value = 0;
      if (cells < columns) {
        if (cells % cells_per_bookmark == 0) bookmarks[cells / cells_per_bookmark] = cursor.at();
        // Most cells are plain numbers, and reading one finds its end as well.
        const char* stop = scan_plain_number(cursor.skip_padding(cursor.at()), end, decimal, value);
        if (bare_numbers && stop != nullptr && cursor.end_cell(stop)) {
          numbers[cells] = value;
          filled = cells + 1;
          continue;
        }
      }
      const char* const start = cursor.at();
      const Cell cell = cursor.next();
      if (!cell.sound()) {
        block.fault = {block.end, cells, cell};
        return;
      }
      // In a single column, "" is how writers tell a missing value from a blank line.
      const bool quoted_alone = columns == 1 && cells == 0 && cell.quotes == Cell::Quotes::closed;
      if (!cell.content.empty() || quoted_alone) filled = cells + 1;
      if (cells < columns) numbers[cells] = value_of(cell, start, cells, block, words);
    }
    if (filled > 0 && (cells < columns || filled > layout_.width)) {
      block.fault = {block.end, cells < columns ? cells : filled};
      return;
    }
    block.rows += filled > 0 ? 1 : 0;
    block.columns_used = std::max(block.columns_used, filled);
    block.end = next_line(cursor.at(), text_);
  }

  double value_of(const Cell& cell, const char* start, std::size_t column, Block& block,
                  RecentWords& words) const {
    const std::string_view content = cell.content;
    if (const auto number = to_number(content, layout_.decimal)) return *number;
    block.only_numbers = false;
    if (is_missing(content) || markers_.has(content)) return missing_value;
    RecentWords::Word& word = words.slot_of(cell);
    if (word.cell.content == content && word.cell.quotes == cell.quotes) return word.value;
    word = {cell, word_value(static_cast<std::size_t>(start - text_.begin()))};
    if (block.other_decimal.empty() && to_number(content, other_decimal(layout_.decimal))) {
      block.other_decimal = content;
      block.other_decimal_column = column;
    }
    return word.value;
  }

  void blank_markers(Block& block) const {
    const std::size_t columns = layout_.columns();
    for (double& value :
         std::span(body_.numbers.data() + block.first_row * columns, block.rows * columns)) {
      if (!markers_.has(value)) continue;
      value = missing_value;
      block.only_numbers = false;
    }
  }

  const Text& text_;
  const Layout& layout_;
  const Markers& markers_;
  const Body& body_;
};

[[noreturn]] void refuse(const Text& text, const Layout& layout, const Fault& fault) {
  require_sound(text, fault.cell, fault.cells);
  const std::string separator = layout.separator == blanks ? "blanks"
                                : layout.separator == '\t' ? "tabs"
                                                           : excerpt({&layout.separator, 1});
  const char* hint = "";
  if (*fault.row == '#') {
    hint = ". A comment can stand only above the table";
  } else if (layout.columns() == 1) {
    hint = ". Start a title with '# '; for one column with decimal commas, give --separator ';'";
  } else if (layout.has_header && layout.body != text.begin() &&
             std::all_of(layout.body, fault.row, is_line_end)) {
    hint = ". If that header is a title, start it with '# '";
  }
  throw DataError(fmt::format(
      "{}: {} cell{}, but {}line {} has {} (separated by {}): {}{}", text.place(fault.row),
      fault.cells, fault.cells == 1 ? "" : "s", layout.has_header ? "the header on " : "",
      layout.first_line, layout.columns(), separator,
      excerpt({fault.row, std::find_if(fault.row, text.end(), is_line_end)}), hint));
}

/// Gives each block of text room for as many rows as it can hold.
std::vector<Block> plan_blocks(const Text& text, const std::vector<Text::Block>& parts,
                               std::size_t columns, Body& body) {
  std::vector<Block> blocks;
  std::size_t rows = 0;
  for (const Text::Block& part : parts) {
    blocks.push_back({.first_row = rows});
    // A row takes a byte a column, which bounds the room that blank lines can claim. Only the
    // last block can have a row without a line end.
    rows +=
        std::min(part.line_ends + (&part == &parts.back() ? 1 : 0), part.text.size() / columns + 1);
  }
  const std::size_t bookmarks = rows * bookmarks_per_row(columns);
  require_memory(rows * columns * sizeof(double) + bookmarks * sizeof(char*), text.source());
  body.numbers = Buffer<double>(rows * columns);
  body.bookmarks = Buffer<const char*>(bookmarks);
  return blocks;
}

/// Moves the rows of a block up to the end of the body, over the room that others left unused.
void append(Block& block, std::size_t columns, Body& body) {
  const auto move_up = [&]<class T>(T* rows, std::size_t width) {
    std::memmove(rows + body.rows * width, rows + block.first_row * width,
                 block.rows * width * sizeof(T));
  };
  if (block.first_row != body.rows) {
    move_up(body.numbers.data(), columns);
    move_up(body.bookmarks.data(), bookmarks_per_row(columns));
  }
  block.first_row = body.rows;
  body.rows += block.rows;
  body.only_numbers = body.only_numbers && block.only_numbers;
  body.columns_used = std::max(body.columns_used, block.columns_used);
  if (body.other_decimal.empty()) {
    body.other_decimal = block.other_decimal;
    body.other_decimal_column = block.other_decimal_column;
  }
}

/// Whether the fault is only that the piece ends inside quotes.
bool runs_on(const Text& text, const Fault& fault) {
  if (text.last() || fault.cell.quotes != Cell::Quotes::broken) return false;
  const std::string_view rest(fault.cell.content.data() + 1, text.end());
  return rest.size() <= max_cell_bytes && closing_quote(rest.data(), text.end()) == text.end();
}

}  // namespace

Body read_body(const Text& text, const Layout& layout, const Markers& markers, Workers& workers) {
  Body body;
  const std::vector<Text::Block> parts = text.blocks(layout.body);
  std::vector<Block> blocks = plan_blocks(text, parts, layout.columns(), body);
  const BlockReader reader(text, layout, markers, body);
  workers.for_each(parts.size(), [&](std::size_t i, std::size_t) {
    blocks[i] = reader.read(parts[i].text.data(), parts[i].text, blocks[i].first_row);
  });

  // Each block was read as if a row began at its start. Where a quoted line break made that
  // false, it is read again from the true start.
  body.rest = layout.body;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    Block& block = blocks[i];
    if (block.begin != body.rest) block = reader.read(body.rest, parts[i].text, block.first_row);
    const bool faulty = block.fault.row != nullptr;
    if (faulty && !runs_on(text, block.fault)) refuse(text, layout, block.fault);
    append(block, layout.columns(), body);
    body.rest = block.end;
    if (faulty) break;
  }
  return body;
}

}  // namespace vecprop::table
