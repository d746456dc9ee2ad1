// Predictions mostly have 16 or 17 digits and need no exponent. In that range one product of 128
// bits is exact, which is quicker than a method for all numbers.

#include "engine/io/shortest.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace vecprop {
namespace {

constexpr std::uint64_t leading_bit = std::uint64_t{1} << 52;
constexpr std::uint64_t eight_places = 100'000'000;
constexpr std::uint64_t zeros = 0x3030'3030'3030'3030;

constexpr auto fives = [] {
  std::array<std::uint64_t, 21> powers = {1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 5 * powers[i - 1];
  return powers;
}();

/// The shortest decimal that rounds to `significand` / 2^`bits`, times 10^`places`. The places are
/// such that doubles lie 1 to 10 apart at this scale, so at most one multiple of ten will do.
std::uint64_t scaled_decimal(std::uint64_t significand, int bits, int places) {
  const int shift = bits - places + 1;
  const std::uint64_t reach = fives[places];  // half way to a neighbour, in units of 2^-shift
  const __uint128_t exact = __uint128_t{2 * significand} * reach;
  const std::uint64_t one = std::uint64_t{1} << shift;
  const auto low = static_cast<std::uint64_t>(exact);
  const std::uint64_t whole =
      static_cast<std::uint64_t>(exact >> 64) << (64 - shift) | low >> shift;
  const std::uint64_t rest = low & (one - 1);
  const std::uint64_t last = whole % 10;
  const std::uint64_t past_ten = last * one + rest;
  const bool down = past_ten < reach;
  const bool up = 10 * one - past_ten < reach;
  const bool rounds_up = rest + whole % 2 > one / 2;
  // Arithmetic, since no branch here could be predicted.
  return whole - last + 10 * up + (last + rounds_up) * !(down | up);
}

std::uint64_t eight_bytes(const char* text) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, text, sizeof bytes);
  return bytes;
}

}  // namespace

Decimal shortest_decimal(double value) {
  const auto raw = std::bit_cast<std::uint64_t>(std::abs(value));
  // Below a power of two, the neighbour is nearer than above.
  if (!(std::abs(value) >= 1e-4 && std::abs(value) < 1e15) || raw % leading_bit == 0) return {};
  const int bits = 1075 - static_cast<int>(raw >> 52);
  const int places = (bits * 1233 >> 12) + 1;  // 1233 / 4096 is log10(2)
  const std::uint64_t digits = scaled_decimal(raw % leading_bit + leading_bit, bits, places);
  const bool sixteen = digits < eight_places * eight_places;
  return {digits * (1 + 9 * sixteen), places + sixteen};
}

[[gnu::flatten, gnu::noinline]] void ShortestWriter::prepare(std::size_t first) {
  const std::size_t count = std::min(batch, values_.size() - first);
  first_ = first;
  count_ = count;
  for (std::size_t i = 0; i < count; ++i) decimals_[i] = shortest_decimal(values_[first + i]);

  // The digits are halved again and again, in loops that the compiler turns into vectors.
  std::array<std::uint32_t, 2 * batch> eights;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t digits = decimals_[i].digits;
    const auto nine = static_cast<std::uint32_t>(digits / eight_places);
    leads_[i] = static_cast<std::uint8_t>(nine / eight_places);
    eights[2 * i] = nine % eight_places;
    eights[2 * i + 1] = digits % eight_places;
  }
  std::array<std::uint16_t, 4 * batch> fours;
  for (std::size_t i = 0; i < 2 * count; ++i) {
    fours[2 * i] = static_cast<std::uint16_t>(eights[i] / 10'000);
    fours[2 * i + 1] = static_cast<std::uint16_t>(eights[i] % 10'000);
  }
  for (std::size_t i = 0; i < 4 * count; ++i) {
    text_[2 * i] = fours[i] / 100;
    text_[2 * i + 1] = fours[i] % 100;
  }
  for (std::size_t i = 0; i < 8 * count; ++i) {
    text_[i] = static_cast<std::uint16_t>(text_[i] / 10 | text_[i] % 10 << 8 | zeros);
  }
}

char* ShortestWriter::write(std::size_t index, char* to) {
  if (index - first_ >= count_) prepare(index);
  const std::size_t own = index - first_;
  if (decimals_[own].digits == 0) return fmt::format_to(to, FMT_COMPILE("{}"), values_[index]);

  const char* rest = reinterpret_cast<const char*>(&text_[8 * own]);
  const std::uint64_t bottom = eight_bytes(rest + 8) ^ zeros;
  const unsigned unused =
      bottom != 0 ? std::countl_zero(bottom) : 64 + std::countl_zero(eight_bytes(rest) ^ zeros);
  const int digits = 17 - static_cast<int>(unused / 8);
  const int places = decimals_[own].places;
  const int below_one = places >= 17;
  const int whole = std::max(17 - places, 1);
  const int start = below_one * (places - 15);

  *to = '-';
  to += std::signbit(values_[index]) ? 1 : 0;
  std::memcpy(to, &zeros, sizeof zeros);
  to[start] = static_cast<char>('0' + leads_[own]);
  std::memcpy(to + start + 1, rest, 16);
  std::memcpy(to + start + whole + 1 - below_one, rest + whole - 1, 16);
  to[whole] = '.';
  return to + (start + digits > whole ? start + digits + 1 - below_one : whole);
}

std::string join_shortest(std::span<const double> values, char separator) {
  ShortestWriter writer(values);
  std::string text;
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::array<char, number_room> room;
    if (i > 0) text += separator;
    text.append(room.data(), static_cast<std::size_t>(writer.write(i, room.data()) - room.data()));
    if (values[i] == 0 && std::signbit(values[i])) text += ".0";
  }
  return text;
}

}  // namespace vecprop
