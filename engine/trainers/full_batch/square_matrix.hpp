#pragma once

#include <cstddef>

#include "engine/network/layout.hpp"
#include "engine/parallel/pulse.hpp"
#include "vecprop/aligned.hpp"

// J'J and what goes with it can take gigabytes, and then even a plain pass needs a pulse.

namespace vecprop {

/// Call it for each line of a pass over a matrix.
inline void beat_at(std::size_t line, const Pulse& pulse) {
  if (line % 256 == 255) beat(pulse);
}

/// Makes `values` so many zeros.
template <class Values>
void assign_zeros(Values& values, std::size_t count, const Pulse& pulse) {
  constexpr std::size_t piece = 1 << 20;
  values.clear();
  values.reserve(count);
  for (; values.size() + piece < count; beat(pulse)) values.resize(values.size() + piece);
  values.resize(count);
}

/// Zeros at first. Its lines are aligned and padded for the kernels.
class SquareMatrix {
 public:
  // An odd number of cache lines spreads a column over all sets of the cache.
  explicit SquareMatrix(std::size_t size = 0, const Pulse& pulse = {})
      : size_(size), stride_(padded<double>(size) | kernels::line_values<double>) {
    assign_zeros(values_, size * stride_, pulse);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t stride() const { return stride_; }
  [[nodiscard]] double* operator[](std::size_t line) { return &values_[line * stride_]; }
  [[nodiscard]] const double* operator[](std::size_t line) const {
    return &values_[line * stride_];
  }

 private:
  std::size_t size_;
  std::size_t stride_;
  AlignedVector<double> values_;
};

}  // namespace vecprop
