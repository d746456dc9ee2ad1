#include "vecprop.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <memory>
#include <new>

#include "tools/c/options.hpp"
#include "tools/c/predictors.hpp"
#include "vecprop/error.hpp"
#include "vecprop/files.hpp"
#include "vecprop/names.hpp"
#include "vecprop/train.hpp"

struct vecprop_model {
  vecprop_model(const vecprop::Model& given, const vecprop::c::UseOptions& use)
      : model(given),
        inputs(given.inputs()),
        outputs(given.outputs()),
        fill_missing(use.fill_missing),
        predictors(given, use.execution) {}

  vecprop::Model model;
  std::size_t inputs;
  std::size_t outputs;
  bool fill_missing;
  std::optional<vecprop_training> training;
  std::string stop;  ///< the texts of `training`
  std::string warnings;
  mutable vecprop::c::Predictors predictors;
};

namespace vecprop::c {
namespace {

/// Not a string: there may be no memory left for one.
thread_local std::array<char, 8192> last_error{};

/// Called while an exception is being handled.
vecprop_status record_failure() noexcept {
  const auto failed = [](vecprop_status status, const char* text) {
    std::snprintf(last_error.data(), last_error.size(), "%s", text);
    return status;
  };
  try {
    throw;
  } catch (const UsageError& error) {
    return failed(VECPROP_USAGE_ERROR, error.what());
  } catch (const DataError& error) {
    return failed(VECPROP_DATA_ERROR, error.what());
  } catch (const DivergenceError& error) {
    return failed(VECPROP_DIVERGED, error.what());
  } catch (const std::bad_alloc&) {
    return failed(VECPROP_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return failed(VECPROP_FAILED, error.what());
  } catch (...) {
    return failed(VECPROP_FAILED, "an unknown exception");
  }
}

template <class Job>
vecprop_status guarded(const Job& job) noexcept {
  try {
    job();
    return VECPROP_OK;
  } catch (...) {
    return record_failure();
  }
}

template <class... Values>
[[noreturn, gnu::noinline]] void refuse(fmt::format_string<Values...> text, Values... values) {
  throw UsageError(fmt::format(text, std::move(values)...));
}

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) refuse("{} is a null pointer", name);
  return pointer;
}

/// What `question(model)` gives, or else 0 or null.
template <class Question>
auto answer(const vecprop_model* model, const Question& question) noexcept {
  decltype(question(*model)) found{};
  guarded([&] { found = question(*required(model, "model")); });
  return found;
}

const char* name_at(const std::vector<std::string>& names, std::size_t number, const char* what) {
  if (number >= names.size()) {
    refuse("there is no {} {}: the model has {}, counted from 0", what, number, names.size());
  }
  return names[number].c_str();
}

/// A negative count arrives as one that no memory could hold.
template <class T>
auto view_of(T* values, std::size_t rows, std::size_t columns, const char* name) {
  std::ptrdiff_t size = 0;
  if (__builtin_mul_overflow(rows, columns, &size) ||
      __builtin_mul_overflow(size, sizeof(T), &size)) {
    refuse("{} cannot have {} rows of {} values", name, rows, columns);
  }
  if (size > 0) required(values, name);
  return std::conditional_t<std::is_const_v<T>, MatrixView, MutableMatrixView>(values, rows,
                                                                               columns);
}

template <class T>
MatrixView inputs_for(const vecprop_model* model, std::size_t rows, const T* x, std::size_t inputs,
                      std::size_t outputs) {
  required(model, "model");
  if (inputs != model->inputs || outputs != model->outputs) {
    refuse("the model has {} inputs and {} outputs, not {} and {}", model->inputs, model->outputs,
           inputs, outputs);
  }
  MatrixView view = view_of(x, rows, inputs, "x");
  view.gaps = model->fill_missing;
  return view;
}

template <class T>
vecprop_status predict(const vecprop_model* model, std::size_t rows, const T* x, std::size_t inputs,
                       T* y, std::size_t outputs) {
  return guarded([&] {
    const MatrixView from = inputs_for(model, rows, x, inputs, outputs);
    const MutableMatrixView to = view_of(y, rows, outputs, "y");
    model->predictors.lend([&](Predictor& predictor) { predictor.predict(from, to); });
  });
}

template <class T>
vecprop_status derivatives(const vecprop_model* model, std::size_t rows, const T* x,
                           std::size_t inputs, T* y, std::size_t outputs, T* dy_dx) {
  return guarded([&] {
    const MatrixView from = inputs_for(model, rows, x, inputs, outputs);
    const MutableMatrixView to = view_of(dy_dx, rows, outputs * inputs, "dy_dx");
    model->predictors.lend(
        [&](Predictor& predictor) { predictor.derivatives(from, to, {y, rows, outputs}); });
  });
}

/// "0", "1", ... up to the highest class number. `train` names the row of a wrong one.
std::vector<std::string> numbered_classes(const MatrixView& targets) {
  double highest = 1;
  for (std::size_t row = 0; targets.columns > 0 && row < targets.rows; ++row) {
    highest = std::max(highest, targets(row, 0));
  }
  std::vector<std::string> labels(
      static_cast<std::size_t>(std::min<double>(highest + 1, max_classes)));
  for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = std::to_string(i);
  return labels;
}

std::unique_ptr<vecprop_model> trained(const RowSource& rows, const char* text) {
  const TrainingOptions options = training_options(text != nullptr ? text : "");
  TrainData data{.rows = rows, .schema = options.schema};
  data.rows.inputs.gaps = options.use.fill_missing;
  if (options.task == Task::classify && data.schema.classes.empty()) {
    data.schema.classes = numbered_classes(rows.targets);
  }
  if (options.from) data.from = load_model(*options.from);
  const TrainResult result = train(data, options.train, options.use.execution);

  auto made = std::make_unique<vecprop_model>(result.model, options.use);
  made->stop = name_of(result.stop);
  for (const std::string& warning : result.warnings) made->warnings += warning + '\n';
  made->training = {.stop = made->stop.c_str(),
                    .epochs = result.epochs,
                    .loss = result.loss,
                    .validation_loss = result.validation_loss.value_or(NAN),
                    .test_loss = result.test_loss.value_or(NAN),
                    .warnings = made->warnings.c_str()};
  return made;
}

template <class T>
vecprop_status train_on(std::size_t rows, const T* x, std::size_t inputs, const T* y,
                        std::size_t targets, const T* weights, const char* options,
                        vecprop_model** model) {
  return guarded([&] {
    *required(model, "model") = nullptr;
    RowSource source{view_of(x, rows, inputs, "x"), view_of(y, rows, targets, "y")};
    if (weights != nullptr) source.weights = {weights, rows, 1};
    *model = trained(source, options).release();
  });
}

}  // namespace
}  // namespace vecprop::c

