#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

// The fewest digits that read back as a double, just as fmt's "{}" writes them.

namespace vecprop {

/// What writing a number may touch, which is more than any number takes.
inline constexpr std::size_t number_room = 48;

/// `digits` / 10^`places`.
struct Decimal {
  std::uint64_t digits;
  int places;
};

/// The magnitude of `value` in those digits, with zeros after them up to 17. No digits at all for
/// a power of two, or outside 1e-4 to 1e15.
[[nodiscard]] Decimal shortest_decimal(double value);

/// Writes values of an array. One number is a long chain of dependent steps, so each step is taken
/// for a batch of them, which takes little more than half the time.
class ShortestWriter {
 public:
  explicit ShortestWriter(std::span<const double> values) : values_(values) {}

  /// Returns the end of the text. Quick for rising indices.
  char* write(std::size_t index, char* to);

 private:
  static constexpr std::size_t batch = 64;

  void prepare(std::size_t first);

  std::span<const double> values_;
  std::size_t first_ = 0;
  std::size_t count_ = 0;
  std::array<Decimal, batch> decimals_;
  std::array<std::uint8_t, batch> leads_;            ///< the first digit of each
  std::array<std::uint16_t, 8 * (batch + 1)> text_;  ///< the other 16, and room to read past them
};

inline char* write_shortest(double value, char* to) {
  return ShortestWriter({&value, 1}).write(0, to);
}

/// With `separator` between the numbers. A negative zero is -0.0, since JSON and C take -0 for an
/// integer.
[[nodiscard]] std::string join_shortest(std::span<const double> values, char separator);

}  // namespace vecprop
