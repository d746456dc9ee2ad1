#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "bench/common/problem.hpp"
#include "vecprop/execution.hpp"

namespace vecprop::bench {

/// Work that can be done again and again, to time it.
class Timed {
 public:
  virtual ~Timed() = default;

  /// Does the job on the next rows, usually all of them, and returns their number.
  virtual std::size_t step() = 0;

  /// The median of the rows a second that samples reach in a window of about `seconds`.
  [[nodiscard]] double rate(double seconds);

 private:
  [[nodiscard]] virtual std::vector<double> sample_rates(double seconds);
};

/// One library, set up to do one problem's job. The problem must outlive it.
class Task : public Timed {
 public:
  /// What the steps have made: the predictions, the loss, the loss and then the gradient, or the
  /// trained parameters.
  [[nodiscard]] virtual std::vector<float> result() const = 0;
};

/// Uses nothing but the public API.
[[nodiscard]] std::unique_ptr<Task> vecprop_task(const Problem& problem, Execution execution);

/// The best of several readings of `measure_peak`, since noise only ever lowers one.
[[nodiscard]] double best_peak(Backend backend, Precision precision);

}  // namespace vecprop::bench
