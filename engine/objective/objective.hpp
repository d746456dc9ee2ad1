#pragma once

#include <span>

#include "engine/backend.hpp"
#include "engine/objective/problem.hpp"
#include "engine/objective/sweep.hpp"

namespace vecprop {

/// A sweep over one problem, in terms of flat parameters and the finished loss.
template <Real T>
class FlatObjective {
 public:
  FlatObjective(const Model& model, const RowSource& rows, Loss loss, const kernels::Table& table,
                std::size_t threads, bool flush_subnormals)
      : workers_(threads),
        sample_(checked_sample(rows, model.schema(), "data", workers_)),
        problem_(model, sample_, loss, workers_),
        count_(model.network().shape().parameter_count()),
        layout_(model.network().shape()),
        sweep_(layout_, kernels_in<T>(table), workers_, flush_subnormals) {}

  [[nodiscard]] double loss(std::span<const T> parameters);
  double gradient(std::span<const T> parameters, std::span<T> gradient);

  [[nodiscard]] const Problem& problem() const { return problem_; }

 private:
  void check_size(std::size_t size) const;

  Workers workers_;
  Sample sample_;
  Problem problem_;
  std::size_t count_;
  Layout<T> layout_;
  Sweep<T> sweep_;
  AlignedVector<T> packed_;
};

}  // namespace vecprop
