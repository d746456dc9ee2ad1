#pragma once

#include <cstdint>
#include <ostream>
#include <vector>

#include "kernels/table.hpp"
#include "tests/kernels/layout.hpp"

namespace vecprop::kernels::testing {

struct NamedTable {
  const char* name;
  const Table* table;
};

/// Those that this CPU runs.
std::vector<NamedTable> simd_tables();

/// The seed gives the numbers, and also the way that the rows are stored, scaled, picked and
/// weighed.
struct Case {
  size_t inputs;
  std::vector<LayerSpec> layers;
  Loss loss;
  size_t rows;
  std::uint64_t seed;
};

std::ostream& operator<<(std::ostream& out, const Case& given);

/// Every width from 1 to 70 as inputs, hidden units and outputs; row counts around every edge of a
/// vector or a register tile; every activation with every loss; wide layers; and random shapes.
std::vector<Case> all_cases();

}  // namespace vecprop::kernels::testing
