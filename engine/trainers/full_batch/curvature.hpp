#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/data/row_set.hpp"
#include "engine/network/workspace.hpp"
#include "engine/parallel/workers.hpp"
#include "engine/trainers/full_batch/square_matrix.hpp"

namespace vecprop {

/// Sums J'J over any number of rows and threads, in memory that the rows have no part in.
/// kernels/curvature.hpp gives the method.
template <Real T>
class Curvature {
 public:
  /// The arguments must outlive it.
  Curvature(const Layout<T>& layout, const kernels::Kernels<T>& kernels, Workers& workers,
            const Pulse& pulse);

  /// Fills the upper half of `matrix`, in the order of Network::parameters, from packed parameters.
  void sum(const kernels::Examples& examples, const RowSet& rows, const T* parameters,
           SquareMatrix& matrix);

 private:
  /// The sums that join the parameters of two layers.
  struct Block {
    std::size_t earlier;
    std::size_t later;
    std::size_t input_pairs;
    std::size_t delta_pairs;
    bool deltas_in_lanes;
    std::size_t stride;
    std::size_t offset;
  };
  struct alignas(128) Scratch {
    Workspace<T> space;
    RowCursor cursor;
    AlignedVector<T> deltas = {};
    AlignedVector<T> pairs = {};
  };

  void plan_block(std::size_t earlier, std::size_t later);
  [[nodiscard]] Scratch& scratch_of(std::size_t worker);
  void add_tile(const kernels::Work<T>& work, Scratch& scratch, std::size_t rows, T* sums) const;
  void place(const Block& block);

  const Layout<T>& layout_;
  const kernels::Kernels<T>& kernels_;
  const Pulse& pulse_;
  std::vector<std::size_t> first_parameter_;  ///< of each layer
  std::vector<std::size_t> first_delta_;      ///< of each layer, among an output's lines
  std::size_t units_ = 0;
  std::vector<Block> blocks_;
  std::size_t size_ = 0;
  std::size_t parameters_ = 0;
  /// Where the sums have each entry of the upper half, line by line.
  std::vector<std::uint32_t> places_;
  std::optional<Workers> fewer_workers_;
  Workers* workers_;
  std::vector<std::optional<Scratch>> scratch_;
  std::vector<AlignedVector<T>> parts_;
  AlignedVector<double> total_;
};

/// The bytes that Levenberg-Marquardt takes on one thread, at most.
[[nodiscard]] double curvature_bytes(const Shape& shape);

}  // namespace vecprop
