#pragma once

#include "kernels/simd/shuffle.hpp"

// Between the caller's row-major arrays and the lines of a tile, scaling on the way.

namespace vecprop::kernels {
namespace {

VECPROP_INLINE size_t row_of(const Pick& rows, size_t i) {
  return rows.indices != nullptr ? rows.indices[i] : rows.first + i;
}

/// Calls `body` with the data as a pointer to its own number type.
template <class Void, class Body>
VECPROP_INLINE void with_data(const BasicColumns<Void>& columns, const Body& body) {
  constexpr bool fixed = std::is_const_v<Void>;
  if (columns.precision == Precision::f32) {
    body(static_cast<std::conditional_t<fixed, const float, float>*>(columns.data));
  } else {
    body(static_cast<std::conditional_t<fixed, const double, double>*>(columns.data));
  }
}

// In place, on f64 values or vectors of them.
constexpr auto scale = [](auto& raw, const auto& center, const auto& factor)
                           VECPROP_INLINED { raw = (raw - center) * factor; };
constexpr auto unscale = [](auto& value, const auto& center, const auto& factor)
                             VECPROP_INLINED { value = value * factor + center; };

template <class To, class V>
VECPROP_INLINE auto converted(const V& values) {
  return __builtin_convertvector(values, Vector<To, lanes_of<V>>);
}

/// Turns `lanes` rows of raw type S into vectors of one column each, or back.
template <class B, class S>
struct Transposer {
  using T = Value<B>;
  static constexpr size_t wide = sizeof(B) / sizeof(double);
  static constexpr size_t lanes = sizeof(T) == 8 ? wide : sizeof(B) / sizeof(S);
  using Raw = Vector<S, lanes>;
  static constexpr size_t group = group_of<Raw>;

  /// The row that lane `lane` of vector `vector` belongs to, when rows are `Width` wide.
  template <size_t Width>
  static constexpr size_t row_at(size_t vector, size_t lane) {
    return lane / group * group + (vector * group + lane % group) / Width;
  }

  /// `Piece` lanes are adjacent in memory; `row(i)` gives the address of the i-th row.
  template <size_t Width, size_t Piece, size_t Index, size_t First, size_t Count, class Row>
  VECPROP_INLINE static Vector<S, Count> collect(const Row& row) {
    if constexpr (Count == Piece) {
      return read<Vector<S, Count>>(row(row_at<Width>(Index, First)));
    } else if constexpr (Piece == 1) {
      return [&]<size_t... I>(std::index_sequence<I...>) VECPROP_INLINED {
        return Vector<S, Count>{*row(I)...};
      }(std::make_index_sequence<Count>{});
    } else {
      return join(collect<Width, Piece, Index, First, Count / 2>(row),
                  collect<Width, Piece, Index, First + Count / 2, Count / 2>(row));
    }
  }

  template <class To, class V, class Void, class Formula>
  VECPROP_INLINE static Vector<To, lanes> convert(const V& values,
                                                  const BasicColumns<Void>& columns, size_t column,
                                                  const Formula& formula) {
    if (columns.center == nullptr) return converted<To>(values);
    // A register at a time: GCC would pass a longer vector of f64 through the stack.
    const auto part = [&]<size_t First>() VECPROP_INLINED {
      auto wider = converted<double>(lanes_from<First, wide>(values));
      formula(wider, columns.center[column], columns.factor[column]);
      return converted<To>(wider);
    };
    if constexpr (lanes == wide) {
      return part.template operator()<0>();
    } else {
      return join(part.template operator()<0>(), part.template operator()<wide>());
    }
  }

  /// Moves Width columns from `column` on; over half of them must exist.
  template <size_t Width, size_t Piece, class Row>
  VECPROP_INLINE static void move(const Columns& from, size_t column, const Row& row, T* lines,
                                  size_t stride) {
    Raw vectors[Width];
    unroll<Width>([&](auto i)
                      VECPROP_INLINED { vectors[i] = collect<Width, Piece, i, 0, lanes>(row); });
    rows_to_columns<group>(vectors);
    unroll<Width>([&](auto i) VECPROP_INLINED {
      if (2 * i > Width && column + i >= from.count) return;
      if (i > 0) lines = opaque(lines + stride);
      write(lines, convert<T>(vectors[i], from, column + i, scale));
    });
  }

