#pragma once

#include <cstddef>
#include <string>

#include "vecprop/aligned.hpp"
#include "vecprop/functions.hpp"
#include "vecprop/network.hpp"

namespace vecprop::bench {

enum class Job {
  predict,   ///< all rows in one call
  row,       ///< one row a call
  error,     ///< the loss over all rows
  gradient,  ///< the loss and its gradient over all rows
  adam,      ///< an epoch of Adam
  online,    ///< an epoch of gradient descent on ½ Σ e², one row a step
};

/// Throws std::out_of_range for a word that names no job.
[[nodiscard]] Job parse_job(const std::string& word);

/// From sizes such as "8-32-32-1". The output layer is linear or softmax.
[[nodiscard]] Shape parse_shape(const std::string& sizes, Activation hidden, bool softmax = false);

/// The step size of Adam and of online training.
inline constexpr float learning_rate = 1e-3F;

/// What to time.
struct Case {
  Shape shape;
  Job job = Job::predict;
  std::size_t rows = 0;
  std::size_t batch = 32;
  Precision precision = Precision::f32;
  bool shuffle = false;

  [[nodiscard]] bool classifies() const {
    return shape.layers.back().activation == Activation::softmax;
  }
  [[nodiscard]] std::size_t target_columns() const { return classifies() ? 1 : shape.outputs(); }
  /// Of the matrix products alone, with a multiply-add as two operations.
  [[nodiscard]] double flops_per_row() const;
};

/// A power of two of rows whose f32 inputs take at least 4 MiB, which is more than an L2 cache.
[[nodiscard]] std::size_t default_rows(const Shape& shape);

/// A case with its seeded weights and row-major rows.
struct Problem : Case {
  explicit Problem(const Case& what);

  AlignedVector<float> parameters;  ///< laid out as Network::parameters
  AlignedVector<float> inputs;
  AlignedVector<float> targets;  ///< class numbers under a softmax
};

}  // namespace vecprop::bench
