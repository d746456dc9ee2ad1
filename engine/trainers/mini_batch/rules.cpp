#include "engine/trainers/mini_batch/rules.hpp"

#include <algorithm>
#include <cmath>

#include "engine/trainers/mini_batch/input_scales.hpp"

namespace vecprop {
namespace {

/// Ranges of packed parameters that share a rate, each with the kernel's settings for this step.
template <class Step>
class RateGroups {
 public:
  template <class T>
  explicit RateGroups(const TrainerContext<T>& context) {
    const auto& layers = context.layout.layers();
    const std::vector<double> rates = rates_of(context.options, layers.size());
    for (std::size_t i = 0; i < rates.size(); ++i) {
      if (i == 0 || rates[i] != rates[i - 1]) groups_.push_back({rates[i]});
      groups_.back().end = i % 2 == 0 ? layers[i / 2].biases : context.layout.end_of(i / 2);
    }
  }

  template <class Make>
  void set_steps(const Make& step_for_rate) {
    for (Group& group : groups_) group.step = step_for_rate(group.rate);
  }

  /// That of the first layer's weights.
  [[nodiscard]] const Step& first_step() const { return groups_[0].step; }

  /// Calls `visit(step, first, count)` for each group's part of a range.
  template <class Visit>
  void for_each(std::size_t begin, std::size_t end, const Visit& visit) const {
    for (const Group* group = groups_.data(); begin < end; ++group) {
      if (group->end <= begin) continue;
      const std::size_t count = std::min(end, group->end) - begin;
      visit(group->step, begin, count);
      begin += count;
    }
  }

 private:
  struct Group {
    double rate;
    std::size_t end = 0;
    Step step = {};
  };
  std::vector<Group> groups_;
};

template <class T>
class Sgd final : public Rule<T> {
 public:
  explicit Sgd(const TrainerContext<T>& context)
      : context_(context), groups_(context), velocity_(context.layout.size()) {}

  void begin_step(double rate_factor, double scale) override {
    groups_.set_steps(
        [&](double rate) { return descent<T>(context_.options, rate * rate_factor, scale); });
  }

  void apply(std::size_t begin, std::size_t end, const T* sums, T* parameters) override {
    groups_.for_each(begin, end, [&](const auto& step, std::size_t at, std::size_t count) {
      context_.kernels.descend(step, count, sums + (at - begin), parameters + at, &velocity_[at]);
    });
  }

  void visit(Archive& archive) override { archive.sized(velocity_); }

 private:
  TrainerContext<T> context_;
  RateGroups<kernels::Descent<T>> groups_;
  AlignedVector<T> velocity_;
};

/// Adam (Kingma and Ba, 2015) with decoupled weight decay (Loshchilov and Hutter, 2019).
template <class T>
class Adam final : public Rule<T> {
 public:
  explicit Adam(const TrainerContext<T>& context)
      : kernels_(context.kernels),
        beta1_(context.options.momentum.value_or(0)),
        beta2_(context.options.beta2.value_or(0)),
        decay_(context.options.weight_decay.value_or(0)),
        unit_(std::max(1.0, context.problem.factor(1))),
        input_rate_(context.options.input_rate.value_or(0)),
        lasso_(static_cast<T>(context.options.input_lasso.value_or(0))),
        first_(context.layout.layers()[0]),
        groups_(context),
        scales_(first_.inputs),
        mean_(context.layout.size()),
        square_(context.layout.size()) {}

  void begin_step(double rate_factor, double scale) override {
    const double epsilon = 1e-8 / unit_;
    scale /= unit_;
    power1_ *= beta1_;
    power2_ *= beta2_;
    // Both corrections for the moments' start at zero go into the rate and epsilon.
    const double root = std::sqrt(1 - power2_);
    const double correction = root / (1 - power1_);
    const auto step_for = [&](double rate) {
      return kernels::AdamStep<T>{.rate = static_cast<T>(rate * rate_factor * correction),
                                  .keep = static_cast<T>(1 - rate * rate_factor * decay_),
                                  .beta1 = static_cast<T>(beta1_),
                                  .gain1 = static_cast<T>((1 - beta1_) * scale),
                                  .beta2 = static_cast<T>(beta2_),
                                  .gain2 = static_cast<T>((1 - beta2_) * scale * scale),
                                  .epsilon = static_cast<T>(epsilon * root)};
    };
    groups_.set_steps(step_for);
    scale_step_ = step_for(input_rate_);
  }

