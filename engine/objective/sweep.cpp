#include "engine/objective/sweep.hpp"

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
      scratch_(workers.threads()),
      parts_(slots_of(workers)) {}

template <Real T>
typename Sweep<T>::Sums Sweep<T>::run(const kernels::Examples& examples, const RowSet& rows,
                                      const T* parameters, Goal goal, const Pulse& pulse) {
  const std::size_t tile_rows = layout_.tile_rows();
  const auto sum = [&](const Chunk& chunk) {
    beat(pulse);
    std::optional<Scratch>& scratch = scratch_[chunk.worker];
    if (!scratch)
      scratch = Scratch{{layout_, kernels_, Use::gradient, tile_rows}, RowCursor(tile_rows)};
    Part& part = parts_[chunk.slot];
    if (goal != Goal::loss) part.gradient.resize(layout_.size());
    part.loss = 0;
    part.has_gradient = false;
    const FlushSubnormals flush(flush_subnormals_);
    const kernels::Work<T> work = scratch->space.work(parameters);
    RowCursor& cursor = scratch->cursor;
    for (cursor.start(rows, chunk.begin, chunk.end); cursor.current().count > 0; cursor.advance()) {
      part.loss +=
          kernels_.propagate(work, examples, cursor.current(), cursor.next(),
                             part.has_gradient ? Goal::add_gradient : goal, part.gradient.data());
      part.has_gradient = goal != Goal::loss;
    }
  };

  // The same chunks with and without a gradient, so that both give the same loss.
  const Chunks chunks(rows.span(), tile_rows, 2 * layout_.row_cost() * rows.count() / rows.span());
  if (chunks.count() == 1 && ranks().alone()) {
    sum({0, rows.span(), 0, 0});
    return {parts_[0].loss, parts_[0].gradient.data()};
  }
  total_.assign(goal == Goal::loss ? 1 : layout_.size() + 1, 0);
  const auto merge = [&](std::size_t slot) {
    const Part& part = parts_[slot];
    total_.back() += part.loss;
    if (part.has_gradient) kernels_.add_wide(layout_.size(), part.gradient.data(), total_.data());
  };
  reduce_shared(workers_, chunks, sum, merge, total_, pulse);
  return {total_.back(), total_.data()};
}

template class Sweep<float>;
template class Sweep<double>;

}  // namespace vecprop
