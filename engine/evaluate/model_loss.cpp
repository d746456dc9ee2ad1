#include "engine/evaluate/model_loss.hpp"

#include <algorithm>
#include <cmath>

#include "engine/backend.hpp"
#include "engine/evaluate/predictions.hpp"
#include "engine/model/prepared.hpp"
#include "engine/objective/problem.hpp"
#include "engine/objective/sweep.hpp"
#include "kernels/scalar/functions.hpp"

namespace vecprop {
namespace {

/// The kernels take a loss from one network's weighted sums, and a mean of networks has none.
double term_of(Loss loss, Activation activation, double output, double target) {
  if (loss != Loss::cross_entropy) return kernels::scalar::error_loss(loss, output - target).first;
  const auto surprise = [](double share, double chance) {
    return share == 0 ? 0 : -share * std::log(std::max(chance, least_probability));
  };
  return surprise(target, output) +
         (activation == Activation::sigmoid ? surprise(1 - target, 1 - output) : 0);
}

double ensemble_sum(const Model& model, const Sample& sample, const kernels::Examples& examples,
                    const kernels::Table& table, Workers& workers) {
  using kernels::scalar::read;
  const Activation activation = model.network().shape().layers.back().activation;
  const auto add = [&](double& sum, std::size_t row, std::span<const double> outputs) {
    const double weight =
        examples.weights.data != nullptr ? read<double>(examples.weights, row, 0) : 1;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      double target = read<double>(examples.targets, row, examples.classes ? 0 : i);
      if (examples.classes) target = target == static_cast<double>(i) ? 1 : 0;
      sum += weight * term_of(examples.loss, activation, outputs[i], target);
    }
  };
  const Model unscaled(
      {.networks = model.parts().networks, .input_scaling = model.parts().input_scaling});
  double total = 0;
  Predictions(unscaled, sample, table, workers)
      .tally(0.0, add, [&](double sum) { total += sum; }, {&total, 1});
  return total;
}

}  // namespace

std::optional<double> loss_from_metrics(const Model& model, const Metrics& metrics, Loss loss) {
  if (metrics.classification) {
    const bool softmax = model.network().shape().layers.back().activation == Activation::softmax;
    if (loss != Loss::cross_entropy || !softmax) return std::nullopt;
    return metrics.classification->log_loss;
  }
  const std::vector<double>& spreads = model.parts().output_scaling.spread;
  // A constant target is predicted exactly, whatever its unit gives.
  if (loss != Loss::mse || std::ranges::contains(spreads, 0)) return std::nullopt;
  double squares = 0;
  for (std::size_t i = 0; i < model.outputs(); ++i) {
    squares += std::pow(metrics.by_output[i].rmse / (spreads.empty() ? 1 : spreads[i]), 2);
  }
  return squares / static_cast<double>(model.outputs());
}

double model_loss(const Model& model, const Sample& sample, Loss loss, const kernels::Table& table,
                  Workers& workers) {
  const Problem problem(model, sample, loss, workers);
  if (model.members() > 1) {
    return problem.factor() * ensemble_sum(model, sample, problem.examples(), table, workers);
  }
  return with_precision(model.network().precision(), [&]<class T>(T) {
    const auto& packed = std::get<Packed<T>>(model.prepared().packed);
    Sweep<T> sweep(packed.layout, kernels_in<T>(table), workers, true);
    return problem.factor() *
           sweep.loss(problem.examples(), problem.rows(), packed.members[0].data());
  });
}

}  // namespace vecprop
