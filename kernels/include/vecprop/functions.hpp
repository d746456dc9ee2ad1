#pragma once

namespace vecprop {

/// What a unit applies to its weighted sum. Softmax acts on a whole layer, and only on the last.
enum class Activation { linear, sigmoid, tanh, relu, silu, softmax };

/// The error that training lowers, on scaled targets. With e = output - target:
enum class Loss {
  mse,            ///< mean of e² over rows and outputs
  half_sse,       ///< ½ Σ e² over rows and outputs: a sum, as in the textbooks
  mae,            ///< mean of |e|
  huber,          ///< mean of ½ e² up to |e| = 1, and of |e| - ½ beyond
  cross_entropy,  ///< mean over rows; needs softmax or sigmoid outputs
};

/// The number type of a network's weights and arithmetic, or of an array.
enum class Precision { f32, f64 };

}  // namespace vecprop
