#pragma once

#include <memory>

#include "engine/data/row_set.hpp"
#include "engine/io/archive.hpp"
#include "engine/trainers/context.hpp"
#include "engine/trainers/rates.hpp"

namespace vecprop {

/// The part of a trainer that changes the parameters. The training loop owns all else.
template <Real T>
class Learner {
 public:
  virtual ~Learner() = default;

  /// The rows that one step takes from the cursor.
  [[nodiscard]] virtual std::size_t step_rows() const = 0;
  /// Takes the steps, on packed parameters. Returns the kernels' sum of the losses that they met.
  virtual double learn(RowCursor& cursor, const Stretch& stretch, T* parameters) = 0;
  /// All that it carries from one stretch to the next.
  virtual void visit(Archive& archive) = 0;
};

/// Steepest descent after every row (Rumelhart, Hinton and Williams, 1986).
template <Real T>
[[nodiscard]] std::unique_ptr<Learner<T>> online_learner(const TrainerContext<T>& context);

/// A step of the options' update rule after every batch.
template <Real T>
[[nodiscard]] std::unique_ptr<Learner<T>> batch_learner(const TrainerContext<T>& context);

}  // namespace vecprop
