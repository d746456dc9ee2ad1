#pragma once

#include "kernels/assembly.hpp"
#include "kernels/simd/transfer.hpp"

// Reads the inputs of a network, whether they lie side by side or are assembled from fields.

namespace vecprop::kernels {
namespace {

/// `count` columns of one of the stores of `inputs`, from its first row and the column `cell` on.
VECPROP_INLINE Columns stored(const Columns& inputs, size_t store, size_t cell, size_t count) {
  Columns part = inputs.assembly->stores[store];
  with_data(part, [&](const auto* data) VECPROP_INLINED {
    part.data = data + inputs.first_row * part.stride + cell;
  });
  part.count = count;
  return part;
}

/// A mask of the lanes that are not NaN.
template <class V>
VECPROP_INLINE auto is_number(const V& values) {
  return values == values;  // NOLINT(misc-redundant-expression)
}

/// Turns a field's raw cells in `rows` rows into the lines of its inputs.
template <class B>
struct Expander {
  using T = Value<B>;
  static constexpr size_t wide = sizeof(B) / sizeof(double);
  using Wide = Vector<double, wide>;

  const Columns& from;
  T* lines;
  size_t stride;
  size_t rows;

  VECPROP_INLINE void expand(const Field& field, const double* cells) const {
    if (field.categories == 0) {
      values(field.input, cells);
    } else {
      categories(field, cells);
    }
    if (!field.indicator) return;
    const size_t input = field.input + (field.categories == 0 ? 1 : field.categories);
    const Wide present = Wide{} + scaled(input, 0);
    const Wide missing = Wide{} + scaled(input, 1);
    map(cells, input,
        [&](Wide cell) VECPROP_INLINED { return is_number(cell) ? present : missing; });
  }

 private:
  [[nodiscard]] VECPROP_INLINE double scaled(size_t input, double raw) const {
    if (from.center != nullptr) scale(raw, from.center[input], from.factor[input]);
    return raw;
  }

  [[nodiscard]] VECPROP_INLINE double fill(size_t input) const {
    return from.fill != nullptr ? from.fill[input] : __builtin_nan("");
  }

  template <class Formula>
  VECPROP_INLINE void map(const double* cells, size_t input, const Formula& formula) const {
    T* const line = lines + input * stride;
    for (size_t i = 0, end = rows; i < end; i += wide) {
      write(line + i, converted<T>(formula(read<Wide>(cells + i))));
    }
  }

  VECPROP_INLINE void values(size_t input, const double* cells) const {
    const double center = from.center != nullptr ? from.center[input] : 0;
    const double factor = from.center != nullptr ? from.factor[input] : 1;
    const double gap = fill(input);
    map(cells, input, [&](Wide value) VECPROP_INLINED {
      scale(value, center, factor);
      return is_number(value) ? value : gap;
    });
  }

  /// The numbers wait in the first line, which is therefore written last.
  VECPROP_INLINE void categories(const Field& field, const double* cells) const {
    map(cells, field.input, [](Wide cell) VECPROP_INLINED { return cell; });
    const T* const numbers = lines + field.input * stride;
    for (size_t category = field.categories; category-- > 0;) {
      const size_t input = field.input + category;
      const auto own = as<Native<B>>(splat<B>(scaled(input, 1)));
      const auto other = as<Native<B>>(splat<B>(scaled(input, 0)));
      const auto gap = as<Native<B>>(splat<B>(fill(input)));
      T* const line = lines + input * stride;
      for (size_t i = 0, end = rows; i < end; i += B::size) {
        const auto number = read<Native<B>>(numbers + i);
        const Native<B> known = number == static_cast<T>(category) ? own : other;
        write(line + i, number >= 0 ? known : gap);
      }
    }
  }
};

/// Neighbouring cells are transposed together, as they are, and expanded from the nearest cache.
template <class B>
[[gnu::noinline]] void assemble(const Columns& from, const Pick& rows, Value<B>* lines,
                                size_t stride) {
  using Doubles = xsimd::batch<double, typename B::arch_type>;
  constexpr size_t most_fields = 8;
  constexpr size_t most_rows = 256;
  constexpr size_t ahead = 3 * most_fields;
  alignas(64) double cells[most_fields * most_rows];
  const Field* const end = from.assembly->fields + from.assembly->count;
  for (size_t done = 0; done < rows.count; done += most_rows) {
    const Pick part{rows.first + done, least(rows.count - done, most_rows),
                    rows.indices != nullptr ? rows.indices + done : nullptr};
    const Expander<B> expander{from, lines + done, stride, round_up(part.count, row_multiple<B>)};
    for (const Field* field = from.assembly->fields; field != end;) {
      size_t count = 1;
      while (count < most_fields && field + count != end && field[count].store == field->store &&
             field[count].cell == field->cell + count) {
        ++count;
      }
      const Columns run = stored(from, field->store, field->cell, count);
      with_data(run, [&](const auto* data) VECPROP_INLINED {
        // Long rows have left the nearest caches since the lookahead.
        if (field->cell + ahead < from.assembly->stores[field->store].count && count > 4) {
          for (size_t i = 0; i < part.count; ++i) {
            __builtin_prefetch(data + row_of(part, i) * run.stride + ahead, 0, 2);
          }
        }
        transfer_rows<Doubles>(run, data, part, 0, +cells, expander.rows);
      });
      for (size_t i = 0; i < count; ++i) expander.expand(*field++, cells + i * expander.rows);
    }
  }
}

/// Into the lines of a tile.
template <class B>
VECPROP_INLINE void gather(const Columns& inputs, const Pick& rows, Value<B>* lines,
                           size_t stride) {
  if (inputs.assembly != nullptr) [[unlikely]] {
    return assemble<B>(inputs, rows, lines, stride);
  }
  transfer<B>(inputs, rows, lines, stride);
}

/// With units in lanes.
template <class B>
VECPROP_INLINE void gather_row(const Columns& inputs, size_t row, Value<B>* to) {
  if (inputs.assembly != nullptr) [[unlikely]] {
    return assemble_row(inputs, row, to);
  }
  read_row<B>(inputs, row, to);
}

}  // namespace
}  // namespace vecprop::kernels
