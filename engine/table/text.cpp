#include "engine/table/text.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <system_error>
#include <utility>

#include "vecprop/error.hpp"

namespace vecprop::table {
namespace {

constexpr std::size_t padding = 16;
constexpr std::size_t block_bytes = std::size_t{256} << 10;
// A whole number of huge pages, so that two threads never wait for the same one.
constexpr std::size_t read_bytes = std::size_t{4} << 20;

[[noreturn]] void fail_to_read(const std::string& source) {
  throw DataError(
      fmt::format("cannot read {}: {}", source, std::generic_category().message(errno)));
}

std::string read_stream(std::FILE* stream, const std::string& source) {
  std::string bytes;
  std::array<char, 1 << 16> piece;
  while (const std::size_t count = std::fread(piece.data(), 1, piece.size(), stream)) {
    bytes.append(piece.data(), count);
    require_memory(3 * bytes.size(), source);  // a string that grows holds its bytes twice
  }
  if (std::ferror(stream) != 0) fail_to_read(source);
  return bytes;
}

void read_range(int file, char* bytes, std::size_t from, std::size_t to,
                const std::string& source) {
  while (from < to) {
    const ssize_t count = pread(file, bytes + from, to - from, static_cast<off_t>(from));
    if (count < 0) fail_to_read(source);
    if (count == 0) throw DataError(source + " became shorter while it was read");
    from += static_cast<std::size_t>(count);
  }
}

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

}  // namespace

Text::Text(std::string source, std::size_t size) : source_(std::move(source)), size_(size) {
  require_memory(2 * size, source_);  // the numbers take about as much again
  bytes_ = Buffer<char>(size + padding);
  std::fill_n(bytes_.data() + size, padding, '\n');
}

Text::Text(std::string source, std::string_view bytes) : Text(std::move(source), bytes.size()) {
  std::copy(bytes.begin(), bytes.end(), bytes_.data());
}

Text Text::read(const std::filesystem::path& path, Workers& workers) {
  const std::string source = path == "-" ? "standard input" : path.string();
  if (path == "-") return {source, read_stream(stdin, source)};

  const std::unique_ptr<std::FILE, Close> file(std::fopen(path.c_str(), "rb"));
  struct stat status {};
  if (!file || fstat(fileno(file.get()), &status) != 0) fail_to_read(source);
  if (S_ISDIR(status.st_mode)) throw DataError(source + " is a directory, not a file");
  if (!S_ISREG(status.st_mode)) return {source, read_stream(file.get(), source)};

  // A copy, not a mapping: the table must outlive any change to the file.
  Text text(source, static_cast<std::size_t>(status.st_size));
  workers.for_each((text.size_ + read_bytes - 1) / read_bytes, [&](std::size_t item, std::size_t) {
    read_range(fileno(file.get()), text.bytes_.data(), item * read_bytes,
               std::min((item + 1) * read_bytes, text.size_), source);
  });
  return text;
}

std::size_t Text::line(const char* at) const { return 1 + count_line_ends({begin(), at}); }

std::string Text::place(const char* at) const {
  return fmt::format("{}, line {}", source_, line(at));
}

std::vector<std::string_view> Text::blocks(const char* first) const {
  std::vector<std::string_view> parts;
  while (first < end()) {
    const char* cut = first + std::min(block_bytes, static_cast<std::size_t>(end() - first));
    const char* last = std::min(next_line(cut, *this), end());
    parts.emplace_back(first, last);
    first = last;
  }
  return parts;
}

const char* next_line(const char* at, const Text& text) {
  while (!is_line_end(*at)) ++at;
  return at + (at < text.end() && at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

std::size_t count_line_ends(std::string_view part) {
  // Sums of one byte, over runs too short to overflow them, let the compiler use whole vectors.
  constexpr std::size_t run = 240;
  std::size_t count = 0;
  for (std::size_t first = 0; first < part.size(); first += run) {
    const char* bytes = part.data() + first;
    const std::size_t size = std::min(run, part.size() - first);
    std::uint8_t sum = 0;
    for (std::size_t i = 0; i < size; ++i) {
      sum += (bytes[i] == '\n') | ((bytes[i] == '\r') & (bytes[i + 1] != '\n'));
    }
    count += sum;
  }
  return count;
}

}  // namespace vecprop::table
