#include "engine/trainers/full_batch/cholesky.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/network/layout.hpp"
#include "engine/parallel/reduce.hpp"
#include "engine/parallel/subnormals.hpp"

// U solves U'X = A, and the inverse of U' solves U'X = I, so one elimination finds both. The
// kernels' product can only add, so a line is held negated until it is finished.

namespace vecprop {
namespace {

constexpr std::size_t corner = kernels::triangle_lines;
static_assert(corner == kernels::line_values<double>);
/// A strip's sums, over one pass, read a panel that stays in the first-level cache.
constexpr std::size_t strip_lines = 48;
constexpr std::size_t pass_depth = 96;

}  // namespace

Cholesky::Cholesky(std::size_t size, const kernels::Kernels<double>& kernels, Workers& workers,
                   const Pulse& pulse)
    : kernels_(kernels),
      workers_(workers),
      pulse_(pulse),
      size_(size),
      factors_(padded<double>(size + 1)) {}

/// The vector rides along as one more column, which the elimination turns into the x of U'x =
/// vector.
bool Cholesky::factor(const SquareMatrix& matrix, double shift, std::span<const double> vector) {
  if (upper_.size() == 0) upper_ = SquareMatrix(factors_.size(), pulse_);
  for (std::size_t line = 0; line < size_; ++line) {
    beat_at(line, pulse_);
    const std::size_t begin = line / corner * corner;
    std::transform(matrix[line] + begin, matrix[line] + padded<double>(size_), upper_[line] + begin,
                   std::negate());
    std::fill(upper_[line] + padded<double>(size_), upper_[line] + upper_.size(), 0);
    upper_[line][line] -= shift;
    upper_[line][size_] = vector.empty() ? 0 : -vector[line];
  }
  // No line above depends on those of the padding, which only must not fail.
  for (std::size_t line = size_; line < upper_.size(); ++line) {
    std::fill(upper_[line] + line, upper_[line] + upper_.size(), 0);
    upper_[line][line] = -1e300;
  }
  return eliminate(upper_, {0, upper_.size()});
}

bool Cholesky::solve(const SquareMatrix& matrix, double shift, std::span<double> vector) {
  if (!factor(matrix, shift, vector)) return false;
  double* x = vector.data();
  for (std::size_t line = size_; line-- > 0;) {
    // From the far end, so that only the last term waits for the line before.
    const double known =
        std::transform_reduce(std::reverse_iterator(x + size_), std::reverse_iterator(x + line + 1),
                              std::reverse_iterator(upper_[line] + size_), -upper_[line][size_]);
    x[line] = known * factors_[line];
  }
  return true;
}

std::optional<double> Cholesky::trace_of_inverse(const SquareMatrix& matrix, double shift) {
  if (!factor(matrix, shift, {})) return std::nullopt;
  if (inverse_.size() == 0) inverse_ = SquareMatrix(upper_.size(), pulse_);
  for (std::size_t line = 0; line < inverse_.size(); ++line) {
    beat_at(line, pulse_);
    std::fill_n(inverse_[line], line, 0);
    inverse_[line][line] = -1;
  }
  static_cast<void>(eliminate(inverse_, {0, inverse_.size()}));
  double trace = 0;
  for (std::size_t line = 0; line < size_; ++line) {
    trace += std::transform_reduce(inverse_[line], inverse_[line] + line + 1, inverse_[line], 0.0);
  }
  return trace;
}

/// Finishes lines that all those before them have updated already.
bool Cholesky::eliminate(SquareMatrix& target, Range lines) {
  if (lines.end - lines.begin > corner) {
    const std::size_t middle = lines.begin + padded<double>((lines.end - lines.begin) / 2);
    if (!eliminate(target, {lines.begin, middle})) return false;
    update(target, {middle, lines.end}, {lines.begin, middle});
    return eliminate(target, {middle, lines.end});
  }
  const FlushSubnormals flush;
  const bool factoring = &target == &upper_;
  if (factoring && !factor_corner(lines.begin)) return false;
  const Range lanes = factoring ? Range{lines.end, target.size()} : Range{0, lines.end};
  kernels_.substitute({.triangle = upper_[lines.begin] + lines.begin,
                       .factors = &factors_[lines.begin],
                       .out = target[lines.begin] + lanes.begin,
                       .stride = target.stride(),
                       .lanes = lanes.end - lanes.begin});
  return true;
}

/// The square on the diagonal that begins at line `first`.
bool Cholesky::factor_corner(std::size_t first) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < corner; ++i) {
    double* line = upper_[first + i] + first;
    if (!(line[i] < 0)) return false;
    // The lines below wait only for the quotient, not for the root.
    const double share = -1 / line[i];
    const double factor = factors_[first + i] = -std::sqrt(share);
#pragma GCC unroll 8
    for (std::size_t j = i + 1; j < corner; ++j) {
      double* below = upper_[first + j] + first;
      const double part = share * line[j];
#pragma GCC unroll 8
      for (std::size_t k = j; k < corner; ++k) below[k] += part * line[k];
      line[j] *= factor;
    }
  }
  return true;
}

void Cholesky::update(SquareMatrix& target, Range lines, Range finished) {
  const std::size_t count = lines.end - lines.begin;
  const auto strip = [&](std::size_t number, std::size_t /*worker*/) {
    const FlushSubnormals flush;
    const std::size_t begin = lines.begin + number * strip_lines;
    update_strip(target, {begin, std::min(lines.end, begin + strip_lines)}, finished);
  };
  const std::size_t strips = divide_up(count, strip_lines);
  if (count * (finished.end - finished.begin) * target.size() < 4 * min_work_of_a_thread) {
    for (std::size_t number = 0; number < strips; ++number) strip(number, 0);
    return;
  }
  workers_.for_each(strips, [&](std::size_t number, std::size_t worker) {
    beat(pulse_);
    strip(number, worker);
  });
}

void Cholesky::update_strip(SquareMatrix& target, Range lines, Range finished) {
  for (std::size_t k = finished.begin; k < finished.end; k += pass_depth) {
    const std::size_t depth = std::min(pass_depth, finished.end - k);
    const Range lanes =
        &target == &upper_ ? Range{lines.begin, target.size()} : Range{0, k + depth};
    kernels_.update_matrix({.a = upper_[k] + lines.begin,
                            .b = target[k] + lanes.begin,
                            .out = target[lines.begin] + lanes.begin,
                            .stride = target.stride(),
                            .lines = lines.end - lines.begin,
                            .lanes = lanes.end - lanes.begin,
                            .depth = depth});
  }
}

}  // namespace vecprop
