#include <floatfann.h>

#include <algorithm>
#include <map>
#include <utility>

#include "bench/peers/driver/peers.hpp"

namespace vecprop::bench {
namespace {

/// FANN's function and steepness for each activation. It has no ReLU: a ramp from 0 to 1 stands in,
/// at the same cost but with other results.
const std::map<Activation, std::pair<fann_activationfunc_enum, float>>& functions() {
  static const std::map<Activation, std::pair<fann_activationfunc_enum, float>> table = {
      {Activation::linear, {FANN_LINEAR, 1.0F}},
      {Activation::sigmoid, {FANN_SIGMOID, 0.5F}},
      {Activation::tanh, {FANN_SIGMOID_SYMMETRIC, 1.0F}},
      {Activation::relu, {FANN_LINEAR_PIECE, 1.0F}}};
  return table;
}

class FannTask final : public Task {
 public:
  explicit FannTask(const Problem& problem)
      : problem_(problem), outputs_(problem.rows * problem.shape.outputs()) {
    std::vector<unsigned> sizes{static_cast<unsigned>(problem.shape.inputs)};
    for (const Layer& layer : problem.shape.layers) sizes.push_back(layer.units);
    net_.reset(fann_create_standard_array(sizes.size(), sizes.data()));
    int number = 0;
    for (const Layer& layer : problem.shape.layers) {
      const auto [function, steepness] = functions().at(layer.activation);
      fann_set_activation_function_layer(net_.get(), function, ++number);
      fann_set_activation_steepness_layer(net_.get(), steepness, number);
    }
    fann_set_train_error_function(net_.get(), FANN_ERRORFUNC_LINEAR);
    fann_set_learning_rate(net_.get(), learning_rate);
    for_each_weight([&](float& weight, std::size_t at) { weight = problem.parameters[at]; });
  }

  /// A step is a part of the rows, since all of them can take FANN seconds.
  std::size_t step() override {
    const Shape& shape = problem_.shape;
    const std::size_t count =
        std::min(problem_.rows - next_, 1 + 1'000'000 / problem_.parameters.size());
    for (std::size_t row = next_; row < next_ + count; ++row) {
      // FANN's signatures lack const.
      auto* inputs = const_cast<float*>(&problem_.inputs[row * shape.inputs]);
      const std::size_t at = row * shape.outputs();
      if (problem_.job == Job::online) {
        fann_train(net_.get(), inputs, const_cast<float*>(&problem_.targets[at]));
      } else {
        std::copy_n(fann_run(net_.get(), inputs), shape.outputs(), &outputs_[at]);
      }
    }
    next_ = (next_ + count) % problem_.rows;
    return count;
  }

  [[nodiscard]] std::vector<float> result() const override {
    if (problem_.job != Job::online) return outputs_;
    std::vector<float> parameters(problem_.parameters.size());
    for_each_weight([&](float weight, std::size_t at) { parameters[at] = weight; });
    return parameters;
  }

 private:
  /// Pairs each of FANN's weights (unit by unit, the bias last) with its place in the flat vector.
  template <class Visit>
  void for_each_weight(const Visit& visit) const {
    const Shape& shape = problem_.shape;
    float* weight = net_->weights;
    for (std::size_t layer = 0; layer < shape.layers.size(); ++layer) {
      const std::size_t offset = shape.offset_of(layer);
      const std::size_t units = shape.layers[layer].units;
      const std::size_t lines = shape.inputs_of(layer) + 1;
      for (std::size_t unit = 0; unit < units; ++unit) {
        for (std::size_t line = 1; line <= lines; ++line) {
          visit(*weight++, offset + line % lines * units + unit);
        }
      }
    }
  }

  const Problem& problem_;
  std::unique_ptr<fann, decltype(&fann_destroy)> net_{nullptr, fann_destroy};
  std::vector<float> outputs_;
  std::size_t next_ = 0;
};

}  // namespace

Settings fann_settings(const Problem& problem, std::size_t threads) {
  const bool has_job =
      problem.job == Job::predict || problem.job == Job::row || problem.job == Job::online;
  const bool has_layers = std::ranges::all_of(problem.shape.layers, [](const Layer& layer) {
    return functions().contains(layer.activation);
  });
  if (!has_job || !has_layers || threads > 1) return {};
  return {{"row by row", [&problem] { return std::make_unique<FannTask>(problem); }}};
}

}  // namespace vecprop::bench
