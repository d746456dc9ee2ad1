#include "engine/table/notation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/io/shortest.hpp"
#include "engine/table/number.hpp"

namespace vecprop::table {
namespace {

/// For a number, and as many decimals as a Notation can ask for.
using Room = std::array<char, number_room + 255>;

std::string_view write_spelling(const Notation& notation, double value, Room& room) {
  if (std::isnan(value)) return {};
  char* end = write_shortest(value, room.data());
  char* const point = std::find(room.data(), end, '.');
  char* const padded = point + 1 + notation.decimals;
  if (notation.decimals > 0 && end < padded && std::isfinite(value) &&
      std::find(room.data(), end, 'e') == end) {
    std::fill(end, padded, '0');
    end = padded;
  }
  if (point < end) *point = notation.mark;
  return {room.data(), end};
}

/// Whether `spell` writes the value without an exponent.
bool is_plain(double value) {
  return value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
}

/// Past the digits at `at`, or past 24 of them.
const char* skip_digits(const char* at) {
  const int count = Digits(at).count();
  if (count < 8) return at + count;
  const int more = Digits(at + 8).count();
  return at + 8 + more + (Digits(at + 16).count() & -(more / 8));
}

/// Whether a text that reads as `value`, and ends at `stop` after so many decimals, has the value's
/// shortest digits. Both lie within a step of the value, so their last four digits tell.
bool is_shortest(double value, const char* stop, int decimals) {
  const auto [digits, places] = shortest_decimal(value);
  if (digits == 0 || decimals < 4 || decimals > places) return false;
  const auto last = static_cast<std::uint64_t>(Digits(stop - 4).value());
  return last * tens[std::min(places - decimals, 4)] % 10'000 == digits % 10'000;
}

}  // namespace

Notation Notation::of(const Table& table, std::size_t column) {
  Notation notation{.decimals = 255};
  for (std::size_t row = 0; row < std::min<std::size_t>(table.rows(), 256); ++row) {
    if (!std::isfinite(table.numbers()(row, column))) continue;
    const std::string text = table.text(row, column);
    if (text.find_first_of("eE") != text.npos) continue;
    const std::size_t mark = text.find_first_of(".,");
    if (mark != text.npos) notation.mark = text[mark];
    const std::size_t decimals = mark == text.npos ? 0 : text.size() - mark - 1;
    if (decimals < notation.decimals) notation.decimals = static_cast<unsigned char>(decimals);
  }
  return notation.decimals == 255 ? Notation{} : notation;
}

std::string Notation::spell(double value) const {
  Room room;
  return std::string(write_spelling(*this, value, room));
}

bool Notation::gives(double value, std::string_view text) const {
  if (is_plain(value) && text.contains('e')) return false;
  Room room;
  return text == write_spelling(*this, value, room);
}

const char* Notation::pass(double value, const char* at) const {
  if (!is_plain(value)) return nullptr;
  // The value has the sign at hand, while a load would wait for the end of the cell before.
  const char* first = at + (std::signbit(value) ? 1 : 0);
  const char* point = skip_digits(first);
  const auto whole = static_cast<int>(point - first);
  if (whole == 0) return nullptr;
  const int fraction = *point == mark ? static_cast<int>(skip_digits(point + 1) - point) - 1 : 0;
  const char* stop = fraction > 0 ? point + 1 + fraction : point;
  // Up to 15 digits survive the way through f64, so their look tells. Bits spare the branches.
  if (goes_on(*stop) || (whole + fraction > 15 && !is_shortest(value, stop, fraction)))
    return nullptr;
  const bool starts_well = (whole == 1) | (*first != '0');
  const bool ends_well = (fraction == decimals) | ((fraction > decimals) & (stop[-1] != '0'));
  return (starts_well & ends_well) != 0 ? stop : nullptr;
}

}  // namespace vecprop::table
