#include "engine/trainers/mini_batch/averaging.hpp"

#include <algorithm>

#include "engine/parallel/subnormals.hpp"

namespace vecprop {
namespace {

/// The mean takes in the weights this many times within its span, not at every step.
constexpr std::size_t looks = 8;

template <class T>
class Averaging final : public Learner<T> {
 public:
  Averaging(std::unique_ptr<Learner<T>> learner, const TrainerContext<T>& context)
      : learner_(std::move(learner)),
        span_(context.options.averaging.value_or(1)),
        size_(context.layout.size()) {}

  [[nodiscard]] std::size_t step_rows() const override { return learner_->step_rows(); }

  double learn(RowCursor& cursor, const Stretch& stretch, T* parameters) override {
    if (live_.empty()) live_.assign(parameters, parameters + size_);
    double loss = 0;
    for (std::size_t done = 0; done < stretch.steps;) {
      const std::size_t steps = std::min(span_ / looks + 1, stretch.steps - done);
      const double start = stretch.start + static_cast<double>(done) * stretch.step_length;
      loss += learner_->learn(cursor, {steps, start, stretch.step_length}, live_.data());
      done += steps;
      take_in(steps, parameters);
    }
    return loss;
  }

  void visit(Archive& archive) override {
    archive(live_, steps_taken_, *learner_);
    archive.require(live_.empty() || live_.size() == size_);
  }

 private:
  void take_in(std::size_t steps, T* mean) {
    // Early on the span is shorter, so that the first weights soon count for nothing.
    const std::size_t span = std::min(span_, steps_taken_ / 4);
    const T share = static_cast<T>(steps) / static_cast<T>(span + steps);
    steps_taken_ += steps;
    const FlushSubnormals flush;
    const T* live = live_.data();
    for (std::size_t i = 0; i < size_; ++i) mean[i] += share * (live[i] - mean[i]);
  }

  std::unique_ptr<Learner<T>> learner_;
  std::size_t span_;
  std::size_t size_;
  AlignedVector<T> live_;
  std::size_t steps_taken_ = 0;
};

}  // namespace

template <Real T>
std::unique_ptr<Learner<T>> averaging(std::unique_ptr<Learner<T>> learner,
                                      const TrainerContext<T>& context) {
  if (context.options.averaging.value_or(0) == 0) return learner;
  return std::make_unique<Averaging<T>>(std::move(learner), context);
}

template std::unique_ptr<Learner<float>> averaging(std::unique_ptr<Learner<float>>,
                                                   const TrainerContext<float>&);
template std::unique_ptr<Learner<double>> averaging(std::unique_ptr<Learner<double>>,
                                                    const TrainerContext<double>&);

}  // namespace vecprop
