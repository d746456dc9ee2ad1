#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "engine/backend.hpp"
#include "vecprop/matrix.hpp"

namespace vecprop {

/// A caller leaves the view of a result empty if it does not want that result.
[[nodiscard]] inline bool wanted(const MutableMatrixView& result) { return result.data != nullptr; }

[[nodiscard]] inline MutableMatrixView slice_if_wanted(const MutableMatrixView& result,
                                                       std::size_t first, std::size_t count) {
  return wanted(result) ? result.slice(first, count) : MutableMatrixView();
}

/// The running mean and spread of members' outputs for a few rows. Each member in turn fills its
/// ballot, which is then added. Welford's updates keep a value on which all members agree exactly
/// as it is.
class Votes {
 public:
  Votes() = default;
  explicit Votes(std::size_t values) : ballot_(values), mean_(values), squares_(values) {}

  [[nodiscard]] MutableMatrixView ballot(std::size_t member, std::size_t rows,
                                         std::size_t columns) {
    return {member == 0 ? mean_.data() : ballot_.data(), rows, columns};
  }

  void add(std::size_t member, std::size_t count, bool for_spreads = false) {
    if (member == 0) {
      if (for_spreads) std::fill_n(squares_.begin(), count, 0);
      return;
    }
    const double share = 1 / static_cast<double>(member + 1);
    for (std::size_t i = 0; for_spreads && i < count; ++i) {
      squares_[i] += (ballot_[i] - mean_[i]) * (ballot_[i] - mean_[i]) * (1 - share);
    }
    for (std::size_t i = 0; i < count; ++i) mean_[i] += (ballot_[i] - mean_[i]) * share;
  }

  void write_means(std::size_t rows, const MutableMatrixView& to) const {
    write(rows, to, [&](std::size_t i) { return mean_[i]; });
  }

  void write_spreads(std::size_t members, std::size_t rows, const MutableMatrixView& to) const {
    write(rows, to,
          [&](std::size_t i) { return std::sqrt(squares_[i] / static_cast<double>(members - 1)); });
  }

 private:
  template <class Value>
  static void write(std::size_t rows, const MutableMatrixView& to, const Value& value) {
    with_precision(to.precision, [&]<class Out>(Out) {
      for (std::size_t row = 0; row < rows; ++row) {
        Out* line = static_cast<Out*>(to.data) + row * to.stride;
        for (std::size_t i = 0; i < to.columns; ++i) {
          line[i] = static_cast<Out>(value(row * to.columns + i));
        }
      }
    });
  }

  std::vector<double> ballot_;
  std::vector<double> mean_;
  std::vector<double> squares_;
};

}  // namespace vecprop