  void apply(std::size_t begin, std::size_t end, const T* sums, T* parameters) override {
    const auto move = [&](const auto& step, std::size_t at, std::size_t count) {
      kernels_.adam(step, count, sums + (at - begin), parameters + at, &mean_[at], &square_[at]);
    };
    std::size_t at = begin;
    for (; (input_rate_ > 0 || lasso_ > 0) && at < std::min(end, first_.biases);
         at += first_.stride) {
      move(step_of_input(at / first_.stride, sums + (at - begin), parameters + at), at,
           first_.stride);
    }
    groups_.for_each(at, end, move);
  }

  void visit(Archive& archive) override {
    archive.sized(mean_, square_);
    archive(power1_, power2_, scales_);
  }

 private:
  /// The step for one input's line of weights.
  kernels::AdamStep<T> step_of_input(std::size_t input, const T* sums, const T* weights) {
    const kernels::AdamStep<T>& plain = groups_.first_step();
    kernels::AdamStep<T> step =
        input_rate_ > 0 ? scales_.adapt(plain, scale_step_, input, first_.stride, sums, weights)
                        : plain;
    // The group lasso pulls a line towards 0 by the same distance, however small it is.
    if (const T pull = lasso_ * plain.rate; pull > 0) {
      const T size =
          std::sqrt(line_product(weights, weights, first_.stride) / static_cast<T>(first_.units));
      step.keep *= size / (size + pull);
    }
    return step;
  }

  const kernels::Kernels<T>& kernels_;
  double beta1_;
  double beta2_;
  double decay_;
  double unit_;  ///< of the moments: huge row weights would take their squares out of f32
  double input_rate_;
  T lasso_;
  const kernels::LayerPlan& first_;
  RateGroups<kernels::AdamStep<T>> groups_;
  kernels::AdamStep<T> scale_step_ = {};
  InputScales<T> scales_;
  AlignedVector<T> mean_;
  AlignedVector<T> square_;
  double power1_ = 1;
  double power2_ = 1;
};

/// Adds the slope of the penalty of --l2 to the gradient that another rule gets.
template <class T>
class Penalised final : public Rule<T> {
 public:
  Penalised(std::unique_ptr<Rule<T>> rule, const TrainerContext<T>& context)
      : rule_(std::move(rule)), strengths_(context.layout.size()), sums_(context.layout.size()) {
    const double strength = l2_strength(context) * sum_per_error(context.problem.examples().loss);
    for (const kernels::LayerPlan& layer : context.layout.layers()) {
      std::fill(&strengths_[layer.weights], &strengths_[layer.biases], static_cast<T>(strength));
    }
  }

  void begin_step(double rate_factor, double scale) override {
    rule_->begin_step(rate_factor, scale);
  }

  void apply(std::size_t begin, std::size_t end, const T* sums, T* parameters) override {
    for (std::size_t i = begin; i < end; ++i) {
      sums_[i] = sums[i - begin] + strengths_[i] * parameters[i];
    }
    rule_->apply(begin, end, sums_.data() + begin, parameters);
  }

  void visit(Archive& archive) override { rule_->visit(archive); }

 private:
  std::unique_ptr<Rule<T>> rule_;
  AlignedVector<T> strengths_;
  AlignedVector<T> sums_;
};

template <class T>
std::unique_ptr<Rule<T>> plain_rule(const TrainerContext<T>& context) {
  if (context.options.trainer == Trainer::sgd) return std::make_unique<Sgd<T>>(context);
  return std::make_unique<Adam<T>>(context);
}

}  // namespace

template <Real T>
std::unique_ptr<Rule<T>> make_rule(const TrainerContext<T>& context) {
  if (context.options.l2 > 0) return std::make_unique<Penalised<T>>(plain_rule(context), context);
  return plain_rule(context);
}

template std::unique_ptr<Rule<float>> make_rule(const TrainerContext<float>&);
template std::unique_ptr<Rule<double>> make_rule(const TrainerContext<double>&);

}  // namespace vecprop
