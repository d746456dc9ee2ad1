// The entries of the kernel table, each on one tile that stays in cache: what the arithmetic costs
// without memory traffic, threads or the engine around it.
#include "bench/suite.hpp"
#include "engine/backend.hpp"
#include "engine/network/workspace.hpp"
#include "engine/parallel/subnormals.hpp"

namespace vecprop::bench {
namespace {

Use use_of(Job job) {
  if (job == Job::predict) return Use::predict;
  if (job == Job::row) return Use::few;
  return job == Job::online ? Use::online : Use::gradient;
}

template <Real T>
class KernelTask final : public Timed {
 public:
  KernelTask(const Problem& problem, Backend backend)
      : job_(problem.job),
        kernels_(kernels_in<T>(table_of(backend))),
        layout_(problem.shape),
        space_(layout_, kernels_, use_of(job_), job_ == Job::online ? 1 : problem.rows),
        rows_{0, problem.rows, nullptr},
        inputs_(problem.inputs.begin(), problem.inputs.end()),
        targets_(problem.targets.begin(), problem.targets.end()),
        outputs_(targets_.size()),
        gradient_(layout_.size(), T{1e-3F}),
        mean_(layout_.size()),
        square_(layout_.size()),
        rules_(2 * problem.shape.layers.size(), {.rate = learning_rate, .momentum = 0, .keep = 1}),
        examples_{.inputs = columns<const void>(inputs_),
                  .targets = columns<const void>(targets_),
                  .weights = {},
                  .classes = false,
                  .loss = Loss::half_sse},
        results_(columns<void>(outputs_)) {
    layout_.pack(std::vector<T>(problem.parameters.begin(), problem.parameters.end()), parameters_);
  }

  std::size_t step() override {
    const kernels::Work<T> work = space_.work(parameters_.data());
    switch (job_) {
      case Job::predict:
        kernels_.predict(work, examples_.inputs, rows_, {}, results_);
        break;
      case Job::row:
        kernels_.predict_few(work, examples_.inputs, rows_.count, results_);
        break;
      case Job::error:
        kernels_.propagate(work, examples_, rows_, {}, kernels::Goal::loss, nullptr);
        break;
      case Job::gradient:
        kernels_.propagate(work, examples_, rows_, {}, kernels::Goal::set_gradient,
                           gradient_.data());
        break;
      case Job::online:
        kernels_.online(work, examples_, rows_, {},
                        {parameters_.data(), nullptr, rules_.data(), false});
        break;
      case Job::adam:
        kernels_.adam({learning_rate, 1, 0.9F, 0.1F, 0.999F, 0.001F, 1e-8F}, layout_.size(),
                      gradient_.data(), parameters_.data(), mean_.data(), square_.data());
        break;
    }
    return rows_.count;
  }

 private:
  template <class Void>
  kernels::BasicColumns<Void> columns(AlignedVector<T>& values) const {
    const std::size_t count = values.size() / rows_.count;
    return {values.data(), precision_of<T>, count, count, nullptr, nullptr};
  }

  FlushSubnormals flush_;
  Job job_;
  const kernels::Kernels<T>& kernels_;
  Layout<T> layout_;
  Workspace<T> space_;
  kernels::Pick rows_;
  AlignedVector<T> inputs_;
  AlignedVector<T> targets_;
  AlignedVector<T> outputs_;
  AlignedVector<T> parameters_;
  AlignedVector<T> gradient_;
  AlignedVector<T> mean_;
  AlignedVector<T> square_;
  std::vector<kernels::Descent<T>> rules_;
  kernels::Examples examples_;
  kernels::OutputColumns results_;
};

std::unique_ptr<Timed> kernel_task(const Problem& problem, Execution execution) {
  return with_precision(problem.precision, [&]<class T>(T) -> std::unique_ptr<Timed> {
    return std::make_unique<KernelTask<T>>(problem, execution.backend);
  });
}

void add_kernels(const Shape& shape, Precision precision) {
  const std::size_t tile =
      with_precision(precision, [&]<class T>(T) { return Layout<T>(shape).tile_rows(); });
  const auto subject = [&](const char* name, Job job, std::size_t rows) -> Subject {
    const Case what{.shape = shape, .job = job, .rows = rows, .precision = precision};
    return {.name = name, .what = what, .make_task = kernel_task};
  };
  add(subject("predict", Job::predict, tile));
  add(subject("predict_few", Job::row, 1));
  add(subject("propagate_loss", Job::error, tile));
  add(subject("propagate_gradient", Job::gradient, tile));
  add(subject("online", Job::online, tile));
  // Here a "row" is one step over all parameters, of 13 operations each.
  Subject adam = subject("adam", Job::adam, 1);
  adam.flops_per_row = 13 * static_cast<double>(shape.parameter_count());
  add(adam);
}

}  // namespace
}  // namespace vecprop::bench

int main(int argc, char** argv) {
  return vecprop::bench::run_suite(argc, argv, vecprop::bench::add_kernels);
}