  template <size_t Width, size_t Piece, class Row>
  VECPROP_INLINE static void move(const OutputColumns& to, size_t column, const Row& row,
                                  const T* lines, size_t stride) {
    Raw vectors[Width] = {};
    unroll<Width>([&](auto i) VECPROP_INLINED {
      if (2 * i > Width && column + i >= to.count) return;
      if (i > 0) lines = opaque(lines + stride);
      vectors[i] = convert<S>(read<Vector<T, lanes>>(lines), to, column + i, unscale);
    });
    columns_to_rows<group>(vectors);
    // In the order of the rows, so that each covers what the one before wrote past its end.
    unroll<Width * lanes / Piece>([&](auto i) VECPROP_INLINED {
      constexpr size_t first_row = i * Piece / Width;
      constexpr size_t within = first_row % group * Width;
      constexpr size_t first = first_row / group * group + within % group;
      write(row(first_row), lanes_from<first, Piece>(vectors[within / group]));
    });
  }
};

/// Any rows of any width, from the `done`-th on. Lanes past the last row repeat it.
template <class B, class Void, class S, class Line>
[[gnu::noinline]] void transfer_rows(const BasicColumns<Void>& given, S* data, const Pick& rows,
                                     size_t done, Line* lines, size_t stride) {
  using Turn = Transposer<B, std::remove_const_t<S>>;
  const BasicColumns<Void> columns = given;
  constexpr size_t widest = least(Turn::group, 8);
  const size_t end = round_up(rows.count, std::is_const_v<Void> ? row_multiple<B> : Turn::lanes);
  for (; done < end; done += Turn::lanes) {
    S* starts[Turn::lanes];
    const auto find_starts = [&](const auto& row) VECPROP_INLINED {
      unroll<Turn::lanes>(
          [&](auto i) VECPROP_INLINED { starts[i] = data + row(done + i) * columns.stride; });
    };
    size_t reach = columns.count;
    if (done + Turn::lanes > rows.count) {
      S* const last = data + row_of(rows, rows.count - 1) * columns.stride;
      unroll<Turn::lanes>([&](auto i) VECPROP_INLINED { starts[i] = last; });
      for (size_t i = done; i + 1 < rows.count; ++i) {
        starts[i - done] = data + row_of(rows, i) * columns.stride;
      }
    } else if (const size_t* indices = rows.indices; indices != nullptr) {
      find_starts([&](size_t i) VECPROP_INLINED { return indices[i]; });
    } else {
      find_starts([first = rows.first](size_t i) VECPROP_INLINED { return first + i; });
      // A short row moves in one piece that reaches into the next row, as long as there is one.
      if (reach < widest && columns.stride == reach && done + Turn::lanes < rows.count) {
        reach = reach > 4 ? 8 : reach == 3 ? 4 : reach;
      }
    }
    size_t column = 0;
    for_each_width<widest>([&](auto width) VECPROP_INLINED {
      for (; column + width <= reach; column += width) {
        // Long rows have left the nearest caches again by now.
        if (width > 2 && column + 128 < columns.count) {
          unroll<width>([&](auto i) VECPROP_INLINED {
            __builtin_prefetch(opaque(+starts)[(column + i) % Turn::lanes] + column + 112);
          });
        }
        const auto row = [&](size_t i) VECPROP_INLINED { return opaque(+starts)[i] + column; };
        Turn::template move<width, width>(columns, column, row, lines + column * stride + done,
                                          stride);
      }
    });
  }
}

/// Up to this many values are read faster one by one than by moving whole vectors of rows.
constexpr size_t few_values = 16;

/// Each value goes to its own lane and all later ones, so lanes past the last row repeat it.
template <class B, class S, class T = Value<B>>
[[gnu::noinline]] void read_one_by_one(const Columns& from, const S* data, const Pick& rows,
                                       T* lines, size_t stride) {
  for (size_t column = 0; column < from.count; ++column, lines += stride) {
    const auto value_in = [&](size_t row) VECPROP_INLINED {
      const S raw = data[row_of(rows, row) * from.stride + column];
      if (from.center == nullptr) return B(static_cast<T>(raw));
      double value = raw;
      scale(value, from.center[column], from.factor[column]);
      return B(static_cast<T>(value));
    };
    B values = value_in(0);
    for (size_t row = 1; row < rows.count; ++row) {
      values = xsimd::select(lane_numbers<B>() < B(static_cast<T>(static_cast<int>(row))), values,
                             value_in(row));
    }
    store(lines, values);
    if constexpr (row_multiple < B >> B::size) store(lines + B::size, value_in(rows.count - 1));
  }
}

/// Replaces each NaN among the `count` values that were read from each column. This is a pass of
/// its own, so that rows without gaps pay nothing for it.
template <class T>
[[gnu::noinline]] void fill_gaps(const Columns& columns, T* lines, size_t count, size_t stride) {
  for (size_t column = 0; column < columns.count; ++column, lines += stride) {
    const T fill = static_cast<T>(columns.fill[column]);
    for (size_t i = 0; i < count; ++i) lines[i] = __builtin_isnan(lines[i]) ? fill : lines[i];
  }
}

/// Reads Columns into lines, or writes lines to OutputColumns.
template <class B, class Void, class Line>
void transfer(const BasicColumns<Void>& given, const Pick& rows, Line* lines, size_t stride) {
  with_data(given, [&]<class S>(S* data) VECPROP_INLINED {
    using Turn = Transposer<B, std::remove_const_t<S>>;
    if constexpr (std::is_const_v<Void>) {
      if (rows.count < B::size && rows.count * given.count <= few_values) {
        return read_one_by_one<B>(given, data, rows, lines, stride);
      }
    }
    size_t done = 0;
    // Short rows without gaps fill whole vectors, which tiny networks depend on.
    if (rows.indices == nullptr && given.stride == given.count) {
      const BasicColumns<Void> columns = given;
      const size_t whole = rows.count / row_multiple<B> * row_multiple<B>;
      for_each_width<least(Turn::group, 8)>([&](auto width) VECPROP_INLINED {
        if (columns.count != width) return;
        for (S* at = data + rows.first * width; done < whole; done += Turn::lanes) {
          const auto row = [&](size_t i) VECPROP_INLINED { return at + (done + i) * width; };
          Turn::template move<width, Turn::group>(columns, 0, row, lines + done, stride);
        }
      });
    }
    if (done < rows.count) transfer_rows<B>(given, data, rows, done, lines, stride);
  });
  if constexpr (std::is_const_v<Void>) {
    if (given.fill != nullptr) {
      fill_gaps(given, lines, round_up(rows.count, row_multiple<B>), stride);
    }
  }
}

/// One row's values, with units in lanes: `formula` of each, from one number type to another.
template <class B, class From, class To, class Void, class Formula>
VECPROP_INLINE void transfer_row(const From* from, To* to, const BasicColumns<Void>& columns,
                                 const Formula& formula) {
  constexpr size_t wide = sizeof(B) / sizeof(double);
  using Wide = Vector<double, wide>;
  const size_t count = columns.count;
  const double* center = columns.center;
  const double* factor = columns.factor;
  size_t at = 0;
  for (; at + wide <= count; at += wide) {
    Wide values = converted<double>(read<Vector<From, wide>>(from + at));
    if (center != nullptr) formula(values, read<Wide>(center + at), read<Wide>(factor + at));
    write(to + at, converted<To>(values));
  }
  for (; at < count; ++at) {
    if (center == nullptr) {
      to[at] = static_cast<To>(from[at]);
      continue;
    }
    double value = from[at];
    formula(value, center[at], factor[at]);
    to[at] = static_cast<To>(value);
  }
}

template <class B>
VECPROP_INLINE void read_row(const Columns& from, size_t row, Value<B>* to) {
  with_data(from, [&](const auto* data) VECPROP_INLINED {
    transfer_row<B>(data + row * from.stride, to, from, scale);
  });
  if (from.fill != nullptr) fill_gaps(from, to, 1, 1);
}

template <class B>
VECPROP_INLINE void write_row(const Value<B>* from, const OutputColumns& to, size_t row) {
  with_data(to, [&](auto* data) VECPROP_INLINED {
    transfer_row<B>(from, data + row * to.stride, to, unscale);
  });
}

}  // namespace
}  // namespace vecprop::kernels
