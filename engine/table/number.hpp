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
  explicit Digits(const char* bytes) {
    static_assert(std::endian::native == std::endian::little);
    std::memcpy(&bytes_, bytes, sizeof bytes_);
    bytes_ ^= '0' * each;
    // Adding 118 sets the top bit of a byte above 9. A carry can only spoil later bytes.
    count_ = std::countr_zero(((bytes_ + 118 * each) | bytes_) & (128 * each)) / 8;
  }

  [[nodiscard]] int count() const { return count_; }

  [[nodiscard]] std::int64_t value() const {
    const int half = 32 - 4 * count_;  // one shift by all 64 bits would be undefined
    std::uint64_t sums = bytes_ << half << half;
    sums = (sums * 10 + (sums >> 8)) & 0x00FF'00FF'00FF'00FF;
    sums = (sums * 100 + (sums >> 16)) & 0x0000'FFFF'0000'FFFF;
    return static_cast<std::uint32_t>(sums * 10'000 + (sums >> 32));
  }

 private:
  static constexpr std::uint64_t each = 0x0101'0101'0101'0101;
  std::uint64_t bytes_;
  int count_;
};

/// Reads a finite number at `first` and returns its end, or null if there is none.
inline const char* scan_number(const char* first, const char* last, char decimal, double& value) {
  const auto [stop, error] = fast_float::from_chars_advanced(
      first, last, value, fast_float::parse_options(fast_float::chars_format::general, decimal));
  // Newer versions of fast_float report a range error, yet still give zero or infinity.
  return error != std::errc::invalid_argument && std::isfinite(value) ? stop : nullptr;
}

/// The same, but faster, for a number that starts with a digit or a minus and a digit; null for
/// all else. It reads into the padding of a Text, whose end is `last`.
[[gnu::always_inline]] inline const char* scan_plain_number(const char* first, const char* last,
                                                            char decimal, double& value) {
  static constexpr std::array<std::int64_t, 9> tens = {
      1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
  const auto goes_on = [](char c) { return (c >= '0' && c <= '9') || c == 'e' || c == 'E'; };
  const std::uint64_t negative = *first == '-';
  first += negative;
  const Digits whole(first);
  if (whole.count() == 0) return nullptr;
  const char* stop = first + whole.count();
  double magnitude = 0;
  if (*stop != decimal && !goes_on(*stop)) {
    magnitude = static_cast<double>(whole.value());
  } else if (const Digits fraction(stop + 1);
             *stop == decimal && whole.count() < 8 && !goes_on(stop[1 + fraction.count()])) {
    // Up to 15 digits and their power of ten are exact in f64, so one division rounds correctly.
    const std::int64_t scale = tens[fraction.count()];
    magnitude =
        static_cast<double>(whole.value() * scale + fraction.value()) / static_cast<double>(scale);
    stop += 1 + fraction.count();
  } else {
    stop = scan_number(first, last, decimal, magnitude);
  }
  value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(magnitude) | negative << 63);
  return stop;
}

}  // namespace vecprop::table
