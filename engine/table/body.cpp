#include "engine/table/body.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "engine/table/number.hpp"
#include "vecprop/error.hpp"

namespace vecprop::table {
namespace {

// Two quiet NaNs, so that the numbers alone tell a missing cell from a word.
constexpr std::uint64_t missing_bits = 0x7FF8'0000'0000'0000;
constexpr std::uint64_t word_bits = missing_bits + 1;

/// A row that cannot be read. It is only noted at first, because a block may have begun inside
/// quotes, where nothing is what it seems.
struct Fault {
  const char* row = nullptr;
  std::size_t cells = 0;  ///< of a ragged row, or else before the broken one
  Cell broken = {};
};

/// What reading the rows that start in one block of text gave.
struct Block {
  std::size_t first_row = 0;
  const char* begin = nullptr;
  const char* end = nullptr;  ///< past the block if a quoted cell runs on
  std::size_t rows = 0;
  std::size_t columns_used = 0;
  bool only_numbers = true;
  std::string_view other_decimal = {};
  Fault fault = {};
};

class BlockReader {
 public:
  BlockReader(const Text& text, const Layout& layout, const Body& body)
      : text_(text), layout_(layout), body_(body) {}

  [[nodiscard]] Block read(const char* begin, std::string_view lines, std::size_t first_row) const {
    Block block{first_row, begin, begin};
    while (block.end < lines.data() + lines.size() && block.fault.row == nullptr) read_row(block);
    return block;
  }

 private:
  void read_row(Block& block) const {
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
      const Cell cell = cursor.next();
      if (cell.quotes == Cell::Quotes::broken) {
        block.fault = {block.end, cells, cell};
        return;
      }
      // In a single column, "" is how writers tell a missing value from a blank line.
      const bool quoted_alone = columns == 1 && cells == 0 && cell.quotes == Cell::Quotes::closed;
      if (!cell.content.empty() || quoted_alone) filled = cells + 1;
      if (cells < columns) numbers[cells] = value_of(cell.content, block);
    }
    if (filled > 0 && (cells < columns || filled > layout_.width)) {
      block.fault = {block.end, cells < columns ? cells : filled};
      return;
    }
    block.rows += filled > 0 ? 1 : 0;
    block.columns_used = std::max(block.columns_used, filled);
    block.end = next_line(cursor.at(), text_);
  }

  double value_of(std::string_view content, Block& block) const {
    if (const auto number = to_number(content, layout_.decimal)) return *number;
    block.only_numbers = false;
    if (is_missing(content)) return std::bit_cast<double>(missing_bits);
    if (block.other_decimal.empty() && to_number(content, other_decimal(layout_.decimal))) {
      block.other_decimal = content;
    }
    return std::bit_cast<double>(word_bits);
  }

