#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <span>
#include <thread>

#include "engine/columns/selection.hpp"
#include "engine/columns/spelling.hpp"
#include "engine/evaluate/overflow.hpp"
#include "engine/io/csv_cell.hpp"
#include "engine/io/shortest.hpp"
#include "engine/table/cells.hpp"
#include "vecprop/columns.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

/// Makes cells of users' text.
class CellWriter {
 public:
  explicit CellWriter(bool verbatim) : verbatim_(verbatim) {}

  [[nodiscard]] std::string cell(std::string text) {
    if (!verbatim_ && is_formula(text)) {
      text.insert(0, 1, '\'');
      guarded_ = true;
    }
    return csv_cell(std::move(text));
  }

  [[nodiscard]] bool guarded() const { return guarded_; }

 private:
  bool verbatim_;
  std::atomic<bool> guarded_ = false;
};

/// The inputs that are the value of a column. A category has no derivative.
std::vector<std::size_t> continuous_inputs(const Schema& schema) {
  std::vector<std::size_t> inputs;
  std::size_t at = 0;
  for (const InputColumn& column : schema.input_columns()) {
    if (column.kind != ColumnKind::category) inputs.push_back(at);
    at += column.width();
  }
  if (inputs.empty()) {
    throw UsageError("--derivatives needs a numeric input, and this model has only categories");
  }
  return inputs;
}

/// All that the lines have in common.
struct Form {
  const Model& model;
  const PredictionOptions& options;
  Backend backend;
  CellWriter& cells;
  std::vector<std::size_t> derived;  ///< the inputs that get columns of derivatives
  Columns kept = {};
};

std::string header_of(const Form& form, const Table& table) {
  const Schema& schema = form.model.schema();
  std::vector<std::string> own = schema.targets;
  if (schema.task() == Task::classify && own.size() > 1) own = {"class"};
  std::vector<std::string> outputs = schema.classes.empty() ? schema.targets : schema.classes;
  if (schema.task() == Task::classify) {
    for (std::string& label : outputs) label.insert(0, "p_");
  }
  if (form.options.probabilities) own.insert(own.end(), outputs.begin(), outputs.end());
  if (form.options.spread) {
    for (const std::string& name : schema.classes.empty() ? schema.targets : schema.classes)
      own.push_back("sd_" + name);
  }
  for (const std::string& output : outputs) {
    for (const std::size_t input : form.derived) {
      own.push_back(fmt::format("d{}/d{}", output, schema.inputs[input]));
    }
  }
  std::vector<std::string> names = names_at(column_names(table), form.kept);
  const TextIndex kept(names);
  for (const std::string& name : own) {
    names.push_back(kept.find(name).count > 0 ? "predicted_" + name : name);
  }
  for (std::string& name : names) name = form.cells.cell(name);
  return fmt::format("{}\n", fmt::join(names, ","));
}

/// Predicts a block of rows and turns it into text while it is still in the cache.
class BlockWriter {
 public:
  explicit BlockWriter(const Form& form)
      : form_(form),
        predictor_(form.model, {.backend = form.backend, .threads = 1}),
        outputs_(form.model.outputs()),
        with_numbers_(form.options.probabilities || form.model.schema().task() == Task::regress),
        with_spread_(form.options.spread) {
    for (const std::string& label : form.model.schema().classes) {
      labels_.push_back(label.empty() ? "\"\"" : form.cells.cell(label));  // never a blank line
    }
  }

  /// `inputs` are the rows of the table from `first_row` on.
  void format(const Table& table, MatrixView inputs, std::size_t first_row,
              fmt::memory_buffer& text) {
    const std::size_t plain = with_spread_ ? 2 * outputs_ : outputs_;
    const std::size_t width = plain + (form_.derived.empty() ? 0 : outputs_ * inputs.columns);
    values_.resize(inputs.rows * width);
    const MutableMatrixView outputs(values_.data(), inputs.rows, outputs_, width);
    if (with_spread_)
      predictor_.spread(inputs, {&values_[outputs_], inputs.rows, outputs_, width}, outputs);
    if (width > plain) {
      predictor_.derivatives(inputs, {&values_[plain], inputs.rows, width - plain, width}, outputs);
    } else if (!with_spread_) {
      predictor_.predict(inputs, outputs);
    }
    const auto overflow = std::ranges::find_if(values_, [](double x) { return !std::isfinite(x); });
    if (overflow != values_.end()) {
      const std::size_t row = static_cast<std::size_t>(overflow - values_.begin()) / width;
      throw OverflowError(table.cells().first_row + first_row + row, table.source());
    }
    text.clear();
    ShortestWriter numbers(values_);
    for (std::size_t row = 0; row < inputs.rows; ++row) {
      for (const std::size_t column : form_.kept) {
        text.append(form_.cells.cell(table.text(first_row + row, column)));
        text.push_back(',');
      }
      const std::size_t start = row * width;
      if (!labels_.empty()) {
        const double* line = &values_[start];
        text.append(labels_[std::max_element(line, line + outputs_) - line]);
        text.push_back(',');
      }
      for (std::size_t i = with_numbers_ ? 0 : outputs_; i < plain; ++i)
        append(numbers, start + i, text);
      for (std::size_t at = start + plain; at < start + width; at += inputs.columns) {
        for (const std::size_t input : form_.derived) {
          std::isnan(inputs(row, input)) ? text.push_back(',') : append(numbers, at + input, text);
        }
      }
      text[text.size() - 1] = '\n';
    }
  }

