#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>

namespace vecprop::bench {

/// The columns of every suite. `peak` is the operations a second of all the cores in use.
inline void report(benchmark::State& state, double rows_a_second, double flops_per_row,
                   double peak) {
  const double flops = rows_a_second * flops_per_row;
  state.counters["rows/s"] = rows_a_second;
  state.counters["GFLOP/s"] = flops / 1e9;
  state.counters["%peak"] = 100 * flops / peak;
}

}  // namespace vecprop::bench
