#include "vecprop/train.hpp"

#include "engine/backend.hpp"
#include "engine/train/checkpoint/identity.hpp"
#include "engine/train/fit.hpp"

namespace vecprop {

TrainResult train(const TrainData& data, const TrainOptions& options, Execution execution,
                  const Callback& callback, const Checkpointing& checkpointing) {
  check_options(options);
  const kernels::Table& table = table_of(execution.backend);
  Workers workers(execution.threads);
  const CheckedData checked = checked_data(data, options, workers);
  CheckpointSlot checkpoint;
  if (!checkpointing.file.empty()) {
    checkpoint =
        CheckpointSlot(checkpointing, identity_of(data, options, execution.backend, workers));
  }
  TrainResult result =
      fit(checked, options, Resources{table, workers, callback, checkpoint}.within(options.time));
  result.checkpoint_error = checkpoint.flush();
  result.resumed = checkpoint.resumed();
  result.backend = resolve_backend(execution.backend);
  return result;
}

}  // namespace vecprop
