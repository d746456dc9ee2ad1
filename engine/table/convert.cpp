// Writes the file that converted.hpp describes.

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "engine/table/array.hpp"
#include "engine/table/converted.hpp"
#include "engine/table/mapped_files.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace table {
namespace {

template <class T>
std::string_view bytes_of(const T* values, std::size_t count = 1) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

/// Bytes that wait for the end of the rows, in bounded memory however many there are.
class Spool {
 public:
  [[nodiscard]] std::size_t size() const { return spilled_ + fresh_.size(); }

  void append(std::string_view bytes) {
    fresh_.append(bytes);
    if (fresh_.size() < held_bytes) return;
    if (!spill_) spill_.emplace();
    spill_->append(fresh_);
    spilled_ += fresh_.size();
    fresh_.clear();
  }

  void write_to(const std::function<void(std::string_view)>& write) {
    if (spill_) write({static_cast<const char*>(spill_->map(spilled_).get()), spilled_});
    write(fresh_);
  }

 private:
  static constexpr std::size_t held_bytes = std::size_t{2} << 20;

  std::string fresh_;
  std::optional<TemporaryFile> spill_;
  std::size_t spilled_ = 0;
};

/// Puts a text after its length, and returns the offset of that.
std::size_t add_text(std::string_view text, std::string& texts) {
  const std::size_t offset = texts.size();
  const auto length = static_cast<std::uint32_t>(text.size());
  texts.append(bytes_of(&length)).append(text);
  return offset;
}

using WordOffsets = std::unordered_map<std::string, std::size_t>;

// The first short words keep one offset throughout the file, by which a reader knows them again.
constexpr std::size_t most_known_words = 1 << 15;
constexpr std::size_t most_known_bytes = 100;
/// After so many, a column is taken for identifiers, which it is no use to look up.
constexpr std::size_t most_new_in_a_row = 256;

/// What the values in a run of rows do not tell. Offsets count from the start of its own `texts`.
struct RunTexts {
  std::string texts;
  std::vector<Spellings> spellings;
  /// Where each word stands in the piece, and the offset of its text.
  std::vector<std::pair<std::size_t, std::size_t>> words;
  WordOffsets offsets;  ///< of those words
  /// As `words`, for those whose text the file has already. These offsets are the file's.
  std::vector<std::pair<std::size_t, std::size_t>> known_words;
};

RunTexts texts_of(const Table::Cells& piece, std::size_t begin, std::size_t end,
                  std::span<const Notation> notations, const WordOffsets& known) {
  RunTexts run;
  std::string key;
  std::vector<std::size_t> new_in_a_row(notations.size());
  std::string odd;       // the text of the last Spellings so far
  std::size_t next = 0;  // the first cell that it does not cover
  const auto close_spellings = [&] {
    if (!odd.empty()) run.spellings.back().text = add_text(odd, run.texts);
    odd.clear();
  };
  const Table::Cells::Visit add = [&](std::size_t row, std::size_t column, std::string_view text) {
    const double value = piece.numbers(row, column);
    if (is_word(value)) {
      const std::size_t place = row * notations.size() + column;
      if (new_in_a_row[column] == most_new_in_a_row) {
        run.words.emplace_back(place, add_text(text, run.texts));
        return;
      }
      const std::size_t streak = std::exchange(new_in_a_row[column], 0);
      if (const auto word = known.find(key = text); word != known.end()) {
        run.known_words.emplace_back(place, word->second);
        return;
      }
      const auto [word, is_new] = run.offsets.try_emplace(key);
      if (is_new) {
        word->second = add_text(text, run.texts);
        new_in_a_row[column] = streak + 1;
      }
      run.words.emplace_back(place, word->second);
      return;
    }
    if (notations[column].gives(value, text)) return;
    const std::size_t cell = (piece.first_row + row) * notations.size() + column;
    if (odd.empty() || cell - run.spellings.back().cell >= Spellings::most_cells) {
      close_spellings();
      run.spellings.push_back({cell, 0});
      next = cell;
    }
    odd.append(cell - next, '\0').append(text).push_back('\0');
    next = cell + 1;
  };
  for (std::size_t row = begin; row < end; ++row) piece.visit_texts(row, notations, add);
  close_spellings();
  if (known.size() >= most_known_words) run.offsets = {};  // freed here, side by side
  return run;
}

/// Turns pieces into rows, and keeps what follows the last of them.
class Converter {
 public:
  explicit Converter(const Table& first) : workers_(first.cells().threads) {
    const Table::Cells& cells = first.cells();
    for (std::size_t column = 0; cells.spelt && column < first.columns(); ++column) {
      notations_.push_back(Notation::of(first, column));
    }
    std::string start;
    add_text(bytes_of(notations_.data(), notations_.size()), start);
    if (cells.has_header) {
      for (const std::string& name : cells.names) add_text(name, start);
    }
    for (const std::string& marker : cells.markers) add_text(marker, start);
    texts.append(start);
  }

