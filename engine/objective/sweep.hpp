#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "engine/data/row_set.hpp"
#include "engine/network/workspace.hpp"
#include "engine/parallel/pulse.hpp"
#include "engine/parallel/workers.hpp"
#include "kernels/table.hpp"

namespace vecprop {

/// Sums the loss, and its gradient, over any number of rows, threads and ranks. Parameters and
/// gradients are packed; Problem::factor makes means of the sums.
template <Real T>
class Sweep {
 public:
  /// The layout and the workers must outlive the sweep.
  Sweep(const Layout<T>& layout, const kernels::Kernels<T>& kernels, Workers& workers,
        bool flush_subnormals);

  struct Sums {
    double loss;
    /// In f64 if it took more than one chunk. Valid until the sweep's next call.
    std::variant<const float*, const double*> gradient;
  };

  [[nodiscard]] double loss(const kernels::Examples& examples, const RowSet& rows,
                            const T* parameters) {
    return run(examples, rows, parameters, kernels::Goal::loss, {}).loss;
  }
  [[nodiscard]] Sums gradient(const kernels::Examples& examples, const RowSet& rows,
                              const T* parameters, const Pulse& pulse = {}) {
    return run(examples, rows, parameters, kernels::Goal::set_gradient, pulse);
  }

 private:
  struct alignas(128) Scratch {
    Workspace<T> space;
    RowCursor cursor;
  };
  /// The sums over one chunk.
  struct alignas(128) Part {
    AlignedVector<T> gradient;
    double loss = 0;
    bool has_gradient = false;
  };

  Sums run(const kernels::Examples& examples, const RowSet& rows, const T* parameters,
           kernels::Goal goal, const Pulse& pulse);

  const Layout<T>& layout_;
  const kernels::Kernels<T>& kernels_;
  Workers& workers_;
  bool flush_subnormals_;
  std::vector<std::optional<Scratch>> scratch_;
  std::vector<Part> parts_;
  AlignedVector<double> total_;  ///< any gradient, and then the loss
};

}  // namespace vecprop
