#pragma once

#include <cstddef>
#include <memory>

#include "kernels/table.hpp"
#include "vecprop/model.hpp"

namespace vecprop {

/// A model at work on one back end. Scratch memory is made when it is first needed.
class Inference {
 public:
  [[nodiscard]] static std::unique_ptr<Inference> make(const Model& model,
                                                       const kernels::Table& table,
                                                       std::size_t threads);
  virtual ~Inference() = default;

  /// Makes now all the memory that one thread needs.
  virtual void reserve() = 0;
  virtual void predict(const MatrixView& inputs, const MutableMatrixView& outputs) = 0;
  virtual void spread(const MatrixView& inputs, const MutableMatrixView& spreads,
                      const MutableMatrixView& outputs) = 0;
  virtual void derivatives(const MatrixView& inputs, const MutableMatrixView& results,
                           const MutableMatrixView& outputs) = 0;

  [[nodiscard]] virtual std::size_t tile_rows() const = 0;
  [[nodiscard]] virtual std::size_t row_cost() const = 0;
  /// At most `tile_rows` rows, to rows 0, 1, ... of `outputs`, with that worker's scratch memory.
  virtual void predict_tile(std::size_t worker, const MatrixView& inputs, const kernels::Pick& rows,
                            const kernels::Pick& next, const MutableMatrixView& outputs) = 0;
};

}  // namespace vecprop
