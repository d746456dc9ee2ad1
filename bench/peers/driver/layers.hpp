#pragma once

#include <cstddef>
#include <vector>

#include "bench/peers/driver/peers.hpp"
#include "bench/peers/driver/view.hpp"

namespace vecprop::bench {

/// c += a b, or c = a b if not `add`, where c runs down its columns. It is all that differs between
/// the Eigen peer and the OpenBLAS peer.
using Product = void (*)(const View& a, const View& b, const View& c, bool add);

/// Every chunk size and storage order of the hand-written loops over `product`.
[[nodiscard]] Settings layered_settings(const Problem& problem, std::size_t threads,
                                        Product product);

/// Adam's batches are small, so its threads are left to the matrix library. Other jobs split rows.
[[nodiscard]] inline int library_threads(const Problem& problem, std::size_t threads) {
  return problem.job == Job::adam ? static_cast<int>(threads) : 1;
}

/// Takes a chunk of rows through a network layer by layer, in memory that it keeps.
class Layers {
 public:
  /// With `row_major` a layer's values are stored row by row, and otherwise unit by unit.
  Layers(const Problem& problem, Product product, std::size_t chunk, bool row_major);

  void predict(float* parameters, std::size_t first, std::size_t count, float* outputs);
  /// The loss summed over the rows.
  double loss(float* parameters, std::size_t first, std::size_t count);
  /// Follows `loss` on the same rows, and adds half the gradient of a squared error, or all the
  /// gradient of a cross-entropy, to `gradient`.
  void backward(float* parameters, std::size_t first, std::size_t count, float* gradient);

 private:
  struct Stage {
    Eigen::Index inputs;
    Eigen::Index units;
    Activation activation;
    std::size_t offset;
    AlignedVector<float> values;
    AlignedVector<float> deltas;
    AlignedVector<float> gates;  ///< SiLU's sigmoid, which its slope needs

    [[nodiscard]] View weights(float* flat) const {
      return {flat + offset + units, inputs, units, true};
    }
    [[nodiscard]] Eigen::Map<Eigen::RowVectorXf> biases(float* flat) const {
      return {flat + offset, units};
    }
  };

  void forward(float* parameters, std::size_t first, std::size_t count, const View& outputs);
  void multiply(const View& a, const View& b, const View& c, bool add) const;
  static void activate(Stage& stage, const View& values);
  static void apply_slope(Stage& stage, Eigen::Index size);
  [[nodiscard]] View view(AlignedVector<float>& values, std::size_t count,
                          Eigen::Index units) const;

  const Problem& problem_;
  Product product_;
  bool row_major_;
  std::vector<Stage> stages_;
};

}  // namespace vecprop::bench
