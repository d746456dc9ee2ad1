// Prints a digest of the predicted bits of each test case. The lines are the same on every machine,
// so two builds can be compared. Fails if the SIMD tables of this CPU differ among themselves.
#include <bit>
#include <iostream>

#include "tests/kernels/problem.hpp"

namespace vecprop::kernels::testing {
namespace {

template <class T>
std::uint64_t digest(const Kernels<T>& kernels, const Case& given) {
  const Problem<T> problem(given);
  std::uint64_t state = 0;
  for (const double value : problem.predict(kernels, problem.pick(problem.rows))) {
    state = mix(state ^ std::bit_cast<std::uint64_t>(value));
  }
  return state;
}

int print_digests() {
  const std::vector<NamedTable> tables = simd_tables();
  if (tables.empty()) {
    std::cerr << "this CPU runs no SIMD table\n";
    return 77;
  }
  for (const Case& given : all_cases()) {
    const auto digests = [&](const NamedTable& named) {
      return std::pair(digest(named.table->f32, given), digest(named.table->f64, given));
    };
    const auto first = digests(tables.front());
    std::cout << given << ": " << first.first << ' ' << first.second << '\n';
    if (digests(tables.back()) != first) {
      std::cerr << tables.back().name << " differs from " << tables.front().name << '\n';
      return 1;
    }
  }
  return 0;
}

}  // namespace
}  // namespace vecprop::kernels::testing

int main() { return vecprop::kernels::testing::print_digests(); }
