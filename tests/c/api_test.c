/* The C interface, as a C program sees it. It writes a model into the current folder. */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vecprop.h>

#define CHECK(condition) check(condition, #condition, __LINE__)
#define REFUSED(call, status, words) CHECK((call) == (status) && said(words))

constexpr int rows = 100;
constexpr int callers = 8;
static const char* const file = "api_test.vpm";
static double x[rows][3];
static double y[rows][2];

static void check(bool holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\nlast error: %s\n", line, text, vecprop_last_error());
  exit(1);
}

static bool said(const char* words) { return strstr(vecprop_last_error(), words) != nullptr; }
static bool equal(const char* a, const char* b) { return a != nullptr && strcmp(a, b) == 0; }

static vecprop_status train(const char* options, vecprop_model** model) {
  return vecprop_train(rows, *x, 3, *y, 2, nullptr, options, model);
}

/* A linear model of linear targets, whose derivatives are known. */
static vecprop_model* test_regression() {
  const double slopes[6] = {2, -3, 0, 0, 0.5, 0.001};
  const double point[3] = {1, 2, 3000};
  const float narrow[3] = {1, 2, 3000};
  double values[2], again[2], dy_dx[6];
  float narrow_values[2], narrow_dy_dx[6];
  vecprop_model* model = nullptr;
  CHECK(train("--hidden none --trainer=lm --precision f64\n--validation 0 --goal 1e-20 "
              "--inputs \"a,b,length in mm\" --target u,v",
              &model) == VECPROP_OK);
  const vecprop_training* training = vecprop_training_of(model);
  CHECK(equal(training->stop, "goal") && training->epochs > 0 && training->loss <= 1e-20);
  CHECK(isnan(training->validation_loss) && isnan(training->test_loss));
  CHECK(vecprop_inputs(model) == 3 && vecprop_outputs(model) == 2 && vecprop_classes(model) == 0);
  CHECK(equal(vecprop_input_name(model, 2), "length in mm"));
  CHECK(equal(vecprop_output_name(model, 1), "v"));

  CHECK(vecprop_predict(model, 1, point, 3, values, 2) == VECPROP_OK);
  CHECK(fabs(values[0] + 4) < 1e-6 && fabs(values[1] - 4) < 1e-6);
  CHECK(vecprop_predict_f32(model, 1, narrow, 3, narrow_values, 2) == VECPROP_OK);
  CHECK(narrow_values[0] == (float)values[0] && narrow_values[1] == (float)values[1]);
  CHECK(vecprop_derivatives(model, 1, point, 3, again, 2, dy_dx) == VECPROP_OK);
  CHECK(again[0] == values[0] && again[1] == values[1]);
  CHECK(vecprop_derivatives_f32(model, 1, narrow, 3, nullptr, 2, narrow_dy_dx) == VECPROP_OK);
  for (int i = 0; i < 6; ++i) {
    CHECK(fabs(dy_dx[i] - slopes[i]) < 1e-7 && narrow_dy_dx[i] == (float)dy_dx[i]);
  }
  return model;
}

static void test_files(const vecprop_model* model) {
  const double gap[3] = {1, NAN, 3};
  double before[rows][2], after[rows][2];
  vecprop_model* loaded = nullptr;
  CHECK(vecprop_save(model, file) == VECPROP_OK);
  CHECK(vecprop_load(file, "--threads 1 --backend auto --fill-missing", &loaded) == VECPROP_OK);
  CHECK(vecprop_training_of(loaded) == nullptr);
  CHECK(vecprop_predict(model, rows, *x, 3, *before, 2) == VECPROP_OK);
  CHECK(vecprop_predict(loaded, rows, *x, 3, *after, 2) == VECPROP_OK);
  CHECK(memcmp(before, after, sizeof before) == 0);
  CHECK(vecprop_predict(model, 1, gap, 3, *before, 2) == VECPROP_OK && isnan(before[0][0]));
  CHECK(vecprop_predict(loaded, 1, gap, 3, *after, 2) == VECPROP_OK && isfinite(after[0][0]));
  vecprop_free(loaded);

  CHECK(train("--from api_test.vpm --trainer gd --rate 1e-9 --epochs 1", &loaded) == VECPROP_OK);
  CHECK(vecprop_training_of(loaded)->loss < 1e-15 && equal(vecprop_output_name(loaded, 0), "u"));
  vecprop_free(loaded);
  CHECK(remove(file) == 0);
  REFUSED(vecprop_load(file, nullptr, &loaded), VECPROP_DATA_ERROR, file);
  CHECK(loaded == nullptr);
  REFUSED(vecprop_save(model, "no/such/folder.vpm"), VECPROP_DATA_ERROR, "no/such");
}

/* The last row contradicts the first, and weighs nothing. */
static void test_classes() {
  const float inputs[] = {0, 1, 2, 0}, weights[] = {1, 1, 1, 0};
  float classes[] = {0, 1, 2, 2}, probabilities[3][3];
  vecprop_model* model = nullptr;
  CHECK(vecprop_train_f32(4, inputs, 1, classes, 1, weights,
                          "--classes=\"very low,mid,high\" --hidden 4 --trainer lbfgs --goal 0.01",
                          &model) == VECPROP_OK);
  CHECK(vecprop_classes(model) == 3 && equal(vecprop_output_name(model, 2), "high"));
  CHECK(equal(vecprop_output_name(model, 0), "very low"));
  CHECK(vecprop_predict_f32(model, 3, inputs, 1, *probabilities, 3) == VECPROP_OK);
  for (int i = 0; i < 3; ++i) CHECK(probabilities[i][i] > 0.9);
  vecprop_free(model);

  const char* const options = "--task classify --hidden 2 --trainer adam --no-shuffle --epochs 1";
  CHECK(vecprop_train_f32(4, inputs, 1, classes, 1, nullptr, options, &model) == VECPROP_OK);
  CHECK(vecprop_classes(model) == 3 && equal(vecprop_output_name(model, 2), "2"));
  vecprop_free(model);
  classes[1] = INFINITY;
  REFUSED(vecprop_train_f32(4, inputs, 1, classes, 1, nullptr, options, &model), VECPROP_DATA_ERROR,
          "row 2");
}

