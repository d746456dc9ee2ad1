#include "kernels/assembly.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace vecprop::kernels {
namespace {

constexpr double to_be_filled = std::numeric_limits<double>::quiet_NaN();

double cell_of(const Assembly& assembly, const Field& field, std::size_t row) {
  return stored_value(assembly.stores[field.store], row, field.cell);
}

template <class T>
void assemble_row_of(const Columns& given, std::size_t row, T* to) {
  const Columns from = given;
  const Assembly& assembly = *from.assembly;
  const auto put = [&](std::size_t input, double value) {
    if (from.center != nullptr) value = (value - from.center[input]) * from.factor[input];
    to[input] =
        static_cast<T>(from.fill != nullptr && std::isnan(value) ? from.fill[input] : value);
  };
  for (const Field& field : std::span(assembly.fields, assembly.count)) {
    const double cell = cell_of(assembly, field, from.first_row + row);
    const std::size_t end = field.input + std::max<std::size_t>(field.categories, 1);
    if (field.categories == 0) {
      put(field.input, cell);
    } else {
      const double others = cell >= 0 ? 0 : to_be_filled;
      for (std::size_t input = field.input; input < end; ++input) put(input, others);
      if (cell >= 0) put(field.input + static_cast<std::size_t>(cell), 1);
    }
    if (field.indicator) put(end, std::isnan(cell) ? 1 : 0);
  }
}

}  // namespace

double assembled_input(const Assembly& assembly, std::size_t row, std::size_t input) {
  const std::span fields(assembly.fields, assembly.count);
  const Field& field = std::ranges::upper_bound(fields, input, {}, &Field::input)[-1];
  const double cell = cell_of(assembly, field, row);
  const std::size_t own = input - field.input;
  if (own == std::max<std::size_t>(field.categories, 1)) return std::isnan(cell) ? 1 : 0;
  if (field.categories == 0) return cell;
  if (std::isnan(cell) || cell == unknown_category) return to_be_filled;
  return cell == static_cast<double>(own) ? 1 : 0;
}

void assemble_row(const Columns& from, std::size_t row, float* to) {
  assemble_row_of(from, row, to);
}

void assemble_row(const Columns& from, std::size_t row, double* to) {
  assemble_row_of(from, row, to);
}

}  // namespace vecprop::kernels
