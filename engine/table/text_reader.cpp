#include "engine/table/text_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <utility>

#include "vecprop/error.hpp"

namespace vecprop::table {
namespace {

constexpr std::size_t max_row_bytes = std::size_t{64} << 20;
constexpr std::size_t raw_bytes = std::size_t{64} << 10;
/// The first piece has so many lines, which is more than the layout of a table is judged by.
constexpr std::size_t first_lines = 128;

bool starts_binary(std::string_view bytes) { return bytes.substr(0, 1024).contains('\0'); }

[[noreturn]] void refuse(const Text& text, const char* at) {
  if (starts_binary({at, text.end()})) {
    throw DataError(
        text.place(at) +
        ": a NUL byte, so this is damaged text or a binary file of no kind that vecprop "
        "reads. Save it as CSV; if it is UTF-16 text, give --encoding utf-16");
  }
  throw DataError(text.place(at) +
                  ": the text is not UTF-8. Give its encoding, as in --encoding windows-1252 or "
                  "--encoding gbk");
}

}  // namespace

TextReader::TextReader(Input input, std::string encoding, std::size_t piece_bytes, Workers& workers)
    : input_(std::move(input)),
      encoding_(std::move(encoding)),
      converter_(encoding_.empty() ? nullptr : open("UTF-8", encoding_)),
      piece_bytes_(piece_bytes),
      workers_(workers) {}

TextReader::Converter TextReader::open(const char* to, const std::string& from) {
  iconv_t converter = iconv_open(to, from.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw UsageError(fmt::format("unknown encoding '{}'; `iconv -l` lists the names", from));
  }
  return Converter(converter);
}

Text TextReader::next() {
  const bool whole = piece_bytes_ == whole_file;
  std::size_t size = tail_.size();
  std::size_t room =
      size + std::min(piece_bytes_, input_.left().value_or(whole ? raw_bytes : piece_bytes_)) + 16;
  const auto new_buffer = [&] {
    require_memory(2 * room, input_.source());  // the numbers take about as much again
    return Buffer<char>(room + Text::padding);
  };
  Buffer<char> bytes = new_buffer();
  tail_.copy(bytes.data(), size);
  std::size_t cut = 0;
  while (true) {
    size += read(bytes.data() + size, room - size);
    const std::string_view text(bytes.data(), size);
    cut = ended_ || starts_binary(text) ? size : whole ? 0 : piece_end(text);
    if (ended_ || cut > tail_.size()) break;
    if (!whole && size > max_row_bytes) break;
    room *= 2;
    Buffer<char> larger = new_buffer();
    text.copy(larger.data(), size);
    bytes = std::move(larger);
  }
  if (!ended_ && (cut <= tail_.size() || tail_.size() > max_row_bytes)) {
    throw DataError(fmt::format("{}, line {}: the row is longer than {} MiB, which is the limit",
                                input_.source(), line_, max_row_bytes >> 20));
  }
  tail_.assign(bytes.data() + cut, size - cut);
  Text text(input_.source(), std::move(bytes), cut, line_, ended_, workers_);
  if (undecodable_) {
    throw DataError(
        fmt::format("{}: the text is not {}; check --encoding", text.place(text.end()), encoding_));
  }
  require_utf8(text);
  return text;
}

void TextReader::resume_at(const Text& text, const char* rest) {
  if (ended_) return;
  rest = std::min(rest, text.end());
  tail_.insert(0, std::string_view(rest, text.end()));
  line_ = text.line(rest);
}

/// Past the last line end; 0 if there are too few lines.
std::size_t TextReader::piece_end(std::string_view text) const {
  if (text.ends_with('\r')) text.remove_suffix(1);  // its line feed may be still to come
  const std::size_t end = text.find_last_of("\r\n") + 1;
  const bool few = line_ == 1 && end > 0 && text.size() <= max_row_bytes &&
                   count_line_ends(text.substr(0, end - 1)) < first_lines;
  return few ? 0 : end;
}

std::size_t TextReader::read(char* to, std::size_t room) {
  if (converter_) return read_converted(to, room);
  const std::size_t count = input_.read(to, room, workers_);
  ended_ = count < room;
  return count;
}

std::size_t TextReader::read_converted(char* to, std::size_t room) {
  std::size_t room_left = room;
  while (true) {
    char* in = raw_.data();
    std::size_t in_left = raw_.size();
    const bool failed = iconv(converter_.get(), &in, &in_left, &to, &room_left) == ~std::size_t{0};
    const int error = failed ? errno : 0;
    raw_.erase(0, raw_.size() - in_left);
    if (error == E2BIG) return room - room_left;
    if (error == EILSEQ) break;
    // All is converted, but for the start of a character at most.
    raw_.resize(in_left + raw_bytes);
    raw_.resize(in_left + input_.read(raw_.data() + in_left, raw_bytes, workers_));
    if (raw_.size() == in_left) break;
  }
  // Some encodings hold back a last letter, which needs room too.
  ended_ = iconv(converter_.get(), nullptr, nullptr, &to, &room_left) != ~std::size_t{0};
  undecodable_ = ended_ && !raw_.empty();
  return room - room_left;
}

/// The length of the start of `block` that is UTF-8 without a NUL.
std::size_t TextReader::valid_length(std::string_view block) {
  std::size_t room = 2 * block.size() + 2;
  const Buffer<char> wide(room);
  char* in = const_cast<char*>(block.data());
  char* out = wide.data();
  std::size_t invalid = block.size();
  iconv(open("UTF-16", "UTF-8").get(), &in, &invalid, &out, &room);
  return std::min(block.size() - invalid, block.find('\0'));
}

void TextReader::require_utf8(const Text& text) const {
  std::vector<std::string_view> blocks;
  for (const Text::Block& block : text.blocks(text.begin())) {
    if (!block.ascii) blocks.push_back(block.text);
  }
  std::vector<std::size_t> valid(blocks.size());
  workers_.for_each(blocks.size(),
                    [&](std::size_t i, std::size_t) { valid[i] = valid_length(blocks[i]); });
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (valid[i] < blocks[i].size()) refuse(text, blocks[i].data() + valid[i]);
  }
}

}  // namespace vecprop::table
