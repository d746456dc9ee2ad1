#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vecprop/matrix.hpp"

// This header and columns.hpp need the library vecprop::tables.

namespace vecprop {

/// What the cells of one column hold.
struct ColumnSummary {
  std::size_t numbers = 0;  ///< finite numbers
  std::size_t missing = 0;  ///< empty cells and markers such as NA
  std::size_t words = 0;    ///< all else
  std::optional<std::size_t> first_missing_row;
  std::optional<std::size_t> first_word_row;
};

/// An option that a format has no use for is ignored, so one set serves all the files of a run.
struct ReadOptions {
  std::string encoding = {};  ///< as iconv names it; empty is UTF-8
  std::size_t threads = 0;
  /// These three come from the text unless they are given.
  std::optional<bool> header = {};
  std::optional<char> separator = {};  ///< a space stands for runs of spaces and tabs
  std::optional<char> decimal = {};    ///< a point or a comma
  /// The name or number of a workbook's sheet; by default the only one that holds data.
  std::string sheet = {};
  /// More words or numbers that mark a missing value.
  std::vector<std::string> missing = {};
  /// A first line that holds all of these is the header, even if they look like numbers.
  std::vector<std::string> names = {};
};

/// One column of a data frame, in the caller's memory.
struct FrameColumn {
  enum class Kind {
    numbers,
    truths,  ///< 0 and 1, which also match categories called False and True
    texts,   ///< each value is the position of its cell's text in `texts`
  };
  std::string name;
  MatrixView values;  ///< one column; NaN is a missing cell
  Kind kind = Kind::numbers;
  std::vector<std::string> texts = {};
};

/// The cells of a file, before any column is given a role. Immutable and cheap to copy.
class Table {
 public:
  /// Reads delimited text, an Excel workbook, a NumPy array, FANN's training data or a converted
  /// table, whichever the file holds. The path "-" is standard input. A table has at least one row.
  /// Throws DataError, or UsageError for a bad option.
  [[nodiscard]] static Table read(const std::filesystem::path& path,
                                  const ReadOptions& options = {});
  /// The same from memory. `source` names the bytes in messages.
  [[nodiscard]] static Table parse(std::string bytes, std::string source,
                                   const ReadOptions& options = {});
  /// A copy of columns of one length. A text counts as it would in a file: it may spell a number,
  /// or mark a missing value. The table has a header if any column has a name.
  [[nodiscard]] static Table of(const std::vector<FrameColumn>& columns, std::string source,
                                const ReadOptions& options = {});

  [[nodiscard]] const std::string& source() const;
  [[nodiscard]] std::size_t rows() const;
  [[nodiscard]] std::size_t columns() const;
  [[nodiscard]] bool has_header() const;
  [[nodiscard]] bool from_workbook() const;
  /// Without quotes or padding; empty for a column that has no name.
  [[nodiscard]] const std::vector<std::string>& names() const;
  [[nodiscard]] const ColumnSummary& summary(std::size_t column) const;

  /// Every cell, in f64 unless the file has f32. A cell that is no number is NaN or infinite.
  [[nodiscard]] MatrixView numbers() const;
  [[nodiscard]] bool is_missing(std::size_t row, std::size_t column) const;
  /// A cell as it was written, without quotes or padding.
  [[nodiscard]] std::string text(std::size_t row, std::size_t column) const;
  /// For messages, as in `data.csv, line 12, column 3 (age)`. It counts the lines of
  /// the text, so it is not for every row.
  [[nodiscard]] std::string place(std::size_t row, std::size_t column) const;

  /// The same table, but in these columns NA and its like are words. Empty cells and those of
  /// `ReadOptions::missing` stay missing.
  [[nodiscard]] Table with_literal(const std::vector<std::size_t>& columns) const;

  /// Internal.
  struct Cells;
  [[nodiscard]] const Cells& cells() const { return *cells_; }

 private:
  friend class TableReader;
  explicit Table(std::shared_ptr<const Cells> cells);
  std::shared_ptr<const Cells> cells_;
};

/// Reads a file of any size as a run of small tables. The first one settles the columns, the
/// header and the decimal mark. Where the pieces are cut depends on the file alone.
class TableReader {
 public:
  static constexpr std::size_t usual_piece = std::size_t{4} << 20;

  /// As Table::read and Table::parse. A piece takes about `piece_bytes` of the file.
  explicit TableReader(const std::filesystem::path& path, const ReadOptions& options = {},
                       std::size_t piece_bytes = usual_piece);
  TableReader(std::string bytes, std::string source, const ReadOptions& options,
              std::size_t piece_bytes = usual_piece);
  TableReader(TableReader&& other) noexcept;
  ~TableReader();

  [[nodiscard]] bool from_workbook() const;
  /// Empty after the last piece. The first call gives a piece or throws.
  [[nodiscard]] std::optional<Table> next();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct Converted {
  std::size_t rows = 0;
  std::size_t columns = 0;
};

/// Hands `write` the bytes of a file that holds the same table, down to the spelling of each cell,
/// and that Table::read maps in place of parsing and loading it.
Converted convert_table(TableReader& reader, const std::function<void(std::string_view)>& write);

}  // namespace vecprop
