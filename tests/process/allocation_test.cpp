#include <atomic>
#include <cstdlib>
#include <new>

#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"

namespace {

std::atomic<std::size_t> allocations = 0;

}  // namespace

// The array and non-throwing forms call these.
[[gnu::noinline]] void* operator new(std::size_t size, std::align_val_t alignment) {
  ++allocations;
  void* memory = nullptr;
  if (posix_memalign(&memory, static_cast<std::size_t>(alignment), size) != 0) {
    throw std::bad_alloc();
  }
  return memory;
}
[[gnu::noinline]] void* operator new(std::size_t size) {
  return operator new(size, std::align_val_t{alignof(std::max_align_t)});
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::size_t, std::align_val_t) noexcept {
  std::free(memory);
}

namespace vecprop::testing {
namespace {

ON_EVERY_BACKEND(Allocation);

TEST_P(Allocation, EndsWhenAPredictorIsBuilt) {
  const Shape shape{20, {{40, Activation::silu}, {3, Activation::softmax}}};
  const Matrix inputs = random_matrix(3000, 20, 1);
  std::vector<float> outputs(inputs.rows() * 3);
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    const Model model = as_classifier(random_model(shape, precision));
    const std::size_t at_first = allocations;
    Predictor predictor(model, {GetParam(), 1});
    const std::size_t when_built = allocations;
    for (const std::size_t rows : {1, 3000, 2, 100}) {
      predictor.predict(inputs.view().slice(0, rows), {outputs.data(), rows, 3});
    }
    EXPECT_EQ(allocations, when_built);
    EXPECT_GT(when_built, at_first) << "the counter does not count";
  }
}

TEST_P(Allocation, EndsWithTheFirstDerivatives) {
  const Network network =
      random_model({20, {{40, Activation::silu}, {3, Activation::sigmoid}}}, Precision::f32)
          .network();
  const Model many_outputs =
      random_model({3, {{9, Activation::tanh}, {20, Activation::linear}}}, Precision::f32);
  for (const Model& model : {as_classifier(Model({{network, network}})), many_outputs}) {
    const Matrix inputs = random_matrix(300, model.inputs(), 1);
    std::vector<float> results(inputs.rows() * 60);
    Predictor predictor(model, {GetParam(), 1});
    predictor.derivatives(inputs.view().slice(0, 1), {results.data(), 1, 60});
    const std::size_t after_first = allocations;
    for (const std::size_t rows : {1, 300, 2, 100}) {
      predictor.derivatives(inputs.view().slice(0, rows), {results.data(), rows, 60});
    }
    EXPECT_EQ(allocations, after_first);
  }
}

}  // namespace
}  // namespace vecprop::testing
