#include <cstdio>
#include <vector>

#include <vecprop/train.hpp>

// Learns exclusive or, and prints the loss on the way.
int main() {
  const float bits[] = {0, 0, 0, 1, 1, 0, 1, 1};
  const float class_numbers[] = {0, 1, 1, 0};
  const vecprop::TrainData data{
      .rows = {.inputs = {bits, 4, 2}, .targets = {class_numbers, 4, 1}},
      .schema = {.inputs = {"a", "b"}, .targets = {"xor"}, .classes = {"equal", "different"}}};

  const auto report = [](const vecprop::Progress& progress) {
    if (progress.epoch_ended && progress.last.number % 50 == 0) {
      std::printf("epoch %zu: loss %.4f\n", progress.last.number, progress.last.loss);
    }
    return true;  // false would stop the run
  };
  const vecprop::TrainResult result =
      vecprop::train(data, {.hidden = {{8}}, .rate = {0.02}, .epochs = 2000, .goal = 0.01},
                     {.threads = 1}, report);

  for (const std::size_t number : result.model.classify(data.rows.inputs)) {
    std::puts(result.model.schema().classes[number].c_str());
  }
  return result.stop == vecprop::Stop::goal ? 0 : 1;
}
