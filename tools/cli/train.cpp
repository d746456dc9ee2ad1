// The commands that make a model from a table: train and search.

#include <utility>

#include "tools/cli/json.hpp"
#include "tools/cli/training.hpp"
#include "tools/cli/training_text.hpp"

namespace vecprop::cli {

int run_train(const Arguments& arguments) {
  check_options(arguments.training);
  Training training(arguments);
  const TrainResult result = training.run([&](const TrainData& data, const Callback& callback) {
    return train(data, arguments.training, arguments.execution, callback, arguments.checkpointing);
  });
  training.save(result.model);
  training.report(result);
  if (arguments.json) print_json(training_json(result));
  training.describe(result);
  return 0;
}

int run_search(const Arguments& arguments) {
  check_options(arguments.training, arguments.search);
  Training training(arguments);
  const SearchResult result = training.run([&](const TrainData& data, const Callback& callback) {
    const auto until_next_signal = [&, first = true](const Progress& progress) mutable {
      if (std::exchange(first, false)) Interruption::forget();
      return callback(progress);
    };
    return search(data, arguments.training, arguments.search, arguments.execution, callback,
                  arguments.checkpointing, until_next_signal);
  });
  training.save(result.best.model);
  training.report(result);
  if (arguments.json) print_json(search_json(result));
  training.say(ranking_text(result));
  training.describe(result.best, &result);
  return 0;
}

}  // namespace vecprop::cli