 private:
  static void append(ShortestWriter& numbers, std::size_t index, fmt::memory_buffer& text) {
    const std::size_t size = text.size();
    text.resize(size + number_room);
    char* end = numbers.write(index, text.data() + size);
    *end++ = ',';
    text.resize(static_cast<std::size_t>(end - text.data()));
  }

  const Form& form_;
  Predictor predictor_;
  std::size_t outputs_;
  bool with_numbers_;
  bool with_spread_;
  std::vector<std::string> labels_;
  std::vector<double> values_;
};

/// Enough rows for a tile, unless derivatives make a line very long.
std::size_t block_rows_of(const Form& form) {
  const std::size_t width =
      form.model.outputs() * (1 + (form.derived.empty() ? 0 : form.model.inputs()));
  const std::size_t least = std::clamp<std::size_t>((1 << 18) / width, 1, 64);
  return std::clamp<std::size_t>((1 << 12) / width, least, 1024);
}

/// Shares the blocks of each piece between threads.
class PieceWriter {
 public:
  PieceWriter(const Form& form, std::size_t threads)
      : form_(form),
        workers_(threads),
        block_rows_(block_rows_of(form)),
        writers_(workers_.threads()),
        texts_(64 * workers_.threads()) {}

  void format(const Table& table, MatrixView inputs,
              const std::function<void(std::string_view)>& write) {
    const auto flush = [&] {
      write(gathered_);
      gathered_.clear();
    };
    const std::size_t blocks = (inputs.rows + block_rows_ - 1) / block_rows_;
    for (std::size_t done = 0; done < blocks; done += texts_.size()) {
      const std::size_t count = std::min(texts_.size(), blocks - done);
      std::vector<std::atomic<bool>> ready(count);
      std::size_t written = 0;
      const auto write_ready = [&, caller = std::this_thread::get_id()] {
        if (std::this_thread::get_id() != caller) return;
        for (; written < count && ready[written]; ++written) {
          gathered_.append(texts_[written].data(), texts_[written].size());
          if (gathered_.size() >= write_bytes) flush();
        }
      };
      workers_.for_each(count, [&](std::size_t block, std::size_t worker) {
        if (!writers_[worker]) writers_[worker].emplace(form_);
        const std::size_t first = (done + block) * block_rows_;
        writers_[worker]->format(table,
                                 inputs.slice(first, std::min(block_rows_, inputs.rows - first)),
                                 first, texts_[block]);
        ready[block] = true;
        write_ready();  // while the other threads go on
      });
      write_ready();
    }
    if (!gathered_.empty()) flush();
  }

 private:
  /// Linux takes three times as long to fill its cache from writes of a block's size.
  static constexpr std::size_t write_bytes = std::size_t{256} << 10;

  const Form& form_;
  Workers workers_;
  std::size_t block_rows_;
  std::vector<std::optional<BlockWriter>> writers_;
  /// Those of one round of blocks: the text never takes more memory.
  std::vector<fmt::memory_buffer> texts_;
  std::string gathered_;
};

Model shown_model(const Model& model, const PredictionOptions& options) {
  Model shown = options.layer ? model.up_to_layer(*options.layer) : model;
  if (options.probabilities && shown.schema().task() != Task::classify) {
    throw UsageError(options.layer ? "a hidden --layer has no --probabilities"
                                   : "--probabilities needs a classifier; this model regresses");
  }
  if (options.spread && shown.members() == 1) {
    throw UsageError(
        options.layer
            ? "a hidden --layer has no --spread"
            : "--spread needs an ensemble, and this model has one network; train with --ensemble");
  }
  return shown;
}

}  // namespace

std::vector<std::string> write_predictions(const Model& model, TableReader& reader,
                                           const ColumnOptions& columns,
                                           const PredictionOptions& options, Execution execution,
                                           const std::function<void(std::string_view)>& write) {
  const Model shown = shown_model(model, options);
  CellWriter cells(options.verbatim);
  Form form{shown, options, execution.backend, cells,
            options.derivatives ? continuous_inputs(shown.schema()) : std::vector<std::size_t>{}};
  PieceWriter writer(form, execution.threads);
  std::optional<Dataset> data;
  while (const std::optional<Table> piece = reader.next()) {
    if (data) {
      data = data->next_piece(*piece);
    } else {
      data = Dataset::for_prediction(*piece, model, columns);
      form.kept = select_columns(column_names(*piece), options.keep, "keep");
      write(header_of(form, *piece));
    }
    writer.format(*piece, data->rows().inputs, write);
  }
  std::vector<std::string> notes = data.value().notes();
  if (cells.guarded()) {
    notes.emplace_back(
        "texts that start with =, +, - or @ have an apostrophe in front, so that no spreadsheet "
        "runs them as formulas; --verbatim leaves it out");
  }
  return notes;
}

}  // namespace vecprop
