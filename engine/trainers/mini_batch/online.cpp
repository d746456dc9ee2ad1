#include "engine/network/workspace.hpp"
#include "engine/parallel/subnormals.hpp"
#include "engine/trainers/mini_batch/learner.hpp"
#include "engine/trainers/mini_batch/rules.hpp"

namespace vecprop {
namespace {

template <class T>
class OnlineLearner final : public Learner<T> {
 public:
  explicit OnlineLearner(const TrainerContext<T>& context)
      : context_(context),
        space_(context.layout, context.kernels, Use::online, 1),
        rates_(rates_of(context.options, context.layout.layers().size())),
        rules_(rates_.size()) {
    if (context.options.momentum > 0 || context.options.weight_decay > 0) {
      velocity_.resize(context.layout.size());
    }
  }

  /// Every row moves the weights; a schedule moves the rate once in this many.
  [[nodiscard]] std::size_t step_rows() const override { return 32; }

  double learn(RowCursor& cursor, const Stretch& stretch, T* parameters) override {
    const FlushSubnormals flush;
    const TrainOptions& options = context_.options;
    const kernels::OnlineStep<T> step{parameters, velocity_.empty() ? nullptr : velocity_.data(),
                                      rules_.data(), options.eager_updates};
    double loss = 0;
    for (std::size_t i = 0; i < stretch.steps; ++i, cursor.advance()) {
      const double factor =
          rate_factor(options.schedule.value_or(Schedule::constant), stretch.middle_of(i));
      for (std::size_t rule = 0; rule < rules_.size(); ++rule) {
        rules_[rule] = descent<T>(options, factor * rates_[rule], context_.problem.factor(1));
      }
      loss += context_.kernels.online(space_.work(parameters), context_.problem.examples(),
                                      cursor.current(), cursor.next(), step);
    }
    return loss;
  }

  void visit(Archive& archive) override { archive.sized(velocity_); }

 private:
  TrainerContext<T> context_;
  Workspace<T> space_;
  std::vector<double> rates_;
  std::vector<kernels::Descent<T>> rules_;
  AlignedVector<T> velocity_;
};

}  // namespace

template <Real T>
std::unique_ptr<Learner<T>> online_learner(const TrainerContext<T>& context) {
  return std::make_unique<OnlineLearner<T>>(context);
}

template std::unique_ptr<Learner<float>> online_learner(const TrainerContext<float>&);
template std::unique_ptr<Learner<double>> online_learner(const TrainerContext<double>&);

}  // namespace vecprop
