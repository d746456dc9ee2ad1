#pragma once

#include <fast_float/fast_float.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace vecprop::table {

/// The run of up to eight digits at the start of eight bytes, read without a branch: lengths
/// that vary from cell to cell would defeat the branch predictor.
class Digits {
 public:
  explicit Digits(const char* bytes) : Digits(load(bytes)) {}

  /// From the second byte on if `skip` is 1. Choosing between two loads is quicker than a load that
  /// waits for its address, and each cell waits for the end of the one before.
  Digits(const char* bytes, std::uint64_t skip)
      : Digits(load(bytes) ^ ((load(bytes) ^ load(bytes + 1)) & -skip)) {}

  /// With a zero in place of the first byte if `blank` is 1.
  static Digits after_sign(const char* bytes, std::uint64_t blank) {
    return Digits(load(bytes) ^ (('-' ^ '0') & -blank));
  }

  [[nodiscard]] int count() const { return std::countr_zero(others_) / 8; }

  /// The run that goes on past the decimal mark, which gives way to a leading zero.
  [[nodiscard]] Digits across_mark() const {
    const std::uint64_t before = (others_ ^ (others_ - 1)) >> 8;
    Digits joined = *this;
    joined.bytes_ = (bytes_ & before) << 8 | (bytes_ & ~before << 8);
    joined.others_ &= others_ - 1;
    return joined;
  }

  [[nodiscard]] std::int64_t value() const { return value_of_first(count()); }

