#include "engine/trainers/full_batch/error_surface.hpp"

#include "engine/trainers/full_batch/curvature.hpp"

namespace vecprop {
namespace {

template <class T>
class RowSurface final : public ErrorSurface {
 public:
  RowSurface(const TrainerContext<T>& context, Sweep<T>& sweep, double decay)
      : context_(context),
        examples_(context.problem.examples()),
        rows_(context.problem.rows()),
        sweep_(sweep),
        decay_(decay),
        error_per_sum_(1 / sum_per_error(examples_.loss)) {}

  void differentiate(Point& point) override {
    const auto [sum, sums] =
        sweep_.gradient(examples_, rows_, packed(point.weights), context_.pulse);
    point.value = point.error = error_per_sum_ * sum;
    if (decay_ > 0) point.value += decay_ / 2 * dot(point.weights, point.weights);
    std::visit([&](const auto* values) { context_.layout.unpack(values, std::span(flat_)); }, sums);
    point.gradient.resize(flat_.size());
    for (std::size_t i = 0; i < flat_.size(); ++i) {
      point.gradient[i] = error_per_sum_ * flat_[i] + decay_ * point.weights[i];
    }
    if (context_.options.l2 > 0) penalise(point);
  }

  void curvature(const Vector& weights, SquareMatrix& matrix) override {
    if (!curvature_)
      curvature_.emplace(context_.layout, context_.kernels, context_.workers, context_.pulse);
    curvature_->sum(examples_, rows_, packed(weights), matrix);
  }

 private:
  void penalise(Point& point) const {
    const double strength = l2_strength(context_);
    std::size_t at = 0;
    for (const kernels::LayerPlan& layer : context_.layout.layers()) {
      at += layer.units;  // the biases go free
      for (const std::size_t end = at + layer.inputs * layer.units; at < end; ++at) {
        point.value += strength / 2 * point.weights[at] * point.weights[at];
        point.gradient[at] += strength * point.weights[at];
      }
    }
  }

  const T* packed(const Vector& weights) {
    flat_.assign(weights.begin(), weights.end());
    context_.layout.pack(flat_, packed_);
    return packed_.data();
  }

  TrainerContext<T> context_;
  const kernels::Examples& examples_;
  const RowSet& rows_;
  Sweep<T>& sweep_;
  double decay_;
  double error_per_sum_;
  std::optional<Curvature<T>> curvature_;
  std::vector<T> flat_;
  AlignedVector<T> packed_;
};

}  // namespace

template <Real T>
std::unique_ptr<ErrorSurface> make_surface(const TrainerContext<T>& context, Sweep<T>& sweep,
                                           double decay) {
  return std::make_unique<RowSurface<T>>(context, sweep, decay);
}

template std::unique_ptr<ErrorSurface> make_surface(const TrainerContext<float>&, Sweep<float>&,
                                                    double);
template std::unique_ptr<ErrorSurface> make_surface(const TrainerContext<double>&, Sweep<double>&,
                                                    double);

}  // namespace vecprop
