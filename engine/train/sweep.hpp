#pragma once

#include <optional>
#include <vector>

#include "engine/data/row_set.hpp"
#include "engine/network/workspace.hpp"
#include "engine/parallel/workers.hpp"
#include "kernels/table.hpp"

namespace vecprop {

/// Sums the loss, and its gradient, over any number of rows and threads. Parameters and gradients
/// are packed; Problem::factor makes means of the sums.
template <Real T>
class Sweep {
 public:
  /// The layout and the workers must outlive the sweep.
  Sweep(const Layout<T>& layout, const kernels::Kernels<T>& kernels, Workers& workers,
        bool flush_subnormals);

  [[nodiscard]] double loss(const kernels::Examples& examples, const RowSet& rows,
                            const T* parameters) {
    return run(examples, rows, parameters, nullptr);
  }
  double gradient(const kernels::Examples& examples, const RowSet& rows, const T* parameters,
                  AlignedVector<double>& gradient) {
    gradient.assign(layout_.size(), 0);
    return run(examples, rows, parameters, gradient.data());
  }

 private:
  /// One thread's memory.
  struct alignas(128) Part {
    Workspace<T> space;
    RowCursor cursor;
    AlignedVector<T> gradient = {};
    double loss = 0;
    kernels::Goal goal = kernels::Goal::loss;
  };

  double run(const kernels::Examples& examples, const RowSet& rows, const T* parameters,
             double* gradient);

  const Layout<T>& layout_;
  const kernels::Kernels<T>& kernels_;
  Workers& workers_;
  bool flush_subnormals_;
  std::vector<std::optional<Part>> parts_;
};

}  // namespace vecprop
