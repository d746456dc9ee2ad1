// Times one job through the C interface, as through_cpp.cpp does through C++.

#include <vecprop.h>

#include <cstdlib>
#include <span>
#include <string>

#include "bench/interfaces/timing.hpp"

namespace {

using vecprop::bench::print_least_seconds;
using vecprop::bench::read_floats;

void check(vecprop_status status) {
  if (status == VECPROP_OK) return;
  std::fprintf(stderr, "%s\n", vecprop_last_error());
  std::exit(1);
}

vecprop_model* load(const char* path) {
  vecprop_model* model = nullptr;
  check(vecprop_load(path, nullptr, &model));
  return model;
}

void time_training(const char* targets, std::span<char*> words) {
  const std::vector<float> x = read_floats("x.f32");
  const std::vector<float> y = read_floats(targets);
  std::string options;
  for (const char* word : words) options.append(word).append(" ");
  print_least_seconds([&] {
    vecprop_model* model = nullptr;
    check(vecprop_train_f32(y.size(), x.data(), x.size() / y.size(), y.data(), 1, nullptr,
                            options.c_str(), &model));
    vecprop_free(model);
  });
}

/// False for an unknown job.
bool time_use(const std::string& job, const vecprop_model* model) {
  const std::size_t inputs = vecprop_inputs(model);
  const std::size_t outputs = vecprop_outputs(model);
  const bool one_row = job == "start" || job == "row";
  const std::vector<float> x =
      one_row || job == "save" ? std::vector<float>(inputs) : read_floats("x.f32");
  const std::size_t rows = x.size() / inputs;
  std::vector<float> y(rows * outputs * (job == "derivatives" ? inputs : 1));
  const auto predict = [&] {
    check(vecprop_predict_f32(model, rows, x.data(), inputs, y.data(), outputs));
  };
  if (job == "start") {
    predict();
  } else if (job == "predict" || job == "row") {
    print_least_seconds(predict);
  } else if (job == "derivatives") {
    print_least_seconds([&] {
      check(vecprop_derivatives_f32(model, rows, x.data(), inputs, nullptr, outputs, y.data()));
    });
  } else if (job == "save") {
    print_least_seconds([&] { check(vecprop_save(model, "saved.model")); });
  } else {
    return false;
  }
  return true;
}

}  // namespace

int main(int count, char** words) {
  if (count < 3) return 2;
  const std::string job = words[1];
  const char* file = words[2];
  if (job == "train") {
    time_training(file, {words + 3, words + count});
  } else if (job == "load") {
    print_least_seconds([&] { vecprop_free(load(file)); });
  } else if (!time_use(job, load(file))) {
    return 2;
  }
}
