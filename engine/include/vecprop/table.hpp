#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vecprop/matrix.hpp"

namespace vecprop {

/// What the cells of one column hold.
struct ColumnSummary {
  std::size_t numbers = 0;  ///< finite numbers
  std::size_t missing = 0;  ///< empty cells and markers such as NA
  std::size_t words = 0;    ///< all else
  std::optional<std::size_t> first_missing_row;
  std::optional<std::size_t> first_word_row;
};

struct ReadOptions {
  std::string encoding = {};  ///< as iconv names it; empty is UTF-8
  std::size_t threads = 0;
  /// These three come from the text unless they are given.
  std::optional<bool> header = {};
  std::optional<char> separator = {};  ///< a space stands for runs of spaces and tabs
  std::optional<char> decimal = {};    ///< a point or a comma
};

/// The cells of a file, before any column is given a role. Immutable and cheap to copy.
class Table {
 public:
  /// Reads delimited text; the path "-" is standard input. A table has at least one row.
  /// Throws DataError, or UsageError for a bad option.
  [[nodiscard]] static Table read(const std::filesystem::path& path,
                                  const ReadOptions& options = {});
  /// The same from memory. `source` names the text in messages.
  [[nodiscard]] static Table parse(std::string text, std::string source,
                                   const ReadOptions& options = {});

  [[nodiscard]] const std::string& source() const;
  [[nodiscard]] std::size_t rows() const;
  [[nodiscard]] std::size_t columns() const;
  [[nodiscard]] bool has_header() const;
  /// Without quotes or padding; empty for a column that has no name.
  [[nodiscard]] const std::vector<std::string>& names() const;
  [[nodiscard]] const ColumnSummary& summary(std::size_t column) const;

  /// Every cell as f64, and NaN where it is no finite number.
  [[nodiscard]] MatrixView numbers() const;
  /// A cell as it was written, without quotes or padding.
  [[nodiscard]] std::string text(std::size_t row, std::size_t column) const;
  /// For messages, as in `data.csv, line 12, column 3 (age)`. It counts the lines of
  /// the text, so it is not for every row.
  [[nodiscard]] std::string place(std::size_t row, std::size_t column) const;

  struct Cells;

 private:
  explicit Table(std::shared_ptr<const Cells> cells);
  std::shared_ptr<const Cells> cells_;
};

}  // namespace vecprop
