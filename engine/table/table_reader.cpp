// Tells the formats apart, and deals out their pieces.

#include <utility>

#include "engine/table/cell.hpp"
#include "engine/table/formats.hpp"
#include "engine/table/mapped_files.hpp"
#include "vecprop/error.hpp"
#include "vecprop/table.hpp"

namespace vecprop {
namespace table {
namespace {

std::unique_ptr<Format> open_text(Input input, const std::string& encoding, Reading& reading,
                                  std::optional<std::size_t> values = {}) {
  TextReader reader(std::move(input), encoding, reading.piece_bytes, reading.workers);
  Text first = reader.next();
  const auto header = reading.options.separator ? std::nullopt : find_fann_header(first, values);
  if (!header) return open_delimited(std::move(reader), std::move(first), reading);
  if (header->sure) return open_fann(std::move(reader), std::move(first), *header, reading);

  // Only the length can tell, and a pipe cannot be read twice.
  TemporaryFile copy;
  values = 0;
  for (;; first = reader.next()) {
    copy.append(first.view());
    *values += count_values(first);
    if (reader.ended()) return open_text({copy.read_back(), first.source()}, "", reading, values);
    reader.resume_at(first, first.end());
  }
}

std::unique_ptr<Format> open_format(Input input, Reading& reading) {
  ReadOptions& options = reading.options;
  if (input.starts_with(npy_magic)) return open_npy(std::move(input), reading);
  if (input.starts_with(converted_magic)) return open_converted(std::move(input), reading);
  if (input.starts_with("\xD0\xCF\x11\xE0")) {
    throw DataError(input.source() +
                    " is an .xls workbook, or one with a password; save it as plain .xlsx or CSV");
  }
  if (input.starts_with("\x1F\x8B")) {
    throw DataError(input.source() + " is compressed; unpack it, or pipe zcat's output to -");
  }
  if (input.starts_with(zip_magic)) {
    input = read_sheet(std::move(input), reading);
    options.encoding.clear();
    options.separator = '\t';
    reading.workbook = true;
  }
  return open_text(std::move(input), options.encoding, reading);
}

}  // namespace

Reading::Reading(const ReadOptions& given, std::size_t piece)
    : options(given), markers(given.missing), piece_bytes(piece), workers(given.threads) {
  if (options.decimal && options.decimal != '.' && options.decimal != ',') {
    throw UsageError("--decimal takes '.' or ','");
  }
  if (options.separator && !can_separate(*options.separator)) {
    throw UsageError("--separator takes a tab, a space or a mark such as ',', ';' or '|'");
  }
}

}  // namespace table

struct TableReader::State {
  State(const ReadOptions& options, std::size_t piece_bytes) : reading(options, piece_bytes) {}

  table::Reading reading;
  std::unique_ptr<table::Format> format;
  std::size_t rows = 0;
};

TableReader::TableReader(const std::filesystem::path& path, const ReadOptions& options,
                         std::size_t piece_bytes)
    : state_(std::make_unique<State>(options, piece_bytes)) {
  state_->format = table::open_format(table::Input(path), state_->reading);
}

TableReader::TableReader(std::string bytes, std::string source, const ReadOptions& options,
                         std::size_t piece_bytes)
    : state_(std::make_unique<State>(options, piece_bytes)) {
  state_->format = table::open_format({std::move(bytes), std::move(source)}, state_->reading);
}

TableReader::TableReader(TableReader&&) noexcept = default;
TableReader::~TableReader() = default;

bool TableReader::from_workbook() const { return state_->reading.workbook; }

std::optional<Table> TableReader::next() {
  auto& [reading, format, rows] = *state_;
  while (const std::shared_ptr<Table::Cells> piece = format->next()) {
    if (piece->numbers.rows == 0) continue;
    piece->first_row = std::exchange(rows, rows + piece->numbers.rows);
    piece->from_workbook = reading.workbook;
    piece->threads = reading.options.threads;
    piece->summaries = table::summarise(*piece, reading.workers);
    return Table(piece);
  }
  return {};
}

Table Table::read(const std::filesystem::path& path, const ReadOptions& options) {
  return TableReader(path, options, table::whole_file).next().value();
}

Table Table::parse(std::string bytes, std::string source, const ReadOptions& options) {
  return TableReader(std::move(bytes), std::move(source), options, table::whole_file)
      .next()
      .value();
}

}  // namespace vecprop
