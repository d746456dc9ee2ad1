#pragma once

#include "engine/trainers/mini_batch/learner.hpp"

namespace vecprop {

/// Lets `learner` move a copy of the parameters, and shows the loop their running mean over about
/// the options' number of steps (Polyak and Juditsky, 1992). The mean leaves out the noise of the
/// last batches, so an early epoch can win the validation though its rate was still high.
template <Real T>
[[nodiscard]] std::unique_ptr<Learner<T>> averaging(std::unique_ptr<Learner<T>> learner,
                                                    const TrainerContext<T>& context);

}  // namespace vecprop
