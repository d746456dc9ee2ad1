// The public API by shape, job, number type, thread count and back end.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <string>

#include "bench/common/task.hpp"
#include "bench/counters.hpp"
#include "vecprop/names.hpp"

namespace vecprop::bench {
namespace {

/// An iteration is a short window of the job; its time is that of one pass over the rows.
void measure(benchmark::State& state, const Case& what, Execution execution, double* scalar_rate) {
  const Problem problem(what);
  const auto task = vecprop_task(problem, execution);
  double rate = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const double window = task->rate(0.02);
    state.SetIterationTime(static_cast<double>(what.rows) / window);
    rate = std::max(rate, window);
  }
  const double peak = best_peak(execution.backend, what.precision);
  report(state, rate, what.flops_per_row(), peak * static_cast<double>(execution.threads));
  if (execution.backend == Backend::scalar) *scalar_rate = rate;
  state.counters["x_scalar"] = *scalar_rate > 0 ? rate / *scalar_rate : 0;
}

/// Scalar comes first among the back ends, so that the others can be set against it.
void add_backends(const std::string& name, const Case& what, std::size_t threads) {
  const auto scalar_rate = std::make_shared<double>(0);
  for (const Backend backend : available_backends()) {
    const std::string full = name + "/" + std::string(name_of(what.precision)) +
                             "/threads:" + std::to_string(threads) + "/" +
                             std::string(name_of(backend));
    benchmark::RegisterBenchmark(full.c_str(),
                                 [=](benchmark::State& state) {
                                   measure(state, what, {backend, threads}, scalar_rate.get());
                                 })
        ->UseManualTime()
        ->Iterations(3)
        ->Unit(benchmark::kMillisecond);
  }
}

void add_jobs(const Shape& shape) {
  for (const std::string job : {"predict", "row", "error", "gradient", "adam", "online"}) {
    Case what{.shape = shape, .job = parse_job(job), .rows = default_rows(shape)};
    const bool serial = what.job == Job::row || what.job == Job::online;
    if (serial) what.rows /= 8;
    const std::size_t most_threads = serial ? 1 : resolve_threads(0);
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      what.precision = precision;
      for (std::size_t threads = 1; threads <= most_threads; threads *= 2) {
        add_backends(describe(shape) + "/" + job, what, threads);
      }
    }
  }
}

}  // namespace
}  // namespace vecprop::bench

int main(int argc, char** argv) {
  using vecprop::Activation;
  using vecprop::bench::add_jobs;
  using vecprop::bench::parse_shape;
  add_jobs(parse_shape("2-9-1", Activation::sigmoid));
  add_jobs(parse_shape("8-32-32-1", Activation::tanh));
  add_jobs(parse_shape("64-128-128-10", Activation::relu));
  add_jobs(parse_shape("784-256-10", Activation::relu));
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::RunSpecifiedBenchmarks();
}
