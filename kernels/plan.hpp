#pragma once

#include <cstddef>

#include "vecprop/functions.hpp"

// Where the kernels find things. These are plain aggregates without member functions, because
// files built for different instruction sets must share no code.

namespace vecprop::kernels {

/// The values in a cache line, which no vector exceeds. Each part of the parameters and of a
/// workspace starts at a multiple of this, and is padded to one with zeros.
template <class T>
inline constexpr std::size_t line_values = 64 / sizeof(T);

/// The most rows that `Kernels::predict_few` and `propagate_few` take.
inline constexpr std::size_t few_rows = 8;

struct LayerPlan {
  std::size_t inputs;
  std::size_t units;
  Activation activation;

  /// The weights are a matrix with lines `stride` apart: one line an input, and the biases as one
  /// more line. A narrow layer has too few units to fill a vector, so it has one line a unit.
  bool narrow;
  std::size_t stride;
  std::size_t weights;
  std::size_t biases;

  /// The gradient is cheaper as dot products along the tile than as a product with flipped deltas.
  bool dotted;

  // Offsets in the workspace. In a tile, each input and unit has a line with its value in every
  // row, and when training a line of ones follows the inputs. Otherwise a row's values are
  // adjacent.
  std::size_t in;
  std::size_t out;
  std::size_t deltas;   ///< the loss's derivatives by the weighted sums; may be `out`
  std::size_t slopes;   ///< `out`, which gives most slopes; SiLU stores its own
  std::size_t flipped;  ///< the deltas again, row by row, `stride` apart
};

struct Plan {
  const LayerPlan* layers;
  std::size_t depth;
  std::size_t stride;  ///< between the lines of a tile, or else between rows
  std::size_t targets;
  std::size_t row_weights;  ///< and afterwards each row's weighted loss
  std::size_t spare;        ///< outside tiles: room for 3 × outputs vectors, for softmax
};

/// A network at work on one thread.
template <class T>
struct Work {
  Plan plan;
  const T* parameters;
  T* space;
  /// For Goal::deltas: threads may fill one tile in parts that start at multiples of 16 rows.
  std::size_t first_row = 0;
  /// Predictions leave SiLU's slopes for `derive` and `derive_row`. Needs a plan for training.
  bool keep_slopes = false;
};

struct Assembly;

/// Row-major raw values. Reading gives (raw - center) × factor and writing stores
/// value × factor + center, both computed in f64; without a center, values pass unchanged.
template <class Void>
struct BasicColumns {
  Void* data;
  Precision precision;
  std::size_t count;
  std::size_t stride;
  const double* center;
  const double* factor;
  /// For rows with gaps: what reading gives for a NaN in each column, scaled already.
  const double* fill = nullptr;
  /// For a network's inputs, in place of `data`: its rows from `first_row` on.
  const Assembly* assembly = nullptr;
  std::size_t first_row = 0;
};
using Columns = BasicColumns<const void>;
using OutputColumns = BasicColumns<void>;

/// The rows `indices[0 .. count)`, or without indices `count` rows from `first` on.
struct Pick {
  std::size_t first;
  std::size_t count;
  const std::size_t* indices;
};

/// Labelled rows, and how their error is measured.
struct Examples {
  Columns inputs;
  Columns targets;
  Columns weights;  ///< without data, each row weighs 1
  bool classes;     ///< the targets are one column of class numbers
  Loss loss;
};

}  // namespace vecprop::kernels
