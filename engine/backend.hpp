#pragma once

#include "kernels/table.hpp"
#include "vecprop/execution.hpp"
#include "vecprop/matrix.hpp"

namespace vecprop {

/// Throws UsageError if this CPU cannot run the back end.
[[nodiscard]] const kernels::Table& table_of(Backend backend);

template <Real T>
[[nodiscard]] const kernels::Kernels<T>& kernels_in(const kernels::Table& table) {
  if constexpr (precision_of<T> == Precision::f32) {
    return table.f32;
  } else {
    return table.f64;
  }
}

/// Calls `body` with a float or a double, whose type selects a template.
template <class Body>
decltype(auto) with_precision(Precision precision, const Body& body) {
  return precision == Precision::f32 ? body(float{}) : body(double{});
}

}  // namespace vecprop
