#pragma once

#include <cmath>
#include <limits>
#include <vector>

// Running error analysis (Higham, Accuracy and Stability of Numerical Algorithms, section 3.3).

namespace vecprop::kernels::testing {

/// A number, and how far from it a correct computation in T can end.
template <class T>
struct Rounded {
  /// The relative error of one operation.
  static constexpr double unit = std::numeric_limits<T>::epsilon() / 2;
  /// Functions are allowed 4 ULP, which is at most this many units.
  static constexpr double function_units = 8;

  double value = 0;
  double error = 0;

  /// With `count` more roundings.
  [[nodiscard]] Rounded rounded(double count = 1) const {
    return {value, error + count * unit * (std::abs(value) + error)};
  }

  Rounded operator-() const { return {-value, error}; }
  friend Rounded operator+(Rounded a, Rounded b) {
    return Rounded{a.value + b.value, a.error + b.error}.rounded();
  }
  friend Rounded operator-(Rounded a, Rounded b) { return a + -b; }
  friend Rounded operator*(Rounded a, Rounded b) {
    const double error = std::abs(a.value) * b.error + (std::abs(b.value) + b.error) * a.error;
    return Rounded{a.value * b.value, error}.rounded();
  }

  /// `function` must be monotonic within the error.
  template <class Function>
  [[nodiscard]] Rounded through(const Function& function) const {
    const double middle = function(value);
    const double reach = std::fmax(std::abs(function(value + error) - middle),
                                   std::abs(function(value - error) - middle));
    return Rounded{middle, reach}.rounded(function_units);
  }
};

/// A sum whose terms may be added in any order.
template <class T>
class Sum {
 public:
  void operator+=(Rounded<T> term) {
    total_.value += term.value;
    total_.error += term.error;
    magnitude_ += std::abs(term.value) + term.error;
    ++terms_;
  }

  [[nodiscard]] Rounded<T> total() const {
    return {total_.value, total_.error + terms_ * Rounded<T>::unit * magnitude_};
  }

 private:
  Rounded<T> total_;
  double magnitude_ = 0;
  double terms_ = 0;
};

template <class T>
using Numbers = std::vector<Rounded<T>>;

template <class T>
Numbers<T> exactly(const auto& values) {
  Numbers<T> numbers;
  for (const double value : values) numbers.push_back({value});
  return numbers;
}

}  // namespace vecprop::kernels::testing
