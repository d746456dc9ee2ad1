#pragma once

#include <gtest/gtest.h>

#include "tests/kernels/problem.hpp"

namespace vecprop::kernels::testing {

/// Calls `check(kernels)` for both precisions of each SIMD table, and of the reference if asked.
template <class Check>
void for_each_table(bool with_reference, const Check& check) {
  std::vector<NamedTable> tables = simd_tables();
  if (with_reference) tables.push_back({"scalar", &scalar_table()});
  if (tables.empty()) GTEST_SKIP() << "this CPU runs no SIMD table";
  for (const NamedTable& named : tables) {
    SCOPED_TRACE(named.name);
    {
      SCOPED_TRACE("f32");
      check(named.table->f32);
    }
    SCOPED_TRACE("f64");
    check(named.table->f64);
  }
}

}  // namespace vecprop::kernels::testing
