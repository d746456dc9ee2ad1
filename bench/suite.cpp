#include "bench/suite.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>

#include "vecprop/names.hpp"

namespace vecprop::bench {
namespace {

/// An iteration is a short window of the job; its time is that of one pass over the rows. Returns
/// the rows a second of the best window.
double measure(benchmark::State& state, const Subject& subject, Backend backend) {
  const Problem problem(subject.what);
  const auto task = subject.make_task(problem, {backend, subject.threads});
  double rate = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const double window = task->rate(0.02);
    state.SetIterationTime(static_cast<double>(problem.rows) / window);
    rate = std::max(rate, window);
  }
  const double flops = rate * subject.flops_per_row;
  const double peak = best_peak(backend, problem.precision) * static_cast<double>(subject.threads);
  state.counters["rows/s"] = rate;
  state.counters["GFLOP/s"] = flops / 1e9;
  state.counters["%peak"] = 100 * flops / peak;
  return rate;
}

}  // namespace

// Scalar comes first among the back ends, so that the others can be set against it.
void add(const Subject& subject) {
  const auto scalar_rate = std::make_shared<double>(0);
  for (const Backend backend : available_backends()) {
    const std::string name = describe(subject.what.shape) + "/" + subject.name + "/" +
                             std::string(name_of(subject.what.precision)) +
                             "/threads:" + std::to_string(subject.threads) + "/" +
                             std::string(name_of(backend));
    const auto run = [=](benchmark::State& state) {
      const double rate = measure(state, subject, backend);
      if (backend == Backend::scalar) *scalar_rate = rate;
      state.counters["x_scalar"] = *scalar_rate > 0 ? rate / *scalar_rate : 0;
    };
    benchmark::RegisterBenchmark(name.c_str(), run)
        ->UseManualTime()
        ->Iterations(3)
        ->Unit(benchmark::kMicrosecond);
  }
}

int run_suite(int argc, char** argv, void (*add_subjects)(const Shape&, Precision)) {
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    add_subjects(parse_shape("2-9-1", Activation::sigmoid), precision);
    add_subjects(parse_shape("8-32-32-1", Activation::tanh), precision);
    add_subjects(parse_shape("64-128-128-10", Activation::relu), precision);
    add_subjects(parse_shape("784-256-10", Activation::relu), precision);
  }
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}

}  // namespace vecprop::bench