  [[nodiscard]] std::int64_t value_of_first(int digits) const {
    const int half = 32 - 4 * digits;  // one shift by all 64 bits would be undefined
    std::uint64_t sums = bytes_ << half << half;
    sums = sums * (10 << 8 | 1) >> 8 & 0x00FF'00FF'00FF'00FF;
    sums = sums * (100 << 16 | 1) >> 16 & 0x0000'FFFF'0000'FFFF;
    return static_cast<std::int64_t>(sums * (10'000ULL << 32 | 1) >> 32);
  }

 private:
  static constexpr std::uint64_t each = 0x0101'0101'0101'0101;

  static std::uint64_t load(const char* bytes) {
    static_assert(std::endian::native == std::endian::little);
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }

  // Adding 118 sets the top bit of a byte above 9. A carry can only spoil later bytes, and a
  // decimal mark causes none.
  explicit Digits(std::uint64_t word)
      : bytes_(word ^ '0' * each), others_(((bytes_ + 118 * each) | bytes_) & (128 * each)) {}

  std::uint64_t bytes_;
  std::uint64_t others_;  ///< the top bit of each byte that is no digit
};

/// Reads a finite number at `first` and returns its end, or null if there is none.
inline const char* scan_number(const char* first, const char* last, char decimal, double& value) {
  const auto [stop, error] = fast_float::from_chars_advanced(
      first, last, value, fast_float::parse_options(fast_float::chars_format::general, decimal));
  // Newer versions of fast_float report a range error, yet still give zero or infinity.
  return error != std::errc::invalid_argument && std::isfinite(value) ? stop : nullptr;
}

inline constexpr std::array<std::int64_t, 9> tens = {
    1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};

constexpr bool goes_on(char c) { return (c >= '0' && c <= '9') || c == 'e' || c == 'E'; }

/// One over a power of ten, a little too low, as `bits` × 2^`exponent` with the top bit set.
struct Reciprocal {
  std::uint64_t bits;
  int exponent;
};

inline constexpr auto reciprocals = [] {
  std::array<Reciprocal, 28> table = {};
  std::uint64_t fives = 1;
  for (int places = 1; places < std::ssize(table); ++places) {
    fives *= 5;
    const int shift = 127 - std::countl_zero(fives);
    table[places] = {static_cast<std::uint64_t>((__uint128_t{1} << shift) / fives),
                     -shift - places};
  }
  return table;
}();

/// Sets `value` to `digits` / 10^`places`, unless it cannot be sure of the rounding.
[[gnu::always_inline]] inline bool divide_exactly(std::uint64_t digits, int places,
                                                  std::uint64_t negative, double& value) {
  if (digits == 0 || places < 1 || places >= std::ssize(reciprocals)) return false;
  const int shift = std::countl_zero(digits);
  const auto [bits, exponent] = reciprocals[places];
  const auto low = static_cast<std::uint64_t>(__uint128_t{digits << shift} * bits >> 66);
  // The true quotient is less than 2 above `low`. If both ends round alike, so does all between.
  const auto rounded = static_cast<double>(static_cast<std::int64_t>(low));
  const auto scale = static_cast<std::uint64_t>(1023 + 66 + exponent - shift);
  value = rounded * std::bit_cast<double>(negative << 63 | scale << 52);
  return rounded == static_cast<double>(static_cast<std::int64_t>(low + 2));
}

/// Reads a number of 8 to 23 bytes with its mark among the first 8, and an exponent such as e-05 if
/// one follows. Null for most else. All three loads are at fixed places, so the next cell need not
/// wait long for this one's end.
[[gnu::always_inline]] inline const char* scan_long_number(const char* first, char decimal,
                                                           double& value) {
  const std::uint64_t negative = *first == '-';
  const Digits whole = Digits::after_sign(first, negative);
  const int mark = whole.count();
  if (mark == 8 || mark <= static_cast<int>(negative) || first[mark] != decimal) return nullptr;
  const Digits head = whole.across_mark();
  if (head.count() < 8) return nullptr;
  const Digits second(first + 8);
  const Digits third(first + 16);
  const int last_digits = third.count() & -(second.count() / 8);
  const int length = 8 + second.count() + last_digits;

  const char* stop = first + length;
  int places = length - mark - 1;
  if (*stop == 'e') {
    const bool down = stop[1] == '-';
    const bool signed_power = down | (stop[1] == '+');
    const Digits power(stop + 1, signed_power);
    if (power.count() == 0) return nullptr;
    places += (2 * down - 1) * static_cast<int>(power.value());
    stop += 1 + signed_power + power.count();
  }
  const auto upper =
      static_cast<std::uint64_t>(head.value_of_first(8) * tens[second.count()] + second.value());
  std::uint64_t digits = 0;
  if (goes_on(*stop) ||
      __builtin_mul_overflow(upper, static_cast<std::uint64_t>(tens[last_digits]), &digits) ||
      __builtin_add_overflow(digits, static_cast<std::uint64_t>(third.value_of_first(last_digits)),
                             &digits)) {
    return nullptr;
  }
  return divide_exactly(digits, places, negative, value) ? stop : nullptr;
}

/// Powers of ten, positive and negative.
inline constexpr auto divisors = [] {
  std::array<std::array<double, 8>, 2> table = {};
  for (std::size_t places = 0; places < 8; ++places) {
    table[0][places] = static_cast<double>(tens[places]);
    table[1][places] = -table[0][places];
  }
  return table;
}();

/// Reads a minus and at most eight bytes of digits and mark, whatever follows them. Null unless a
/// digit starts them.
[[gnu::always_inline]] inline const char* scan_short_number(const char* first, char decimal,
                                                            double& value) {
  const std::uint64_t negative = *first == '-';
  const Digits whole(first, negative);
  first += negative;
  if (whole.count() == 0) return nullptr;
  if (first[whole.count()] != decimal || whole.count() == 8) {
    value = static_cast<double>(whole.value()) * divisors[negative][0];
    return first + whole.count();
  }
  const Digits all = whole.across_mark();
  value = static_cast<double>(all.value()) / divisors[negative][all.count() - whole.count() - 1];
  return first + all.count();
}

/// As `scan_number`, but faster, for a number that starts with a digit or a minus and a digit; null
/// for all else. It reads into the padding of a Text, whose end is `last`.
[[gnu::always_inline]] inline const char* scan_plain_number(const char* first, const char* last,
                                                            char decimal, double& value) {
  const char* stop = scan_short_number(first, decimal, value);
  if (stop == nullptr || (!goes_on(*stop) && *stop != decimal)) return stop;
  stop = scan_long_number(first, decimal, value);
  return stop != nullptr ? stop : scan_number(first, last, decimal, value);
}

}  // namespace vecprop::table
