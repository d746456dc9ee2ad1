#include "engine/train/sweep.hpp"

#include "engine/parallel/reduce.hpp"
#include "engine/parallel/subnormals.hpp"

namespace vecprop {

using kernels::Goal;

template <Real T>
Sweep<T>::Sweep(const Layout<T>& layout, const kernels::Kernels<T>& kernels, Workers& workers,
                bool flush_subnormals)
    : layout_(layout),
      kernels_(kernels),
      workers_(workers),
      flush_subnormals_(flush_subnormals),
      parts_(workers.threads()) {}

template <Real T>
double Sweep<T>::run(const kernels::Examples& examples, const RowSet& rows, const T* parameters,
                     double* gradient) {
  const std::size_t tile_rows = layout_.tile_rows();
  const auto sum = [&](std::size_t begin, std::size_t end, std::size_t worker) {
    if (!parts_[worker]) {
      parts_[worker].emplace(
          Part{{layout_, kernels_, Use::gradient, tile_rows}, RowCursor(tile_rows)});
    }
    Part& part = *parts_[worker];
    if (gradient != nullptr) part.gradient.resize(layout_.size());
    part.loss = 0;
    part.goal = gradient != nullptr ? Goal::set_gradient : Goal::loss;
    const FlushSubnormals flush(flush_subnormals_);
    const kernels::Work<T> work = part.space.work(parameters);
    RowCursor& cursor = part.cursor;
    for (cursor.start(rows, begin, end); cursor.current().count > 0; cursor.advance()) {
      part.loss += kernels_.propagate(work, examples, cursor.current(), cursor.next(), part.goal,
                                      part.gradient.data());
      if (gradient != nullptr) part.goal = Goal::add_gradient;
    }
  };

  double loss = 0;
  const auto merge = [&](std::size_t worker) {
    const Part& part = *parts_[worker];
    loss += part.loss;
    if (part.goal == Goal::add_gradient) {
      kernels_.add_wide(layout_.size(), part.gradient.data(), gradient);
    }
  };
  // The same chunks with and without a gradient, so that both give the same loss.
  const std::size_t cost = 2 * layout_.row_cost() * rows.count() / rows.span();
  reduce(workers_, Chunks(rows.span(), tile_rows, cost), sum, merge);
  return loss;
}

template class Sweep<float>;
template class Sweep<double>;

}  // namespace vecprop
