#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "engine/table/text.hpp"
#include "vecprop/error.hpp"

namespace vecprop::table {
namespace {

struct Converted {
  Buffer<char> bytes;
  std::size_t size = 0;
  std::size_t consumed = 0;  ///< less than the input if that has a bad byte
};

Converted convert(std::string_view input, const std::string& from, const char* to) {
  const std::size_t capacity = 4 * input.size();  // no character takes more than 4 bytes
  Converted result{Buffer<char>(capacity)};
  iconv_t converter = iconv_open(to, from.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw UsageError(fmt::format("unknown encoding '{}'; `iconv -l` lists the names", from));
  }
  char* in = const_cast<char*>(input.data());
  char* out = result.bytes.data();
  std::size_t in_left = input.size();
  std::size_t out_left = capacity;
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv(converter, nullptr, nullptr, &out, &out_left);  // some encodings hold back a last letter
  iconv_close(converter);
  result.size = capacity - out_left;
  result.consumed = input.size() - in_left;
  return result;
}

/// The length of the start of `block` that is UTF-8 without a NUL.
std::size_t valid_length(std::string_view block) {
  unsigned char bits = 0;
  for (const char c : block) bits |= static_cast<unsigned char>(c);
  const std::size_t valid = bits < 0x80 ? block.size() : convert(block, "UTF-8", "UTF-16").consumed;
  return std::min(valid, block.find('\0'));
}

[[noreturn]] void refuse(const Text& text, const char* at) {
  const std::string_view nearby(at, std::min<std::size_t>(text.end() - at, 1024));
  if (nearby.find('\0') != std::string_view::npos) {
    throw DataError(text.place(at) +
                    ": a NUL byte, so this is a binary file, not delimited text. Save it as CSV; "
                    "if it is UTF-16 text, give --encoding utf-16");
  }
  throw DataError(text.place(at) +
                  ": the text is not UTF-8. Give its encoding, as in --encoding windows-1252 or "
                  "--encoding gbk");
}

}  // namespace

Text decode(Text text, const std::string& encoding, Workers& workers) {
  if (!encoding.empty()) {
    require_memory(4 * text.view().size(), text.source());
    const Converted converted = convert(text.view(), encoding, "UTF-8");
    const bool whole = converted.consumed == text.view().size();
    text = Text(text.source(), {converted.bytes.data(), converted.size});
    if (!whole) {
      throw DataError(fmt::format("{}: the text is not {}; check --encoding",
                                  text.place(text.end()), encoding));
    }
  }
  const std::vector<std::string_view> blocks = text.blocks(text.begin());
  std::vector<std::size_t> valid(blocks.size());
  workers.for_each(blocks.size(),
                   [&](std::size_t i, std::size_t) { valid[i] = valid_length(blocks[i]); });
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (valid[i] < blocks[i].size()) refuse(text, blocks[i].data() + valid[i]);
  }
  return text;
}

}  // namespace vecprop::table
