#include <fmt/format.h>

#include <algorithm>

#include "engine/options/text.hpp"
#include "vecprop/error.hpp"
#include "vecprop/options.hpp"

namespace vecprop {
namespace {

class ListMaker {
 public:
  void group(std::string_view name) { group_ = name; }

  template <class Field>
  void add(std::string_view name, Field TrainOptions::* field, std::string value,
           std::string_view help) {
    const auto set = [name, field](TrainOptions& options, std::string_view text) {
      try {
        parse(text, options.*field);
      } catch (const UsageError& error) {
        throw UsageError(fmt::format("--{}: {}", name, error.what()));
      }
    };
    const auto get = [field](const TrainOptions& options) { return format(options.*field); };
    list_.push_back({name, group_, std::move(value), help, set, get});
  }

  [[nodiscard]] std::vector<OptionInfo> list() && { return std::move(list_); }

 private:
  std::string_view group_;
  std::vector<OptionInfo> list_;
};

std::vector<OptionInfo> make_list() {
  using O = TrainOptions;
  ListMaker maker;
  maker.group("Network");
  maker.add("hidden", &O::hidden, "N,N,...",
            "Units in each hidden layer; none for no hidden layer");
  maker.add("activation", &O::activation, "NAME,...",
            "Of the hidden layers, one for all or one each: sigmoid, tanh, relu, silu or linear");
  maker.add("output-activation", &O::output_activation, names_of<Activation>(),
            "Of the output layer (default: linear, or softmax for classes)");
  maker.add("init", &O::init, "RULE",
            "First weights: glorot, he, nguyen-widrow, knots, uniform:R or fan-in");
  maker.add("scale", &O::scale, names_of<Scale>(),
            "Scaling of inputs and targets, fitted on the training rows");
  maker.add("precision", &O::precision, names_of<Precision>(),
            "Number type of weights and arithmetic (default: f32)");

  maker.add("ensemble", &O::ensemble, "N", "Train this many networks, and average their outputs");
  maker.add("restarts", &O::restarts, "N",
            "Train each network from this many starts, and keep the best");

  maker.group("Training");
  maker.add("trainer", &O::trainer, names_of<Trainer>(),
            "Update rule; auto picks one, with settings that suit the data");
  maker.add("loss", &O::loss, names_of<Loss>(),
            "Error to lower, on scaled targets (default: mse, or cross-entropy for classes)");
  maker.add("class-weights", &O::class_weights, "balanced|LABEL=W,...",
            "How much each class counts in the loss");
  maker.add("rate", &O::rate, "R,...", "Learning rate, one for all layers or one each");
  maker.add("bias-rate", &O::bias_rate, "R,...", "Learning rate of the biases (default: the rate)");
  maker.add("momentum", &O::momentum, "M", "Share of the last step that is kept; Adam's beta1");
  maker.add("beta2", &O::beta2, "B", "Decay of Adam's mean of squared gradients");
  maker.add("batch", &O::batch, "N", "Rows in each step of sgd and adam");
  maker.add("weight-decay", &O::weight_decay, "D",
            "Each step shrinks every parameter by the rate times this; a penalty, in a full-batch "
            "trainer");
  maker.add(
      "l2", &O::l2, "ALPHA",
      "Add ALPHA / 2 times the squared weights to each step's summed error, as scikit-learn does");
  maker.add("input-rate", &O::input_rate, "R",
            "adam only: learning rate of a scale for each input; 0 for none");
  maker.add("input-lasso", &O::input_lasso, "L",
            "adam only: each step shrinks an input's weights by the rate times this, which "
            "silences irrelevant inputs; 0 for none");
  maker.add(
      "averaging", &O::averaging, "STEPS",
      "Validate and keep a running mean of the weights over about this many steps; 0 for none");
  maker.add("damping", &O::damping, "MU", "First damping of lm and br");
  maker.add("schedule", &O::schedule, names_of<Schedule>(), "How the rate changes over the run");
  maker.add("no-shuffle", &O::no_shuffle, "", "Take the rows in their own order in every epoch");
  maker.add("eager-updates", &O::eager_updates, "",
            "online only: send the error back through weights already updated for this row");
  maker.add("seed", &O::seed, "N", "Fixes the first weights, splits and shuffles (default: 0)");

  maker.group("Stopping");
  maker.add("epochs", &O::epochs, "N", "Stop after this many passes over the training rows");
  maker.add("goal", &O::goal, "LOSS", "Stop when the loss over all training rows is this low");
  maker.add("time", &O::time, "SECONDS", "Stop after this long");
  maker.add("patience", &O::patience, "N",
            "Stop after this many epochs without a better validation loss");
  maker.add("tolerance", &O::tolerance, "LOSS",
            "Stop once the validation loss, or else the training loss, falls by no more than this "
            "for --patience epochs (default: 10)");
  maker.add(
      "validation", &O::validation, "FRACTION",
      "Rows held out to pick the best epoch; 0 for none (default: 0.1 if rows can be spared)");
  maker.add(
      "rotate-validation", &O::rotate_validation, "",
      "Each member of an ensemble holds out other rows (default unless --validation is given)");
  maker.add(
      "keep-last", &O::keep_last, "",
      "Keep the last weights, so that validation rows score the model and do not pick its epoch");
  maker.add("test", &O::test, "FRACTION", "Rows held out only to be scored (default: none)");
  return std::move(maker).list();
}

}  // namespace

std::span<const OptionInfo> train_options() {
  static const std::vector<OptionInfo> list = make_list();
  return list;
}

std::map<std::string, std::string> settings_of(const TrainOptions& options) {
  std::map<std::string, std::string> settings;
  for (const OptionInfo& option : train_options()) {
    if (const auto value = option.get(options)) settings.emplace(option.name, *value);
  }
  return settings;
}

void set_option(TrainOptions& options, std::string_view name, std::string_view value) {
  const auto list = train_options();
  const auto found = std::ranges::find(list, normal_word(name), &OptionInfo::name);
  if (found != list.end()) return found->set(options, value);
  std::vector<std::string_view> names;
  for (const OptionInfo& option : list) names.push_back(option.name);
  throw UsageError(fmt::format("unknown option '{}'; there are {}", name, fmt::join(names, ", ")));
}

}  // namespace vecprop