  /// Each word in them points to its text. They last until the next call.
  std::string_view rows_of(const Table::Cells& piece) {
    const MatrixView cells = piece.numbers;
    const std::size_t count = cells.rows * cells.columns;
    if (cells.precision == Precision::f32) {
      return bytes_of(static_cast<const float*>(cells.data), count);
    }
    const auto* values = static_cast<const double*>(cells.data);
    const std::size_t length = run_length(cells.columns);
    std::vector<RunTexts> runs(cells.rows / length + 1);
    for_each_run(notations_.empty() ? 0 : cells.rows, cells.columns, workers_,
                 [&](std::size_t begin, std::size_t end, std::size_t) {
                   runs[begin / length] = texts_of(piece, begin, end, notations_, known_);
                 });
    copy_.clear();
    for (RunTexts& run : runs) {
      if (copy_.empty() && run.words.size() + run.known_words.size() > 0) {
        copy_.assign(values, values + count);
      }
      for (const auto& [cell, text] : run.known_words) copy_[cell] = word_value(text);
      for (const auto& [word, text] : run.offsets) {
        if (known_.size() < most_known_words && word.size() <= most_known_bytes)
          known_.emplace(word, texts.size() + text);
      }
      for (const auto& [cell, text] : run.words) copy_[cell] = word_value(texts.size() + text);
      for (Spellings& entry : run.spellings) entry.text += texts.size();
      spellings.append(bytes_of(run.spellings.data(), run.spellings.size()));
      texts.append(run.texts);
    }
    return bytes_of(copy_.empty() ? values : copy_.data(), count);
  }

  Spool spellings;
  Spool texts;

 private:
  Workers workers_;
  std::vector<Notation> notations_;  ///< none if the numbers did not come from text
  WordOffsets known_;
  std::vector<double> copy_;
};

}  // namespace
}  // namespace table

Converted convert_table(TableReader& reader, const std::function<void(std::string_view)>& write) {
  std::optional<Table> piece = reader.next();
  const Table::Cells& first = piece.value().cells();
  table::Trailer trailer{.columns = piece->columns(),
                         .value_bytes = first.numbers.precision == Precision::f32 ? 4U : 8U,
                         .outputs = first.outputs,
                         .empty_columns = first.empty_columns,
                         .names = first.has_header ? first.names.size() : 0,
                         .markers = first.markers.size()};
  table::converted_magic.copy(trailer.magic.data(), trailer.magic.size());
  table::Converter converter(*piece);

  std::string lead(table::converted_magic);
  lead.resize(table::lead_bytes);
  write(lead);
  for (; piece; piece = reader.next()) {
    if (piece->columns() != trailer.columns) {
      throw DataError(fmt::format(
          "{}: column {} has no name, and no value in the first {} rows; give it a name",
          piece->source(), piece->columns(), trailer.rows));
    }
    write(converter.rows_of(piece->cells()));
    trailer.rows += piece->rows();
  }
  trailer.spelling_bytes = converter.spellings.size();
  trailer.text_bytes = converter.texts.size();
  converter.spellings.write_to(write);
  converter.texts.write_to(write);
  write(table::bytes_of(&trailer));
  return {trailer.rows, trailer.columns};
}

}  // namespace vecprop
