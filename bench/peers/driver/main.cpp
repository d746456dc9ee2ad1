#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <exception>

#include "bench/peers/driver/peers.hpp"
#include "vecprop/names.hpp"

namespace vecprop::bench {

Settings settings_of(const std::string& peer, const Problem& problem, Execution execution) {
  if (peer == "vecprop") {
    return {{"default", [&problem, execution] { return vecprop_task(problem, execution); }}};
  }
  if (problem.precision != Precision::f32 || problem.shuffle) return {};
  if (peer == "eigen") return eigen_settings(problem, execution.threads);
  if (peer == "openblas") return openblas_settings(problem, execution.threads);
  return fann_settings(problem, execution.threads);
}

namespace {

void print_rates(const std::string& peer, const Problem& problem, Execution execution,
                 double seconds) {
  const Settings settings = settings_of(peer, problem, execution);
  if (settings.empty()) throw std::invalid_argument(peer + " cannot do this job");
  const double peak =
      best_peak(execution.backend, problem.precision) * static_cast<double>(execution.threads);
  constexpr int windows = 5;
  for (const auto& [name, make] : settings) {
    const auto task = make();
    double rate = 0;
    for (int i = 0; i < windows; ++i) rate = std::max(rate, task->rate(seconds / windows));
    const double flops = rate * problem.flops_per_row();
    fmt::print("{:<24}{:10.4g} million rows/s {:10.1f} ns/row {:7.1f} GFLOP/s {:5.1f} % of peak\n",
               name, rate / 1e6, 1e9 / rate, flops / 1e9, 100 * flops / peak);
  }
}

int run(int argc, char** argv) {
  std::string peer, sizes, activation, job, precision = "f32", backend;
  Case what;
  Execution execution{.threads = 1};
  double seconds = 0.25;
  bool softmax = false;
  bool serving = false;

  CLI::App app("Times one job in one library, in each of its settings.");
  app.add_option("peer", peer)
      ->required()
      ->check(CLI::IsMember({"vecprop", "eigen", "openblas", "fann"}));
  app.add_option("sizes", sizes, "such as 8-32-32-1");
  app.add_option("activation", activation, "of the hidden layers");
  app.add_option("job", job, "predict|row|error|gradient|adam|online");
  app.add_option("--rows", what.rows, "default: 4 MiB of inputs")->check(CLI::PositiveNumber);
  app.add_option("--batch", what.batch)->check(CLI::PositiveNumber)->capture_default_str();
  app.add_option("--threads", execution.threads)->check(CLI::PositiveNumber)->capture_default_str();
  app.add_option("--seconds", seconds, "for each setting")->capture_default_str();
  app.add_flag("--softmax", softmax, "a softmax head with cross-entropy");
  app.add_flag("--shuffle", what.shuffle, "vecprop only");
  app.add_option("--precision", precision, "f64 is for vecprop only");
  app.add_option("--backend", backend, "of vecprop");
  app.add_flag("--serve", serving, "answer bench/peers/run on standard input");
  CLI11_PARSE(app, argc, argv);

  if (serving) {
    serve(peer, execution.threads);
    return 0;
  }
  what.job = parse_job(job);
  what.shape = parse_shape(sizes, parse_name<Activation>(activation), softmax);
  what.precision = parse_name<Precision>(precision);
  if (what.rows == 0) what.rows = default_rows(what.shape);
  if (!backend.empty()) execution.backend = parse_name<Backend>(backend);
  print_rates(peer, Problem(what), execution, seconds);
  return 0;
}

}  // namespace
}  // namespace vecprop::bench

int main(int argc, char** argv) {
  try {
    return vecprop::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "driver: %s\n", error.what());
    return 1;
  }
}
