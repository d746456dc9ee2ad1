#pragma once

#include <cstddef>
#include <vector>

#include "vecprop/functions.hpp"

namespace vecprop {

/// A set of kernels. `automatic` is the fastest that this CPU runs.
enum class Backend { automatic, scalar, avx2, avx512, neon };

/// Where a job runs. The thread count never changes a result.
struct Execution {
  Backend backend = Backend::automatic;
  /// At most this many threads; 0 is every core that the process may use.
  std::size_t threads = 0;
};

/// The back ends that this CPU runs, from `scalar` to the fastest.
[[nodiscard]] std::vector<Backend> available_backends();

/// The back end that `wanted` stands for. Throws UsageError if this CPU cannot run it.
[[nodiscard]] Backend resolve_backend(Backend wanted);

/// The number of threads that `Execution::threads = wanted` gives.
[[nodiscard]] std::size_t resolve_threads(std::size_t wanted);

/// One core's floating-point operations a second on a back end, from a few milliseconds of
/// independent multiply-adds in registers: the ceiling of any kernel.
[[nodiscard]] double measure_peak(Backend backend, Precision precision);

}  // namespace vecprop
