#include "engine/train/runs/outcome.hpp"

#include "engine/backend.hpp"
#include "engine/io/archive.hpp"

namespace vecprop {

void visit(Archive& archive, Epoch& epoch) {
  archive(epoch.number, epoch.loss, epoch.validation_loss, epoch.seconds);
}

void visit(Archive& archive, Outcome& outcome) {
  archive(outcome.stop, outcome.epochs, outcome.best_epoch, outcome.loss, outcome.seconds,
          outcome.history, outcome.effective_parameters);
  archive.require(outcome.stop >= Stop::goal && outcome.stop < Stop::interrupted);
  with_precision(outcome.network.precision(), [&]<class T>(T) {
    std::span<T> parameters = outcome.network.parameters<T>();
    archive.sized(parameters);
  });
}

}  // namespace vecprop
