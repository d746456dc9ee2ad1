// Predictions and derivatives, through a Predictor and through the C interface, on one thread.
#include <benchmark/benchmark.h>
#include <vecprop.h>

#include <cmath>
#include <filesystem>
#include <stdexcept>
#include <string>

#include "vecprop/files.hpp"
#include "vecprop/names.hpp"

namespace vecprop::bench {
namespace {

vecprop_model* opened_in_c(const Model& model) {
  const auto path = std::filesystem::current_path() / "call_bench.vpm";
  save_model(model, path);
  vecprop_model* opened = nullptr;
  const vecprop_status status = vecprop_load(path.c_str(), "--threads 1", &opened);
  std::filesystem::remove(path);
  if (status != VECPROP_OK) throw std::runtime_error(vecprop_last_error());
  return opened;
}

void time_calls(benchmark::State& state, const Shape& shape) {
  const auto rows = static_cast<std::size_t>(state.range(0));
  const bool derivatives = state.range(1) != 0;
  const std::size_t inputs = shape.inputs;
  const std::size_t outputs = shape.outputs();
  std::vector<float> x(rows * inputs);
  std::vector<float> y(rows * outputs);
  std::vector<float> dy_dx(rows * outputs * inputs);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = std::sin(static_cast<float>(i));
  const Model model({{Network::random(shape, Precision::f32, {}, 1)}});
  Predictor predictor(model);
  vecprop_model* c = state.range(2) != 0 ? opened_in_c(model) : nullptr;

  while (state.KeepRunningBatch(state.range(0))) {
    if (c != nullptr && derivatives) {
      vecprop_derivatives_f32(c, rows, x.data(), inputs, y.data(), outputs, dy_dx.data());
    } else if (c != nullptr) {
      vecprop_predict_f32(c, rows, x.data(), inputs, y.data(), outputs);
    } else if (derivatives) {
      predictor.derivatives({x.data(), rows, inputs}, {dy_dx.data(), rows, outputs * inputs},
                            {y.data(), rows, outputs});
    } else {
      predictor.predict({x.data(), rows, inputs}, {y.data(), rows, outputs});
    }
  }
  vecprop_free(c);
}

}  // namespace
}  // namespace vecprop::bench

int main(int argc, char** argv) {
  using enum vecprop::Activation;
  for (const vecprop::Shape& shape : {vecprop::Shape{2, {{9, sigmoid}, {1}}},
                                      {8, {{32, tanh}, {32, tanh}, {1}}},
                                      {6, {{64, silu}, {64, silu}, {6}}},
                                      {3, {{64, silu}, {64, silu}, {100}}},
                                      {784, {{256, relu}, {10, softmax}}}}) {
    benchmark::RegisterBenchmark(describe(shape).c_str(), vecprop::bench::time_calls, shape)
        ->ArgNames({"rows", "derivatives", "c"})
        ->ArgsProduct({{1, 1024}, {0, 1}, {0, 1}});
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
