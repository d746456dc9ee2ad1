#include "bench/common/task.hpp"

#include <algorithm>
#include <chrono>

namespace vecprop::bench {

double Timed::rate(double seconds) {
  std::vector<double> rates = sample_rates(seconds);
  std::ranges::sort(rates);
  return rates[rates.size() / 2];
}

std::vector<double> Timed::sample_rates(double seconds) {
  using Clock = std::chrono::steady_clock;
  constexpr double shortest_sample = 2e-4;  // long enough to hide the reading of the clock
  std::vector<double> rates;
  std::size_t steps = 1;
  for (double spent = 0; spent < seconds || rates.empty();) {
    const auto start = Clock::now();
    std::size_t rows = 0;
    for (std::size_t i = 0; i < steps; ++i) rows += step();
    const double took = std::chrono::duration<double>(Clock::now() - start).count();
    spent += took;
    if (took < shortest_sample) {
      steps *= 2;
    } else {
      rates.push_back(static_cast<double>(rows) / took);
    }
  }
  return rates;
}

double best_peak(Backend backend, Precision precision) {
  double best = 0;
  for (int i = 0; i < 5; ++i) best = std::max(best, measure_peak(backend, precision));
  return best;
}

}  // namespace vecprop::bench
