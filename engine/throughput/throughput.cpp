#include "vecprop/throughput.hpp"

#include <algorithm>
#include <chrono>

#include "vecprop/objective.hpp"
#include "vecprop/train.hpp"

namespace vecprop {
namespace {

/// Collects the times between the ends of passes. The first pass only starts the clock, and so
/// pays for page faults and for waking the threads.
class Laps {
 public:
  explicit Laps(double seconds) : left_(seconds) {}

  /// Marks the end of a pass, and tells whether another is wanted.
  bool more() {
    const Clock::time_point now = Clock::now();
    if (last_) {
      laps_.push_back(std::chrono::duration<double>(now - *last_).count());
      left_ -= laps_.back();
    }
    last_ = now;
    return laps_.empty() || left_ > 0;
  }

  [[nodiscard]] double median() {
    std::sort(laps_.begin(), laps_.end());
    return laps_.at((laps_.size() - 1) / 2);
  }

 private:
  using Clock = std::chrono::steady_clock;
  double left_;
  std::optional<Clock::time_point> last_;
  std::vector<double> laps_;
};

template <Real T>
void run_passes(const Model& model, const RowSource& rows, Job job, Execution execution,
                Laps& laps) {
  if (job == Job::predict) {
    Predictor predictor(model, execution);
    AlignedVector<T> outputs(rows.rows() * model.outputs());
    do {
      predictor.predict(rows.inputs, {outputs.data(), rows.rows(), model.outputs()});
    } while (laps.more());
    return;
  }
  Objective<T> objective(model, rows, loss_of(model), execution);
  const std::span<const T> parameters = model.network().parameters<T>();
  AlignedVector<T> gradient(parameters.size());
  do {
    static_cast<void>(job == Job::error ? objective.loss(parameters)
                                        : objective.gradient(parameters, gradient));
  } while (laps.more());
}

void run_epochs(const Model& model, const RowSource& rows, std::size_t batch, Execution execution,
                Laps& laps) {
  const TrainOptions options{.loss = loss_of(model),
                             .trainer = Trainer::adam,
                             .batch = std::min(batch, rows.rows()),
                             .schedule = Schedule::constant,
                             .epochs = 1'000'000,
                             .validation = 0.0};
  static_cast<void>(
      train({.rows = rows, .schema = model.schema(), .from = model}, options, execution,
            [&](const Progress& progress) { return !progress.epoch_ended || laps.more(); }));
}

}  // namespace

double flops_per_row(const Shape& shape, Job job) {
  std::size_t products = 0;
  for (std::size_t layer = 0; layer < shape.layers.size(); ++layer) {
    // Backward adds the weights' gradient and, but for the first layer, the error passed down.
    const std::size_t passes = job == Job::predict || job == Job::error ? 1 : layer == 0 ? 2 : 3;
    products += passes * shape.inputs_of(layer) * shape.layers[layer].units;
  }
  return 2 * static_cast<double>(products);
}

Throughput measure_throughput(const Model& model, const RowSource& rows, Job job,
                              Execution execution, const TimingOptions& options) {
  Laps laps(options.seconds);
  if (job == Job::train) {
    run_epochs(model.member(0), rows, options.batch, execution, laps);
  } else if (model.network().precision() == Precision::f32) {
    run_passes<float>(model, rows, job, execution, laps);
  } else {
    run_passes<double>(model, rows, job, execution, laps);
  }
  const double speed = static_cast<double>(rows.rows()) / laps.median();
  const auto networks = static_cast<double>(job == Job::predict ? model.members() : 1);
  return {speed, speed * networks * flops_per_row(model.network().shape(), job)};
}

}  // namespace vecprop
