#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <vector>

// What the C and the C++ side of the benchmark share. timing.py measures in the same way.

namespace vecprop::bench {

/// Prints the least seconds of a call, among those that fit into a twentieth of a second.
template <class Call>
void print_least_seconds(const Call& call) {
  double least = 1e9;
  double total = 0;
  for (int calls = 1; total < 0.05;) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) call();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    least = std::min(least, taken.count() / calls);
    total += taken.count();
    if (taken.count() < 1e-4) calls *= 2;  // so that reading the clock does not count
  }
  std::printf("%g\n", least);
}

inline std::vector<float> read_floats(const std::filesystem::path& path) {
  std::vector<float> values(std::filesystem::file_size(path) / sizeof(float));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()),
            static_cast<std::streamsize>(values.size() * sizeof(float)));
  return values;
}

}  // namespace vecprop::bench
