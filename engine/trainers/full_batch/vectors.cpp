#include "engine/trainers/full_batch/vectors.hpp"

#include <array>
#include <cstddef>

#include "engine/parallel/subnormals.hpp"

namespace vecprop {

double dot(const Vector& a, const Vector& b) {
  // Eight chains, because one would wait on itself. Unrolled whole, GCC would not keep them in
  // lanes.
  std::array<double, 8> sums{};
  std::size_t at = 0;
  for (; at + sums.size() <= a.size(); at += sums.size()) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 8; ++i) sums[i] += a[at + i] * b[at + i];
  }
  double rest = 0;
  for (; at < a.size(); ++at) rest += a[at] * b[at];
  return rest + ((sums[0] + sums[4]) + (sums[2] + sums[6])) +
         ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

void move_along(const Vector& from, double factor, const Vector& step, Vector& to) {
  to.resize(from.size());
  for (std::size_t i = 0; i < from.size(); ++i) to[i] = from[i] + factor * step[i];
}

void descent_step(double kept, const Vector& last, double scale, const Vector& rates,
                  const Vector& gradient, Vector& step) {
  step.resize(last.size());
  const FlushSubnormals flush;
  for (std::size_t i = 0; i < last.size(); ++i)
    step[i] = kept * last[i] - scale * rates[i] * gradient[i];
}

}  // namespace vecprop
