#include <cmath>
#include <cstdio>
#include <vector>

#include <vecprop/train.hpp>

int main() {
  std::vector<double> x;  // row-major, two inputs a row
  std::vector<double> y;
  for (int a = -20; a <= 20; ++a) {
    for (int b = -20; b <= 20; ++b) {
      x.insert(x.end(), {a / 10.0, b / 10.0});
      y.push_back((a * a + b * b) / 100.0);
    }
  }
  const vecprop::RowSource rows{.inputs = {x.data(), y.size(), 2},
                                .targets = {y.data(), y.size(), 1}};
  const vecprop::TrainResult result = vecprop::train({rows}, {.hidden = {{16, 16}}, .epochs = 200});

  vecprop::Predictor predictor(result.model);
  const float point[] = {0.55F, -1.25F};
  float value = 0;
  predictor.predict({point, 1, 2}, {&value, 1, 1});
  std::printf("0.55^2 + 1.25^2 = 1.865, and the network says %.3f\n", value);
  return std::abs(value - 1.865) < 0.1 ? 0 : 1;
}