static void test_wrong_calls(const vecprop_model* model) {
  const vecprop_status usage = VECPROP_USAGE_ERROR;
  double out[6];
  vecprop_model* made = nullptr;
  REFUSED(vecprop_predict(nullptr, 1, *x, 3, out, 2), usage, "model is a null");
  REFUSED(vecprop_predict(model, 1, nullptr, 3, out, 2), usage, "x is a null");
  REFUSED(vecprop_predict(model, 1, *x, 3, nullptr, 2), usage, "y is a null");
  REFUSED(vecprop_predict(model, 1, *x, 4, out, 2), usage, "not 4 and 2");
  REFUSED(vecprop_predict(model, (size_t)-1, *x, 3, out, 2), usage, "cannot have");
  CHECK(vecprop_predict(model, 0, nullptr, 3, nullptr, 2) == VECPROP_OK);
  REFUSED(vecprop_derivatives(model, 1, *x, 3, nullptr, 1, out), usage, "not 3 and 1");
  REFUSED(vecprop_derivatives(model, 1, *x, 3, out, 2, nullptr), usage, "dy_dx is a null");
  REFUSED(vecprop_input_name(model, 3), nullptr, "no input 3");
  REFUSED(vecprop_inputs(nullptr), 0, "model is a null");
  REFUSED(vecprop_save(model, nullptr), usage, "path is a null");
  REFUSED(vecprop_load(file, nullptr, nullptr), usage, "model is a null");
  REFUSED(vecprop_load(file, "--epochs 1", &made), usage, "unknown option 'epochs'");
  REFUSED(vecprop_train(rows, *x, 3, nullptr, 2, nullptr, nullptr, &made), usage, "y is a null");
  CHECK(vecprop_train(0, *x, 3, *y, 2, nullptr, nullptr, &made) != VECPROP_OK);
  CHECK(vecprop_train(rows, *x, 0, *y, 2, nullptr, nullptr, &made) != VECPROP_OK);
  CHECK(vecprop_train(rows, *x, 3, *y, 0, nullptr, "--task classify", &made) != VECPROP_OK);
  REFUSED(train("hidden 3", &made), usage, "'hidden' is no option");
  REFUSED(train("--hidden --epochs 3", &made), usage, "--hidden is no flag");
  REFUSED(train("--hiden 3", &made), usage, "unknown option 'hiden'");
  REFUSED(train("--threads -1", &made), usage, "--threads: ");
  REFUSED(train("--inputs a,,c", &made), usage, "--inputs: a name is empty");
  REFUSED(train("--inputs=\"a,b,a\"", &made), usage, "'a' stands twice");
  REFUSED(train("--inputs=\"a,b,c", &made), usage, "not closed");
  REFUSED(train("--task regress --classes a,b", &made), usage, "no --classes");
  REFUSED(train("--from a.vpm --target u,v", &made), usage, "--from brings");
  REFUSED(train("--trainer gd --rate 1e9", &made), VECPROP_DIVERGED, "epoch");
  CHECK(made == nullptr);
  vecprop_free(nullptr);
}

static double expected[rows][2];

static void* call_often(void* model) {
  CHECK(equal(vecprop_last_error(), ""));
  for (int i = 0; i < 20 * rows; ++i) {
    double values[2], dy_dx[6];
    CHECK((i % 2 == 0
               ? vecprop_predict(model, 1, x[i % rows], 3, values, 2)
               : vecprop_derivatives(model, 1, x[i % rows], 3, values, 2, dy_dx)) == VECPROP_OK);
    CHECK(memcmp(values, expected[i % rows], sizeof values) == 0);
  }
  REFUSED(vecprop_output_name(model, 7), nullptr, "no output 7");
  return nullptr;
}

static void test_threads(vecprop_model* model) {
  pthread_t threads[callers];
  CHECK(vecprop_predict(model, rows, *x, 3, *expected, 2) == VECPROP_OK);
  CHECK(vecprop_input_name(model, 9) == nullptr);
  for (int i = 0; i < callers; ++i)
    CHECK(pthread_create(&threads[i], nullptr, call_often, model) == 0);
  for (int i = 0; i < callers; ++i) CHECK(pthread_join(threads[i], nullptr) == 0);
  CHECK(said("no input 9"));
}

int main() {
  for (int row = 0; row < rows; ++row) {
    x[row][0] = sin(row);
    x[row][1] = cos(3 * row);
    x[row][2] = 10 * row;
    y[row][0] = 2 * x[row][0] - 3 * x[row][1];
    y[row][1] = x[row][1] / 2 + x[row][2] / 1000;
  }
  CHECK(equal(vecprop_version(), VECPROP_VERSION));
  vecprop_model* model = test_regression();
  test_files(model);
  test_classes();
  test_wrong_calls(model);
  test_threads(model);
  vecprop_free(model);
  return 0;
}