  const Text& text_;
  const Layout& layout_;
  const Body& body_;
};

[[noreturn]] void refuse(const Text& text, const Layout& layout, const Fault& fault) {
  require_sound_quotes(text, fault.broken, fault.cells);
  const std::string separator = layout.separator == blanks ? "blanks"
                                : layout.separator == '\t' ? "tabs"
                                                           : excerpt({&layout.separator, 1});
  const char* hint = "";
  if (*fault.row == '#') {
    hint = ". A comment can stand only above the table";
  } else if (layout.columns() == 1) {
    hint = ". Start a title with '# '; for one column with decimal commas, give --separator ';'";
  } else if (layout.has_header && std::all_of(layout.body, fault.row, is_line_end)) {
    hint = ". If that header is a title, start it with '# '";
  }
  throw DataError(fmt::format(
      "{}: {} cell{}, but {}line {} has {} (separated by {}): {}{}", text.place(fault.row),
      fault.cells, fault.cells == 1 ? "" : "s", layout.has_header ? "the header on " : "",
      text.line(layout.first), layout.columns(), separator,
      excerpt({fault.row, std::find_if(fault.row, text.end(), is_line_end)}), hint));
}

/// Gives each block of text room for as many rows as it can hold.
std::vector<Block> make_room(const Text& text, const std::vector<std::string_view>& parts,
                             std::size_t columns, Body& body, Workers& workers) {
  std::vector<Block> blocks(parts.size());
  workers.for_each(parts.size(), [&](std::size_t i, std::size_t) {
    // A row takes a byte a column, which bounds the room that blank lines can claim. Only the
    // last block can have a row without a line end.
    const std::size_t lines = count_line_ends(parts[i]) + (i + 1 == parts.size() ? 1 : 0);
    blocks[i].rows = std::min(lines, parts[i].size() / columns + 1);
  });
  std::size_t rows = 0;
  for (Block& block : blocks) {
    block.first_row = rows;
    rows += block.rows;
  }
  const std::size_t bookmarks = rows * bookmarks_per_row(columns);
  require_memory(text.view().size() + rows * columns * sizeof(double) + bookmarks * sizeof(char*),
                 text.source());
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
  body.columns_used = std::max(body.columns_used, block.columns_used);
  if (body.other_decimal.empty()) body.other_decimal = block.other_decimal;
}

void keep_first(std::optional<std::size_t>& first, std::optional<std::size_t> row) {
  if (row && (!first || *row < *first)) first = row;
}

void tally(const Block& block, const Body& body, std::vector<ColumnSummary>& summaries) {
  const double* number = body.numbers.data() + block.first_row * summaries.size();
  for (std::size_t row = block.first_row; row < block.first_row + block.rows; ++row) {
    for (ColumnSummary& summary : summaries) {
      // A worker meets its blocks in rising order, so its first find is its lowest row.
      const auto bits = std::bit_cast<std::uint64_t>(*number++);
      if (bits == missing_bits && summary.missing++ == 0) summary.first_missing_row = row;
      if (bits == word_bits && summary.words++ == 0) summary.first_word_row = row;
    }
  }
}

void summarise(std::vector<Block> blocks, std::size_t columns, Body& body, Workers& workers) {
  std::erase_if(blocks, [](const Block& block) { return block.only_numbers; });
  std::vector tallies(std::min(workers.threads(), blocks.size()),
                      std::vector<ColumnSummary>(columns));
  workers.for_each(blocks.size(), [&](std::size_t i, std::size_t worker) {
    tally(blocks[i], body, tallies[worker]);
  });
  body.summaries.resize(columns);
  for (std::size_t column = 0; column < columns; ++column) {
    ColumnSummary& total = body.summaries[column];
    for (const std::vector<ColumnSummary>& part : tallies) {
      total.missing += part[column].missing;
      total.words += part[column].words;
      keep_first(total.first_missing_row, part[column].first_missing_row);
      keep_first(total.first_word_row, part[column].first_word_row);
    }
    total.numbers = body.rows - total.missing - total.words;
  }
}

}  // namespace

Body read_body(const Text& text, const Layout& layout, Workers& workers) {
  Body body;
  const std::vector<std::string_view> parts = text.blocks(layout.body);
  std::vector<Block> blocks = make_room(text, parts, layout.columns(), body, workers);
  const BlockReader reader(text, layout, body);
  workers.for_each(parts.size(), [&](std::size_t i, std::size_t) {
    blocks[i] = reader.read(parts[i].data(), parts[i], blocks[i].first_row);
  });

  // Each block was read as if a row began at its start. Where a quoted line break made that
  // false, it is read again from the true start.
  const char* next_row = layout.body;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    Block& block = blocks[i];
    if (block.begin != next_row) block = reader.read(next_row, parts[i], block.first_row);
    if (block.fault.row != nullptr) refuse(text, layout, block.fault);
    append(block, layout.columns(), body);
    next_row = block.end;
  }
  summarise(std::move(blocks), layout.columns(), body, workers);
  return body;
}

}  // namespace vecprop::table
