#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "bench/common/task.hpp"

namespace vecprop::bench {

/// One job of a Google Benchmark suite.
struct Subject {
  std::string name;
  Case what;
  double flops_per_row = what.flops_per_row();
  std::size_t threads = 1;
  std::function<std::unique_ptr<Timed>(const Problem&, Execution)> make_task;
};

/// Registers a benchmark of the subject for each back end.
void add(const Subject& subject);

/// Calls `add_subjects` with each network of the grid in each number type, runs the suite, and
/// returns the exit status.
int run_suite(int argc, char** argv, void (*add_subjects)(const Shape&, Precision));

}  // namespace vecprop::bench
