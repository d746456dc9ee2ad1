#include <fmt/core.h>

#include <cstdio>

#include "tools/cli/files.hpp"
#include "tools/cli/json.hpp"
#include "tools/cli/text.hpp"
#include "vecprop/names.hpp"

namespace vecprop::cli {
namespace {

constexpr std::pair<Job, const char*> jobs[] = {{Job::predict, "predict"},
                                                {Job::error, "error"},
                                                {Job::gradient, "gradient"},
                                                {Job::train, "train"}};

constexpr const char* line_format = "{:<8}  {:>7}  {:<8}  {:>10}  {:>8}  {:>7}\n";

/// The one asked for, or else one thread and all of them.
std::vector<std::size_t> thread_counts(std::size_t asked) {
  const std::size_t most = resolve_threads(asked);
  return asked != 0 || most == 1 ? std::vector{most} : std::vector<std::size_t>{1, most};
}

std::string with_prefix(double count) {
  if (count >= 1e6) return fmt::format("{:.2f} M", count / 1e6);
  return count >= 1e3 ? fmt::format("{:.2f} k", count / 1e3) : fmt::format("{:.2f}  ", count);
}

/// Prints each line as it is measured, or adds it to `results`.
void time_backend(const Arguments& arguments, const Model& model, Backend backend, Json& results) {
  const std::size_t enough = std::max(rows_for_timing(model, backend), arguments.timing.batch);
  const RandomRows random(model, arguments.rows.value_or(enough), arguments.seed);
  const double peak = measure_peak(backend, model.network().precision());
  for (const std::size_t threads : thread_counts(arguments.execution.threads)) {
    for (const auto& [job, name] : jobs) {
      const Throughput speed =
          measure_throughput(model, random.rows(), job, {backend, threads}, arguments.timing);
      const double share = speed.flops_per_second / (peak * static_cast<double>(threads));
      results.push_back({{"backend", name_of(backend)},
                         {"threads", threads},
                         {"job", name},
                         {"rows", random.rows().rows()},
                         {"rows_per_second", speed.rows_per_second},
                         {"gflops", speed.flops_per_second / 1e9},
                         {"peak_gflops", peak / 1e9},
                         {"share_of_peak", share}});
      if (arguments.json) continue;
      fmt::print(line_format, name_of(backend), threads, name, with_prefix(speed.rows_per_second),
                 fmt::format("{:.1f}", speed.flops_per_second / 1e9),
                 fmt::format("{:.0f}%", 100 * share));
      std::fflush(stdout);
    }
  }
}

}  // namespace

int run_bench(const Arguments& arguments) {
  const Model model = chosen_model(arguments);
  const Backend asked = arguments.execution.backend;
  const std::vector<Backend> backends =
      asked == Backend::automatic ? available_backends() : std::vector{resolve_backend(asked)};
  const std::size_t batch =
      std::min(arguments.timing.batch, arguments.rows.value_or(arguments.timing.batch));
  if (!arguments.json) {
    fmt::print("{}{}\n", network_text(model),
               fact("Training", fmt::format("Adam on shuffled rows, {} a step", batch)));
    fmt::print(line_format, "back end", "threads", "job", "rows/s", "GFLOP/s", "of peak");
  }
  Json results = Json::array();
  for (const Backend backend : backends) time_backend(arguments, model, backend, results);
  if (arguments.json) {
    print_json({{"network", describe(model.network().shape())},
                {"precision", name_of(model.network().precision())},
                {"batch", batch},
                {"results", results}});
  }
  return 0;
}

}  // namespace vecprop::cli
