#include <bit>
#include <cmath>
#include <limits>

#include "tests/kernels/every_table.hpp"

namespace vecprop::kernels::testing {
namespace {

using enum Activation;

/// A number type in which the true values can be had.
template <class T>
using Wide = std::conditional_t<std::is_same_v<T, float>, double, long double>;

template <class Void, class T>
BasicColumns<Void> columns_of(T* values, size_t width) {
  return {values, sizeof(T) == 4 ? Precision::f32 : Precision::f64, width, width, nullptr, nullptr};
}

/// A layer whose sums are its inputs.
template <class T>
struct Passing {
  Passing(size_t units, Activation activation)
      : width(units),
        layers(place_parameters<T>(units, {{units, activation}})),
        parameters(layers[0].biases + padded<T>(units)),
        tile(layers, tile_rows, false) {
    for (size_t unit = 0; unit < units; ++unit) parameters[parameter_at(layers[0], unit, unit)] = 1;
  }

  std::vector<T> operator()(const Kernels<T>& kernels, const std::vector<T>& sums) {
    std::vector<T> values(sums.size());
    for (size_t first = 0, rows = sums.size() / width; first < rows; first += tile_rows) {
      kernels.predict(tile.work(parameters), columns_of<const void>(sums.data(), width),
                      {first, std::min(tile_rows, rows - first), nullptr}, {},
                      columns_of<void>(&values[first * width], width));
    }
    return values;
  }

  /// Of the one unit at `sum`, as the mean absolute error from a low target sees it.
  T slope(const Kernels<T>& kernels, T sum) {
    const T target = -5;
    const Examples examples{
        columns_of<const void>(&sum, 1), columns_of<const void>(&target, 1), {}, false, Loss::mae};
    AlignedVector<T> gradient(parameters.size());
    kernels.propagate(tile.work(parameters), examples, {0, 1, nullptr}, {}, Goal::set_gradient,
                      gradient.data());
    return gradient[layers[0].biases];
  }

  static constexpr size_t tile_rows = 256;
  size_t width;
  std::vector<LayerPlan> layers;
  AlignedVector<T> parameters;
  Workspace<T> tile;
};

/// Both signs, evenly spaced in their bits: closely where the functions bend, thinly elsewhere.
template <class T>
std::vector<T> sweep() {
  using Bits = std::conditional_t<std::is_same_v<T, float>, std::uint32_t, std::uint64_t>;
  std::vector<T> points;
  const auto add = [&](T low, T high, Bits count) {
    const Bits end = std::bit_cast<Bits>(high);
    const Bits step = ((end - std::bit_cast<Bits>(low)) / count) | 1;
    for (Bits bits = std::bit_cast<Bits>(low); bits < end; bits += step) {
      points.insert(points.end(), {std::bit_cast<T>(bits), -std::bit_cast<T>(bits)});
    }
  };
  add(0, std::numeric_limits<T>::max(), 5000);
  add(0x1p-10, 1024, std::is_same_v<T, float> ? 500'000 : 30'000);
  return points;
}

/// Where the true value is below `floor`, it may be flushed to zero.
template <class T>
double ulp_error(T value, Wide<T> truth, Wide<T> floor = std::numeric_limits<T>::min()) {
  if (std::abs(truth) < floor && std::abs(value) <= floor) return 0;
  const int last_place = std::ilogb(truth) - std::numeric_limits<T>::digits + 1;
  return static_cast<double>(std::scalbn(std::abs(value - truth), -last_place));
}

template <class Truth>
void expect_within_ulp(Activation activation, double limit, const Truth& truth) {
  for_each_table(true, [&]<class T>(const Kernels<T>& kernels) {
    const std::vector<T> sums = sweep<T>();
    const std::vector<T> values = Passing<T>(1, activation)(kernels, sums);
    for (size_t at = 0; at < sums.size(); ++at) {
      const Wide<T> x = sums[at];
      // SiLU multiplies a sigmoid that may have been flushed.
      const Wide<T> floor =
          std::numeric_limits<T>::min() * (activation == silu ? 1 + std::abs(x) : 1);
      ASSERT_LE(ulp_error(values[at], truth(x), floor), limit) << "at " << x;
    }
  });
}

TEST(Activations, SigmoidIsWithin4Ulp) {
  expect_within_ulp(sigmoid, 4, [](auto x) { return 1 / (1 + std::exp(-x)); });
}

TEST(Activations, TanhIsWithin4Ulp) {
  expect_within_ulp(tanh, 4, [](auto x) { return std::tanh(x); });
}

TEST(Activations, SiluIsWithin6Ulp) {
  expect_within_ulp(silu, 6, [](auto x) { return x / (1 + std::exp(-x)); });
}

TEST(Activations, SoftmaxKeepsSmallProbabilitiesToRelativePrecision) {
  for_each_table(true, []<class T>(const Kernels<T>& kernels) {
    std::vector<T> sums;
    for (int step = -6000; step <= 6000; ++step) {
      sums.insert(sums.end(), {1000, 1000 + static_cast<T>(step) / 64, -1000});
    }
    const std::vector<T> values = Passing<T>(3, softmax)(kernels, sums);
    for (size_t at = 0; at < sums.size(); at += 3) {
      const Wide<T> lead = sums[at + 1] - sums[at];
      ASSERT_LE(ulp_error(values[at], 1 / (1 + std::exp(lead))), 6) << "at " << lead;
      ASSERT_LE(ulp_error(values[at + 1], 1 / (1 + std::exp(-lead))), 6) << "at " << lead;
      ASSERT_EQ(values[at + 2], 0);
    }
  });
}

TEST(Activations, ReachTheirLimits) {
  for_each_table(true, []<class T>(const Kernels<T>& kernels) {
    using Limits = std::numeric_limits<T>;
    for (const T far : {T{1e4}, Limits::max(), Limits::infinity()}) {
      const auto expect = [&](Activation activation, std::vector<T> ends, T upper_slope) {
        SCOPED_TRACE(::testing::Message() << static_cast<int>(activation) << " at " << far);
        Passing<T> unit(1, activation);
        EXPECT_EQ(unit(kernels, {-far, far}), ends);
        EXPECT_EQ(unit.slope(kernels, -far), 0);
        EXPECT_EQ(unit.slope(kernels, far), upper_slope);
      };
      expect(sigmoid, {0, 1}, 0);
      expect(tanh, {-1, 1}, 0);
      expect(relu, {0, far}, 1);
      expect(silu, {0, far}, 1);
    }
  });
}

TEST(Activations, KeepNaN) {
  for_each_table(true, []<class T>(const Kernels<T>& kernels) {
    const T nan = std::numeric_limits<T>::quiet_NaN();
    for (const Activation activation : {linear, sigmoid, tanh, relu, silu, softmax}) {
      const std::vector<T> values = Passing<T>(1, activation)(kernels, {nan, 1, -nan});
      EXPECT_TRUE(std::isnan(values[0]) && !std::isnan(values[1]) && std::isnan(values[2]))
          << "activation " << static_cast<int>(activation);
    }
  });
}

}  // namespace
}  // namespace vecprop::kernels::testing
