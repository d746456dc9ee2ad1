#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include "vecprop/execution.hpp"
#include "vecprop/matrix.hpp"
#include "vecprop/model.hpp"

namespace vecprop {

enum class Job {
  predict,
  error,     ///< the loss over all rows
  gradient,  ///< the loss and its gradient over all rows
  train,     ///< an epoch of Adam on shuffled rows
};

/// The multiplications and additions of the matrix products alone.
[[nodiscard]] double flops_per_row(const Shape& shape, Job job);

struct Throughput {
  double rows_per_second = 0;
  double flops_per_second = 0;  ///< as `flops_per_row` counts them
};

struct TimingOptions {
  double seconds = 0.2;     ///< for which the job is repeated, after one pass to warm up
  std::size_t batch = 256;  ///< of Job::train
};

/// Times `job` through the public interface, and gives the speed of the median pass over `rows`.
[[nodiscard]] Throughput measure_throughput(const Model& model, const RowSource& rows, Job job,
                                            Execution execution = {},
                                            const TimingOptions& options = {});

/// The loss that the model was trained on or, failing that, the usual one of its task.
[[nodiscard]] Loss loss_of(const Model& model);

/// A model with random weights. `sizes` holds the inputs and then each layer's units; the hidden
/// layers have `activation`, and the last is linear.
[[nodiscard]] Model random_model(const std::vector<std::size_t>& sizes, Activation activation,
                                 Precision precision, std::uint64_t seed);

/// Random labelled rows in the range and the precision that a model expects.
class RandomRows {
 public:
  RandomRows(const Model& model, std::size_t count, std::uint64_t seed);

  /// Valid while this object lives.
  [[nodiscard]] RowSource rows() const;

 private:
  std::size_t count_;
  std::variant<std::vector<float>, std::vector<double>> inputs_;
  std::variant<std::vector<float>, std::vector<double>> targets_;
};

/// A number of rows for timing: past the L2 cache, unless a pass would then take too long.
[[nodiscard]] std::size_t rows_for_timing(const Model& model, Backend backend);

}  // namespace vecprop