using namespace vecprop::c;

const char* vecprop_last_error() { return last_error.data(); }
const char* vecprop_version() { return VECPROP_VERSION; }

vecprop_status vecprop_load(const char* path, const char* options, vecprop_model** model) {
  return guarded([&] {
    *required(model, "model") = nullptr;
    const UseOptions use = use_options(options != nullptr ? options : "");
    *model = new vecprop_model(vecprop::load_model(required(path, "path")), use);
  });
}

vecprop_status vecprop_save(const vecprop_model* model, const char* path) {
  return guarded(
      [&] { vecprop::save_model(required(model, "model")->model, required(path, "path")); });
}

void vecprop_free(vecprop_model* model) { delete model; }

size_t vecprop_inputs(const vecprop_model* model) {
  return answer(model, [](const vecprop_model& own) { return own.inputs; });
}

size_t vecprop_outputs(const vecprop_model* model) {
  return answer(model, [](const vecprop_model& own) { return own.outputs; });
}

size_t vecprop_classes(const vecprop_model* model) {
  return answer(model, [](const vecprop_model& own) { return own.model.schema().classes.size(); });
}

const char* vecprop_input_name(const vecprop_model* model, size_t input) {
  return answer(model, [&](const vecprop_model& own) {
    return name_at(own.model.schema().inputs, input, "input");
  });
}

const char* vecprop_output_name(const vecprop_model* model, size_t output) {
  return answer(model, [&](const vecprop_model& own) {
    const vecprop::Schema& schema = own.model.schema();
    return name_at(schema.classes.empty() ? schema.targets : schema.classes, output, "output");
  });
}

const vecprop_training* vecprop_training_of(const vecprop_model* model) {
  return answer(model,
                [](const vecprop_model& own) { return own.training ? &*own.training : nullptr; });
}

vecprop_status vecprop_predict(const vecprop_model* model, size_t rows, const double* x,
                               size_t inputs, double* y, size_t outputs) {
  return predict(model, rows, x, inputs, y, outputs);
}

vecprop_status vecprop_predict_f32(const vecprop_model* model, size_t rows, const float* x,
                                   size_t inputs, float* y, size_t outputs) {
  return predict(model, rows, x, inputs, y, outputs);
}

vecprop_status vecprop_derivatives(const vecprop_model* model, size_t rows, const double* x,
                                   size_t inputs, double* y, size_t outputs, double* dy_dx) {
  return derivatives(model, rows, x, inputs, y, outputs, dy_dx);
}

vecprop_status vecprop_derivatives_f32(const vecprop_model* model, size_t rows, const float* x,
                                       size_t inputs, float* y, size_t outputs, float* dy_dx) {
  return derivatives(model, rows, x, inputs, y, outputs, dy_dx);
}

vecprop_status vecprop_train(size_t rows, const double* x, size_t inputs, const double* y,
                             size_t targets, const double* weights, const char* options,
                             vecprop_model** model) {
  return train_on(rows, x, inputs, y, targets, weights, options, model);
}

vecprop_status vecprop_train_f32(size_t rows, const float* x, size_t inputs, const float* y,
                                 size_t targets, const float* weights, const char* options,
                                 vecprop_model** model) {
  return train_on(rows, x, inputs, y, targets, weights, options, model);
}
