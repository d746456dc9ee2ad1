#include "tests/kernels/agreement.hpp"
#include "tests/kernels/every_table.hpp"

namespace vecprop::kernels::testing {
namespace {

template <class T>
struct Arrays {
  explicit Arrays(size_t lines) : count(lines * line_values<T>) {
    Random random(lines);
    for (size_t at = 0; at < count; ++at) {
      // Every fifth value is like padding, where nothing may move or divide by zero.
      const double size = at % 5 == 4 ? 0 : 1;
      gradient.push_back(static_cast<T>(random.uniform(-size, size)));
      parameters.push_back(static_cast<T>(random.uniform(-size, size)));
      first.push_back(static_cast<T>(random.uniform(-size, size)));
      second.push_back(static_cast<T>(random.uniform(0, size)));
    }
  }

  [[nodiscard]] std::vector<double> state() const { return joined(parameters, first, second); }

  size_t count;
  AlignedVector<T> gradient, parameters, first, second;
};

template <class Check>
void for_each_length(const Check& check) {
  for_each_table(true, [&]<class T>(const Kernels<T>& kernels) {
    for (size_t lines = 0; lines <= 20; ++lines) check(kernels, Arrays<T>(lines));
  });
}

TEST(Update, Descends) {
  for_each_length([]<class T>(const Kernels<T>& kernels, const Arrays<T>& start) {
    const Descent<T> rule{0.1F, 0.9F, 0.99F};
    Numbers<T> analysed = exactly<T>(start.state());
    for (size_t at = 0; at < start.count; ++at) {
      descend<T>(rule, {start.gradient[at]}, analysed[at], analysed[start.count + at]);
    }
    EXPECT_TRUE(agree(kernels, analysed, [&](const Kernels<T>& some) {
      Arrays<T> a = start;
      some.descend(rule, a.count, a.gradient.data(), a.parameters.data(), a.first.data());
      return a.state();
    }));
  });
}

TEST(Update, TakesAnAdamStep) {
  for_each_length([]<class T>(const Kernels<T>& kernels, const Arrays<T>& start) {
    using Number = Rounded<T>;
    const AdamStep<T> step{0.1F, 0.99F, 0.9F, 0.2F, 0.95F, 0.03F, 1e-3F};
    Numbers<T> analysed = exactly<T>(start.state());
    for (size_t at = 0; at < start.count; ++at) {
      const Number slope{start.gradient[at]};
      Number& mean = analysed[start.count + at];
      Number& square = analysed[2 * start.count + at];
      mean = Number{step.beta1} * mean + Number{step.gain1} * slope;
      square = Number{step.beta2} * square + Number{step.gain2} * slope * slope;
      const Number gain =
          square.through([&](double v) { return 1 / (std::sqrt(v) + step.epsilon); });
      analysed[at] = Number{step.keep} * analysed[at] - Number{step.rate} * mean * gain;
    }
    EXPECT_TRUE(agree(kernels, analysed, [&](const Kernels<T>& some) {
      Arrays<T> a = start;
      some.adam(step, a.count, a.gradient.data(), a.parameters.data(), a.first.data(),
                a.second.data());
      return a.state();
    }));
  });
}

TEST(Update, AddsWithOneRounding) {
  for_each_length([]<class T>(const Kernels<T>& kernels, const Arrays<T>& start) {
    AlignedVector<T> total = start.parameters;
    AlignedVector<double> wide(start.count, 1e6);
    kernels.add(start.count, start.gradient.data(), total.data());
    kernels.add_wide(start.count, start.gradient.data(), wide.data());
    for (size_t at = 0; at < start.count; ++at) {
      ASSERT_EQ(total[at], start.parameters[at] + start.gradient[at]);
      ASSERT_EQ(wide[at], 1e6 + start.gradient[at]);
    }
  });
}

TEST(Table, CountsTheOperationsOfItsSpinAndFitsItsTilesToACacheLine) {
  for_each_table(true, [](const auto& kernels) {
    EXPECT_GT(kernels.spin(10), 20);
    EXPECT_EQ(kernels.spin(30), 3 * kernels.spin(10));
    EXPECT_EQ(line_values<float> % kernels.row_multiple, 0U);
    EXPECT_EQ(kernels.panel_rows % kernels.row_multiple, 0U);
  });
}

}  // namespace
}  // namespace vecprop::kernels::testing
