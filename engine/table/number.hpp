#pragma once

#include <fast_float/fast_float.h>

#include <cmath>

namespace vecprop::table {

/// Reads a finite number at `first` and returns its end, or null if there is none.
inline const char* scan_number(const char* first, const char* last, char decimal, double& value) {
  const auto [stop, error] = fast_float::from_chars_advanced(
      first, last, value, fast_float::parse_options(fast_float::chars_format::general, decimal));
  // Newer versions of fast_float report a range error, yet still give zero or infinity.
  return error != std::errc::invalid_argument && std::isfinite(value) ? stop : nullptr;
}

}  // namespace vecprop::table
