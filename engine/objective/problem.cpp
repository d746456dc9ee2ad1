#include "engine/objective/problem.hpp"

#include <fmt/format.h>

#include "engine/model/prepared.hpp"
#include "vecprop/error.hpp"
#include "vecprop/names.hpp"

namespace vecprop {

void check_loss(Loss loss, Activation output) {
  if (loss == Loss::cross_entropy && output != Activation::softmax &&
      output != Activation::sigmoid) {
    throw UsageError(
        fmt::format("cross-entropy needs softmax or sigmoid outputs, not {}", name_of(output)));
  }
}

Problem::Problem(const Model& model, const Sample& sample, Loss loss, Workers& workers)
    : model_(model),
      rows_(sample.rows),
      terms_(loss == Loss::cross_entropy ? 1 : static_cast<double>(model.outputs())),
      mean_weight_(mean_weight(sample, workers)),
      weights_({{0}, {mean_weight_}}),
      examples_{.inputs = model.prepared().inputs.reading(sample.source.inputs),
                .targets = model.prepared().outputs.reading(sample.source.targets),
                .weights = weights_.reading(sample.source.weights),
                .classes = model.schema().task() == Task::classify,
                .loss = loss} {
  check_loss(loss, model.network().shape().layers.back().activation);
}

}  // namespace vecprop
