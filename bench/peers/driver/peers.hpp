#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "bench/common/task.hpp"

namespace vecprop::bench {

/// Each way to drive a library, by name. Empty if the library cannot do the job.
using Settings = std::map<std::string, std::function<std::unique_ptr<Task>()>>;

/// `peer` is vecprop, eigen, openblas or fann. `backend` matters to vecprop alone.
[[nodiscard]] Settings settings_of(const std::string& peer, const Problem& problem,
                                   Execution execution);

[[nodiscard]] Settings eigen_settings(const Problem& problem, std::size_t threads);
[[nodiscard]] Settings openblas_settings(const Problem& problem, std::size_t threads);
[[nodiscard]] Settings fann_settings(const Problem& problem, std::size_t threads);

[[nodiscard]] std::string eigen_version();
[[nodiscard]] std::string openblas_version();

/// Answers the requests of workers.py, one line of JSON each, until standard input ends.
void serve(const std::string& peer, std::size_t threads);

}  // namespace vecprop::bench
