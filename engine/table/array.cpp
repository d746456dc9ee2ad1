#include "engine/table/array.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "engine/backend.hpp"
#include "vecprop/error.hpp"

namespace vecprop::table {
namespace {

/// Empty unless the cell has a spelling of its own.
std::string_view odd_spelling(const Array& array, std::size_t cell) {
  const auto after = std::ranges::upper_bound(array.spellings, cell, {}, &Spellings::cell);
  if (after == array.spellings.begin() || cell - after[-1].cell >= Spellings::most_cells) return {};
  std::string_view rest = array.word_at(after[-1].text);
  for (std::size_t at = after[-1].cell; at < cell && !rest.empty(); ++at) {
    rest.remove_prefix(rest.find('\0') + 1);
  }
  return rest.substr(0, rest.find('\0'));
}

struct ArrayCells final : Table::Cells {
  [[nodiscard]] std::string text(std::size_t row, std::size_t column) const override {
    if (!spelt && is_gap(numbers(row, column))) return "";
    return array->text(first_row + row, column);
  }
  [[nodiscard]] std::string row_name(std::size_t row, std::size_t /*column*/) const override {
    return fmt::format("row {}", first_row + row + 1);
  }

  std::shared_ptr<const Array> array;
  std::shared_ptr<void> copy;
};

class ArrayFormat final : public Format {
 public:
  ArrayFormat(Array array, Reading& reading)
      : array_(std::make_shared<const Array>(std::move(array))),
        reading_(reading),
        markers_(array_->markers) {
    for (const std::string& marker : reading.markers.texts()) {
      if (!std::ranges::contains(markers_, marker)) markers_.push_back(marker);
    }
  }

  std::shared_ptr<Table::Cells> next() override {
    const Array& array = *array_;
    if (done_ == array.rows) return nullptr;
    const std::size_t rows =
        std::min(array.rows - done_, reading_.piece_bytes / sizeof(double) / array.columns + 1);
    const auto cells = std::make_shared<ArrayCells>();
    with_precision(array.precision, [&]<class T>(T) {
      const bool aligned = reinterpret_cast<std::uintptr_t>(array.data) % sizeof(T) == 0;
      if (array.native && aligned && !array.by_columns && !any_marked(rows)) {
        const T* values = reinterpret_cast<const T*>(array.data) + done_ * array.columns;
        cells->numbers = {values, rows, array.columns};
      } else {
        cells->copy = make_room(rows * array.columns * sizeof(T), array.file.mapped);
        cells->numbers = {static_cast<T*>(cells->copy.get()), rows, array.columns};
        copy(rows, static_cast<T*>(cells->copy.get()));
      }
    });
    done_ += rows;

    cells->array = array_;
    cells->source = array.source;
    cells->has_header = !array.names.empty();
    cells->names = array.names;
    cells->names.resize(array.columns);
    cells->outputs = array.outputs;
    cells->empty_columns = array.empty_columns;
    cells->spelt = !array.notations.empty();
    cells->mapped = array.file.mapped;
    cells->markers = markers_;
    return cells;
  }

 private:
  [[nodiscard]] bool has_new_markers() const { return markers_.size() > array_->markers.size(); }

  [[nodiscard]] bool is_marked(double value) const {
    return is_word(value) ? reading_.markers.has(array_->word_at(payload_of(value)))
                          : reading_.markers.has(value, array_->precision);
  }

  /// Calls `visit(place in the piece, value)` for each cell of the next rows, side by side.
  template <class Visit>
  void for_each_cell(std::size_t rows, const Visit& visit) const {
    const Array& array = *array_;
    for_each_run(rows, array.columns, reading_.workers,
                 [&](std::size_t begin, std::size_t end, std::size_t) {
                   for (std::size_t row = begin; row < end; ++row) {
                     for (std::size_t column = 0; column < array.columns; ++column) {
                       visit(row * array.columns + column, array.value(done_ + row, column));
                     }
                   }
                 });
  }

  [[nodiscard]] bool any_marked(std::size_t rows) const {
    std::atomic<bool> found = false;
    for_each_cell(has_new_markers() ? rows : 0, [&](std::size_t, double value) {
      if (!found && is_marked(value)) found = true;
    });
    return found;
  }

  template <class T>
  void copy(std::size_t rows, T* values) const {
    for_each_cell(rows, [&, marking = has_new_markers()](std::size_t at, double value) {
      values[at] = static_cast<T>(marking && is_marked(value) ? missing_value : value);
    });
  }

  std::shared_ptr<const Array> array_;
  Reading& reading_;
  std::vector<std::string> markers_;  ///< the file's, then those that are new
  std::size_t done_ = 0;
};

}  // namespace

std::string_view Array::word_at(std::size_t offset) const {
  std::uint32_t length = 0;
  if (offset + sizeof length <= words.size()) {
    std::memcpy(&length, words.data() + offset, sizeof length);
    const std::string_view word = words.substr(offset + sizeof length, length);
    if (word.size() == length) return word;
  }
  throw DataError(source + " is damaged: a cell points to a text that it does not hold");
}

std::string Array::text(std::size_t row, std::size_t column) const {
  const double number = value(row, column);
  if (is_word(number)) return std::string(word_at(payload_of(number)));
  const std::string_view odd = odd_spelling(*this, row * columns + column);
  if (!odd.empty()) return std::string(odd);
  if (precision == Precision::f32 && !std::isnan(number)) {
    return fmt::format("{}", static_cast<float>(number));
  }
  return (notations.empty() ? Notation{} : notations[column]).spell(number);
}

std::unique_ptr<Format> open_array(Array array, Reading& reading) {
  if (array.rows == 0 || array.columns == 0) {
    throw DataError(array.source + " is empty: it has no rows");
  }
  return std::make_unique<ArrayFormat>(std::move(array), reading);
}

}  // namespace vecprop::table
