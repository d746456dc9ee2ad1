/* Learns where a robot arm's two angles put its hand, then runs Newton's method on that surrogate
 * to find the angles that reach a goal. */
#include <math.h>
#include <stdio.h>
#include <vecprop.h>

constexpr int side = 20;
constexpr int rows = side * side;

/* Stands for a slow simulation without derivatives. The links are 400 and 300 mm long. */
static void simulate(const double angles[2], double hand[2]) {
  hand[0] = 400 * cos(angles[0]) + 300 * cos(angles[0] + angles[1]);
  hand[1] = 400 * sin(angles[0]) + 300 * sin(angles[0] + angles[1]);
}

static int fail() {
  fprintf(stderr, "%s\n", vecprop_last_error());
  return 1;
}

int main() {
  static double x[rows][2], y[rows][2];
  for (int row = 0; row < rows; ++row) {
    x[row][0] = 0.1 * (row / side);
    x[row][1] = 0.4 + 0.1 * (row % side);
    simulate(x[row], y[row]);
  }
  /* Smooth units give smooth derivatives. */
  const char* options = "--hidden 20 --activation tanh --trainer lm --precision f64 --epochs 200";
  vecprop_model* model = nullptr;
  if (vecprop_train(rows, x[0], 2, y[0], 2, nullptr, options, &model) != VECPROP_OK) return fail();

  const double goal[2] = {250, 450};
  double angles[2] = {1, 1}, hand[2], slope[2][2];
  for (int step = 0; step < 10; ++step) {
    if (vecprop_derivatives(model, 1, angles, 2, hand, 2, slope[0]) != VECPROP_OK) return fail();
    const double miss[2] = {hand[0] - goal[0], hand[1] - goal[1]};
    printf("step %d: the surrogate misses by %.2g mm\n", step, hypot(miss[0], miss[1]));
    if (hypot(miss[0], miss[1]) < 1e-9) break;
    const double determinant = slope[0][0] * slope[1][1] - slope[0][1] * slope[1][0];
    angles[0] -= (slope[1][1] * miss[0] - slope[0][1] * miss[1]) / determinant;
    angles[1] -= (slope[0][0] * miss[1] - slope[1][0] * miss[0]) / determinant;
  }
  vecprop_free(model);

  simulate(angles, hand);
  const double miss = hypot(hand[0] - goal[0], hand[1] - goal[1]);
  printf("at the angles %.4f and %.4f, the arm misses by %.2g mm\n", angles[0], angles[1], miss);
  return miss < 0.5 ? 0 : 1;
}
