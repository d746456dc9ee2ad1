#pragma once

#include <cstddef>

#include "kernels/curvature.hpp"
#include "kernels/plan.hpp"

namespace vecprop::kernels {

/// How far `Kernels::propagate` goes.
enum class Goal {
  loss,
  deltas,  ///< leaves in the tile all that `gradient_lines` needs
  set_gradient,
  add_gradient,  ///< the same bits as setting another gradient and adding that
};

/// Some lines of a layer's parameters. A narrow layer is taken whole.
struct Lines {
  std::size_t first;
  std::size_t count;
};

/// velocity = momentum × velocity - rate × gradient; parameter = keep × parameter + velocity.
template <class T>
struct Descent {
  T rate;
  T momentum;
  T keep;
};

/// mean = beta1 × mean + gain1 × gradient; square = beta2 × square + gain2 × gradient²;
/// parameter = keep × parameter - rate × mean / (√square + epsilon).
template <class T>
struct AdamStep {
  T rate;
  T keep;
  T beta1;
  T gain1;
  T beta2;
  T gain2;
  T epsilon;
};

template <class T>
struct OnlineStep {
  T* parameters;            ///< those that the Work reads
  T* velocity;              ///< null: no momentum and no decay
  const Descent<T>* rules;  ///< two a layer: for its weights, then for its biases
  bool eager;               ///< errors go back through weights already updated for this row
};

/// The arithmetic of one back end in one number type. Losses and gradients are weighted sums over
/// rows and outputs, not yet means. `next` names the rows of the following call, to prefetch.
template <class T>
struct Kernels {
  /// A tile's lines must have room for a multiple of this many rows.
  std::size_t row_multiple;
  /// The rows that the register tile spans.
  std::size_t panel_rows;

  /// One tile. The results go to rows 0, 1, ... of `outputs`.
  void (*predict)(const Work<T>& work, const Columns& inputs, const Pick& rows, const Pick& next,
                  const OutputColumns& outputs);
  /// The first `count` rows with units in lanes, and with the same bits as `predict` gives.
  void (*predict_few)(const Work<T>& work, const Columns& inputs, std::size_t count,
                      const OutputColumns& outputs);

  /// After `predict` with Work::keep_slopes: the rows' derivatives by the inputs, output after
  /// output. Given `interleaved`, room for a line of the tile for each, they go input after input.
  void (*derive)(const Work<T>& work, std::size_t rows, const OutputColumns& derivatives,
                 T* interleaved);
  /// The same bits after `predict_few` of one row, in a workspace for `few_rows`. `transposed` has
  /// the weights from the last layer to the first, as one line a unit, padded to `line_values`.
  /// Here `interleaved` needs one value for each derivative.
  void (*derive_row)(const Work<T>& work, const T* transposed, const OutputColumns& derivatives,
                     T* interleaved);

  /// One tile, forward and back. Returns its loss.
  double (*propagate)(const Work<T>& work, const Examples& examples, const Pick& rows,
                      const Pick& next, Goal goal, T* gradient);
  /// The loss of a tile that `propagate` filled in parts, with the bits that the whole would give.
  double (*tile_loss)(const Work<T>& work, std::size_t rows);
  /// Sets or adds to a part of the gradient, from a tile of `rows` rows that holds its deltas.
  /// `part` points to where the first of the lines goes.
  void (*gradient_lines)(const Work<T>& work, std::size_t layer, std::size_t rows, Lines lines,
                         Goal goal, T* part);
  /// The same two for up to `few_rows` rows, with units in lanes. They add in another order.
  decltype(propagate) propagate_few;
  decltype(gradient_lines) gradient_few;
  /// One step of descent for each row. Returns the sum of the losses that the steps met.
  double (*online)(const Work<T>& work, const Examples& examples, const Pick& rows,
                   const Pick& next, const OnlineStep<T>& step);

  // Over aligned arrays whose `count` is a multiple of line_values.
  void (*descend)(const Descent<T>& step, std::size_t count, const T* gradient, T* parameters,
                  T* velocity);
  void (*adam)(const AdamStep<T>& step, std::size_t count, const T* gradient, T* parameters,
               T* mean, T* square);
  void (*add)(std::size_t count, const T* values, T* total);
  void (*add_wide)(std::size_t count, const T* values, double* total);

  /// One tile forward, and back once for each output. `deltas` gets a line for each unit, from the
  /// last layer to the first, output after output. They are scaled so that J'J is the Gauss-Newton
  /// curvature of the weighted cross-entropy or, for any other loss, half-SSE.
  void (*sensitivities)(const Work<T>& work, const Examples& examples, const Pick& rows, T* deltas);
  void (*add_pair_products)(const PairProducts<T>& job);
  void (*update_matrix)(const MatrixUpdate<T>& job);
  void (*substitute)(const Substitution<T>& job);

  /// Runs multiply-adds in registers, and returns the number of floating-point operations.
  double (*spin)(std::size_t rounds);
};

struct Table {
  Kernels<float> f32;
  Kernels<double> f64;
};

const Table& scalar_table();
/// Null if this CPU cannot run them.
const Table* avx2_table();
const Table* avx512_table();
const Table* neon_table();

}  // namespace vecprop::kernels
