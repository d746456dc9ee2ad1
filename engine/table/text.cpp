#include "engine/table/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace vecprop::table {
namespace {

constexpr std::size_t block_bytes = std::size_t{256} << 10;

const char* end_of(const Text::Block& block) { return block.text.data() + block.text.size(); }

bool is_ascii(std::string_view text) {
  unsigned char bits = 0;
  for (const char c : text) bits |= static_cast<unsigned char>(c | (c - 1));
  return bits < 0x80;
}

}  // namespace

Text::Text(std::string source, Buffer<char> bytes, std::size_t size, std::size_t first_line,
           bool last, Workers& workers)
    : source_(std::move(source)),
      bytes_(std::move(bytes)),
      size_(size),
      first_line_(first_line),
      last_(last) {
  std::fill_n(bytes_.data() + size, padding, '\n');
  for (const char* first = begin(); first < end(); first = end_of(blocks_.back())) {
    const char* cut = first + std::min(block_bytes, static_cast<std::size_t>(end() - first));
    blocks_.push_back({{first, std::min(next_line(cut, *this), end())}});
  }
  workers.for_each(blocks_.size(), [&](std::size_t i, std::size_t) {
    blocks_[i].line_ends = count_line_ends(blocks_[i].text);
    blocks_[i].ascii = is_ascii(blocks_[i].text);
  });
}

std::size_t Text::line(const char* at) const {
  // The padding would make a CR at the very end pass for half of a CRLF.
  const bool last_cr = at == end() && view().ends_with('\r');
  std::size_t line = first_line_ + (last_cr ? 1 : 0);
  for (const Block& block : blocks_) {
    if (at < end_of(block)) return line + count_line_ends({block.text.data(), at});
    line += block.line_ends;
  }
  return line;
}

std::string Text::place(const char* at) const {
  return fmt::format("{}, line {}", source_, line(at));
}

std::vector<Text::Block> Text::blocks(const char* first) const {
  std::vector<Block> rest(std::ranges::upper_bound(blocks_, first, {}, end_of), blocks_.end());
  if (!rest.empty()) {
    rest[0].line_ends -= count_line_ends({rest[0].text.data(), first});
    rest[0].text = {first, end_of(rest[0])};
  }
  return rest;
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
