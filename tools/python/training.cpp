#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <atomic>
#include <mutex>
#include <utility>

#include "tools/python/answers.hpp"
#include "tools/python/inputs.hpp"
#include "tools/python/module.hpp"
#include "vecprop/error.hpp"
#include "vecprop/files.hpp"
#include "vecprop/increment.hpp"
#include "vecprop/names.hpp"
#include "vecprop/report.hpp"

namespace vecprop::python {
namespace {

using Names = std::vector<std::string>;
using Settings = std::map<std::string, std::string>;

/// Lets Python follow and stop a run that is on other threads. Those never wait for the GIL.
class Monitor {
 public:
  explicit Monitor(bool recording) : recording_(recording) {}

  [[nodiscard]] Callback callback() {
    return [this](const Progress& progress) {
      if (recording_ && progress.epoch_ended) {
        const std::lock_guard lock(mutex_);
        if (progress.runs > 1) news_.clear();  // every epoch of every member would be a flood
        news_.push_back(progress);
      }
      return !stopped_;
    };
  }

  void stop() { stopped_ = true; }

  [[nodiscard]] nb::list take_news() {
    std::vector<Progress> taken;
    {
      const std::lock_guard lock(mutex_);
      taken.swap(news_);
    }
    nb::list news;
    for (const Progress& item : taken) {
      news.append(nb::make_tuple(item.run, item.runs, item.last.number, item.last.loss,
                                 item.last.validation_loss));
    }
    return news;
  }

 private:
  bool recording_;
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;
  std::vector<Progress> news_;
};

/// Labelled rows, and the arrays that they lie in.
struct Data {
  Data(nb::handle x, nb::handle y, nb::handle row_weights, Names target_names, Names classes,
       const Held* from, bool same_rate, bool stream, Execution execution)
      : inputs(x), targets(y) {
    if (!row_weights.is_none()) weights.emplace(row_weights);
    const nb::gil_scoped_release release;
    if (from != nullptr) {
      data.from = from->model;
      data.same_rate = same_rate;
      encoded = inputs.for_model(from->model, execution.threads);
      encoded.rows = vetted(from->model, encoded.rows);
    } else {
      encoded = inputs.for_training(targets.view, stream, execution.threads);
      if (encoded.dataset) data.schema = encoded.dataset->schema();
      data.schema.targets = std::move(target_names);
      data.schema.classes = std::move(classes);
    }
    data.rows = {encoded.rows, targets.view, weights ? weights->view : MatrixView()};
  }

  Inputs inputs;
  Array targets;
  std::optional<Array> weights;
  Encoded encoded;
  TrainData data;
};

/// Class weights come apart from the texts, since a list cannot spell every label.
TrainOptions options_of(const Settings& settings, const std::map<std::string, double>& by_label) {
  TrainOptions options;
  if (!by_label.empty()) options.class_weights = {by_label};
  for (const auto& [name, value] : settings) set_option(options, name, value);
  return options;
}

nb::object dict_of(const std::optional<Metrics>& metrics) {
  if (!metrics) return nb::none();
  nb::dict dict;
  dict["rows"] = metrics->rows;
  if (const auto& errors = metrics->regression) {
    dict["rmse"] = errors->rmse;
    dict["mae"] = errors->mae;
    dict["max_error"] = errors->max_error;
    dict["mape"] = errors->mape;
    dict["r2"] = errors->r2;
    dict["r"] = errors->r;
  }
  if (const auto& hits = metrics->classification) {
    dict["accuracy"] = hits->accuracy;
    dict["log_loss"] = hits->log_loss;
    dict["f1"] = hits->f1;
    dict["confusion"] = hits->confusion;
  }
  return dict;
}

/// A file that cannot be written after training only adds to `failures`, and costs no model.
TrainResult train_and_report(const TrainData& data, const TrainOptions& options,
                             Execution execution, Monitor& monitor, const std::string& checkpoint,
                             const std::string& report, Names& failures) {
  const nb::gil_scoped_release release;
  std::optional<OutputFile> file;
  if (!report.empty()) file.emplace(report);
  TrainResult result = train(data, options, execution, monitor.callback(), {checkpoint});
  if (result.checkpoint_error) failures.push_back(*result.checkpoint_error);
  if (!file) return result;
  try {
    Report page(execution);
    page.add("Training", data, result);
    file->write(page.html());
    file->commit();
  } catch (const Error& error) {
    failures.push_back(std::string("no report: ") + error.what());
  }
  return result;
}

nb::dict train_on(const Data& data, const TrainOptions& options, Execution execution,
                  Monitor& monitor, const std::string& checkpoint, const std::string& report) {
  Names failures;
  const TrainResult result =
      train_and_report(data.data, options, execution, monitor, checkpoint, report, failures);
  nb::list losses;
  nb::list validation_losses;
  for (const Epoch& epoch : result.history) {
    losses.append(epoch.loss);
    if (epoch.validation_loss) validation_losses.append(*epoch.validation_loss);
  }
  nb::dict metrics;
  metrics["train"] = dict_of(result.train);
  metrics["validation"] = dict_of(result.validation);
  metrics["test"] = dict_of(result.test);

  nb::dict dict;
  dict["model"] = Held(result.model);
  dict["stop"] = std::string(name_of(result.stop));
  dict["epochs"] = result.epochs;
  dict["loss"] = result.loss;
  dict["losses"] = losses;
  dict["validation_losses"] = validation_losses;
  dict["metrics"] = metrics;
  dict["warnings"] = result.warnings;
  dict["failures"] = failures;
  return dict;
}

nb::object increment_on(const Data& data, const TrainOptions& options, Execution execution,
                        Monitor& monitor, const nb::bytes& memory) {
  const std::string_view bytes(memory.c_str(), memory.size());
  const std::optional<Increment> next = [&] {
    const nb::gil_scoped_release release;
    return train_increment(data.data, bytes, options, execution, monitor.callback());
  }();
  if (!next) return nb::none();
  return nb::make_tuple(Held(next->model), nb::bytes(next->memory.data(), next->memory.size()),
                        next->loss);
}

}  // namespace

void bind_training(nb::module_& module) {
  module.def("train_options", [] {
    Settings groups;
    for (const OptionInfo& option : train_options()) groups.emplace(option.name, option.group);
    return groups;
  });

  nb::class_<TrainOptions>(module, "Options").def(nb::new_(&options_of));

  nb::class_<Monitor>(module, "Monitor")
      .def(nb::init<bool>())
      .def("stop", &Monitor::stop)
      .def("take_news", &Monitor::take_news);

  nb::class_<Data>(module, "Data")
      .def(nb::init<nb::handle, nb::handle, nb::handle, Names, Names, const Held*, bool, bool,
                    Execution>(),
           nb::arg("inputs"), nb::arg("targets"), nb::arg("weights").none(),
           nb::arg("target_names"), nb::arg("classes"), nb::arg("start").none(),
           nb::arg("same_rate"), nb::arg("stream"), nb::arg("execution"))
      .def_prop_ro("warnings", [](const Data& data) { return data.encoded.warnings; })
      .def("train", train_on)
      .def("increment", increment_on);
}

}  // namespace vecprop::python
