#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "engine/model/prepared.hpp"
#include "engine/model/votes.hpp"
#include "engine/network/workspace.hpp"

namespace vecprop {

/// Finds a model's derivatives on one thread. Scratch memory is made when it is first needed.
template <Real T>
class Differentiator {
 public:
  /// The model must outlive it.
  Differentiator(const Model& model, const kernels::Kernels<T>& kernels);

  /// Makes now all the memory that any call needs.
  void reserve();
  /// As Model::derivatives, whose sizes the caller has checked.
  void run(const MatrixView& inputs, const MutableMatrixView& results,
           const MutableMatrixView& outputs);

 private:
  struct Scratch {
    std::optional<Workspace<T>> space;
    kernels::Work<T> predicting = {};
    kernels::Work<T> deriving = {};
    std::vector<kernels::LayerPlan> mirror;
    AlignedVector<T> interleaved;
    Votes outputs;
    Votes results;
  };

  void make(Scratch& scratch, std::size_t rows);
  /// One member's outputs and derivatives.
  void ask(Scratch& scratch, std::size_t member, const MatrixView& inputs,
           const kernels::Pick& rows, const kernels::Pick& next, const MutableMatrixView& results,
           const MutableMatrixView& outputs);
  /// One row, or a tile of them.
  void consult(const MatrixView& inputs, const kernels::Pick& rows, const kernels::Pick& next,
               const MutableMatrixView& results, const MutableMatrixView& outputs);

  const Model::Prepared& prepared_;
  const Packed<T>& packed_;
  const Transposed<T>& transposed_;
  const kernels::Kernels<T>& kernels_;
  std::size_t inputs_;
  std::size_t outputs_;
  bool scores_;
  bool in_mirror_;
  bool one_member_;  ///< so the kernels write into the caller's arrays
  std::size_t tile_rows_;
  std::size_t most_alone_;  ///< rows that are faster one by one
  Scratch row_;
  Scratch tile_;
};

}  // namespace vecprop
