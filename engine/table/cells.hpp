#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "engine/parallel/workers.hpp"
#include "engine/table/notation.hpp"
#include "vecprop/table.hpp"

namespace vecprop {

/// What each format makes of a file, or of a piece of it.
struct Table::Cells {
  virtual ~Cells() = default;

  [[nodiscard]] virtual std::string text(std::size_t row, std::size_t column) const = 0;
  using Visit = std::function<void(std::size_t row, std::size_t column, std::string_view text)>;
  /// Visits the cells of a row in turn. A format may pass over those that their column's notation
  /// gives, where it can tell so without making their text.
  virtual void visit_texts(std::size_t row, std::span<const table::Notation> /*notations*/,
                           const Visit& visit) const {
    for (std::size_t column = 0; column < numbers.columns; ++column) {
      visit(row, column, text(row, column));
    }
  }
  /// As in `line 12`.
  [[nodiscard]] virtual std::string row_name(std::size_t row, std::size_t column) const = 0;

  std::string source;
  std::vector<std::string> names;
  bool has_header = false;
  std::size_t outputs = 0;        ///< how many of the last columns the file itself calls targets
  std::size_t empty_columns = 0;  ///< past the last, with neither a name nor a value
  MatrixView numbers;
  bool mapped = false;        ///< the file is not held in memory, and neither should copies be
  bool only_numbers = false;  ///< known already, which saves a pass
  bool spelt = true;          ///< the numbers came from text, so their values do not tell all
  std::vector<std::string> markers;  ///< the user's, of missing values

  // TableReader fills these.
  std::vector<ColumnSummary> summaries;
  std::size_t first_row = 0;  ///< in the file
  std::size_t threads = 0;
  bool from_workbook = false;
};

namespace table {

inline constexpr std::size_t max_columns = 1'000'000;

// Among the numbers, a word is a NaN with these top bits, and any other NaN is a missing cell. The
// other 48 bits are the format's to use, but words of a column that share any but 0 share their
// text.
inline constexpr std::uint64_t word_tag = 0x7FFA;
inline constexpr double missing_value = std::numeric_limits<double>::quiet_NaN();

constexpr double word_value(std::uint64_t payload = 0) {
  return std::bit_cast<double>(word_tag << 48 | payload);
}
constexpr bool is_word(double value) {
  return std::bit_cast<std::uint64_t>(value) >> 48 == word_tag;
}
constexpr std::uint64_t payload_of(double word) {
  return std::bit_cast<std::uint64_t>(word) << 16 >> 16;
}
inline bool is_gap(double value) { return std::isnan(value) && !is_word(value); }

/// The words and numbers that the user calls missing values.
class Markers {
 public:
  explicit Markers(const std::vector<std::string>& given);

  [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }
  [[nodiscard]] bool has_numbers() const { return !numbers_.empty(); }
  [[nodiscard]] bool has(std::string_view content) const;
  [[nodiscard]] bool has(double number, Precision precision = Precision::f64) const;

 private:
  std::vector<std::string> texts_;
  std::vector<double> numbers_;
};

constexpr std::size_t run_length(std::size_t columns) { return 32'768 / columns + 1; }

/// Calls `task(begin, end, worker)` for runs of rows, side by side. Each worker meets its runs in
/// rising order.
template <class Task>
void for_each_run(std::size_t rows, std::size_t columns, Workers& workers, const Task& task) {
  const std::size_t length = run_length(columns);
  workers.for_each((rows + length - 1) / length, [&](std::size_t run, std::size_t worker) {
    task(run * length, std::min((run + 1) * length, rows), worker);
  });
}

[[nodiscard]] std::vector<ColumnSummary> summarise(const Table::Cells& cells, Workers& workers);

}  // namespace table
}  // namespace vecprop
