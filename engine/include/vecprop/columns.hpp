#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vecprop/execution.hpp"
#include "vecprop/matrix.hpp"
#include "vecprop/metrics.hpp"
#include "vecprop/model.hpp"
#include "vecprop/table.hpp"

namespace vecprop {

/// Which columns of a table play which part. Each text is a list such as "age,3,5-9": names,
/// numbers from 1, and ranges of either. A name comes before a number or range that looks the same.
struct ColumnOptions {
  std::vector<std::string> target = {};  ///< default: the last column with values
  /// Default: all other columns with values, but for identifiers and free text.
  std::vector<std::string> inputs = {};
  std::vector<std::string> ignore = {};
  std::string weights = {};                  ///< the column of row weights, if any
  std::optional<Task> task = {};             ///< default: as the target's values suggest
  std::vector<std::string> categories = {};  ///< inputs that are categories, whatever they hold
  std::optional<DateOrder> dates = {};       ///< default: as the dates show
  /// Columns of text in which NA and its like are classes or categories, and not missing values.
  std::vector<std::string> literal = {};
};

/// The rows of a table as a network takes them. Numbers are viewed where they lie, and a category
/// stays one cell a row. Cheap to copy; `rows()` is valid while a copy lives.
///
/// A cell that cannot be used is a DataError, and a wrong choice of columns a UsageError.
class Dataset {
 public:
  /// For a new model: finds the task, the class labels and what each input is.
  [[nodiscard]] static Dataset for_training(const Table& given, const ColumnOptions& options = {});
  /// Labelled rows to evaluate `model` on, or to train it further. Columns are matched by name or,
  /// where either side has no names, by position; `options` overrule both. The table must have been
  /// read with `reading_for(model)`.
  [[nodiscard]] static Dataset for_model(const Table& table, const Model& model,
                                         const ColumnOptions& options = {});
  /// As `for_model`, but the table needs no targets and `rows().targets` is empty.
  [[nodiscard]] static Dataset for_prediction(const Table& table, const Model& model,
                                              const ColumnOptions& options = {});
  /// The same columns and classes from another table, such as a validation or test file.
  [[nodiscard]] Dataset same_columns(const Table& table) const;
  /// The next piece from the TableReader that gave this one's table. Its notes cover both.
  [[nodiscard]] Dataset next_piece(const Table& table) const;

  /// Without the rows that lack a target.
  [[nodiscard]] const RowSource& rows() const;
  /// Where one of those is in the table. This takes a walk over the rows above it.
  [[nodiscard]] std::size_t table_row(std::size_t row) const;
  [[nodiscard]] const Schema& schema() const;
  /// Doubts about the choice of columns, for the user.
  [[nodiscard]] const std::vector<std::string>& warnings() const;
  /// For the user too: what was left out and what was filled, with the counts.
  [[nodiscard]] std::vector<std::string> notes() const;

  /// A model trained on these rows, with the columns' positions added to its settings. It then
  /// finds them again in a file without names.
  [[nodiscard]] Model with_positions(const Model& model) const;

  struct State;

 private:
  explicit Dataset(State state);
  std::shared_ptr<const State> state_;
};

/// `options`, with the markers of missing values that the model was trained with.
[[nodiscard]] ReadOptions reading_for(const Model& model, ReadOptions options = {});

/// A list of names short enough for a message, as in "a, b, c, ..., z".
[[nodiscard]] std::string some_of(const std::vector<std::string>& names);

struct Evaluation {
  Metrics metrics;
  std::string source;
  std::vector<std::string> notes;  ///< as a Dataset's
};

/// How well a model predicts the rows of a file, in memory that does not grow with them.
/// `each_piece` sees the rows as they pass.
[[nodiscard]] Evaluation evaluate(const Model& model, TableReader& reader,
                                  const ColumnOptions& columns = {}, Execution execution = {},
                                  const std::function<void(const RowSource&)>& each_piece = {});

struct PredictionOptions {
  bool probabilities = false;  ///< after the label, one column a class
  bool spread = false;         ///< then how far an ensemble's members differ in each output
  std::optional<std::size_t> layer = {};  ///< the values of this hidden layer, counted from 1
  std::vector<std::string> keep = {};     ///< columns of the file to copy, before all else
  /// Text that a spreadsheet would run as a formula gets an apostrophe in front, unless this is
  /// set.
  bool verbatim = false;
  /// Last, each output's derivative by each column that is no category; empty where that is
  /// missing.
  bool derivatives = false;
};

/// Hands `write` the CSV of the predictions for a file, piece by piece and in order, on the calling
/// thread: a header, then a line a row, with the shortest numbers that read back exactly. Memory
/// does not grow with the rows. Returns notes for the user.
std::vector<std::string> write_predictions(const Model& model, TableReader& reader,
                                           const ColumnOptions& columns,
                                           const PredictionOptions& options, Execution execution,
                                           const std::function<void(std::string_view)>& write);

}  // namespace vecprop
