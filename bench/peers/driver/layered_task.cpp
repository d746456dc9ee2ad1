#include <algorithm>
#include <cmath>
#include <string>

#include "bench/peers/driver/layers.hpp"
#include "engine/parallel/subnormals.hpp"

namespace vecprop::bench {
namespace {

/// The jobs as loops over chunks of rows.
class LayeredTask final : public Task {
 public:
  LayeredTask(const Problem& problem, std::size_t threads, const Layers& layers, std::size_t chunk)
      : problem_(problem),
        chunk_(chunk),
        parameters_(problem.parameters),
        mean_(parameters_.size()),
        square_(parameters_.size()),
        outputs_(predicts() ? problem.rows * problem.shape.outputs() : 0),
        parts_(problem.job == Job::adam ? 1 : std::min(threads, problem.rows),
               Part{layers, AlignedVector<float>(parameters_.size())}) {}

  std::size_t step() override {
    const std::size_t rows = problem_.rows;
    if (problem_.job == Job::adam) {
      const FlushSubnormals flush;
      for (std::size_t first = 0; first < rows; first += problem_.batch) {
        const std::size_t end = std::min(rows, first + problem_.batch);
        run(parts_[0], first, end);
        update(gradient_scale(end - first));
      }
    } else if (parts_.size() == 1) {
      run_share(0);
    } else {
#pragma omp parallel for num_threads(parts_.size())
      for (std::size_t part = 0; part < parts_.size(); ++part) run_share(part);
    }
    if (problem_.job == Job::gradient) total_gradient();
    return rows;
  }

  [[nodiscard]] std::vector<float> result() const override {
    if (predicts()) return {outputs_.begin(), outputs_.end()};
    if (problem_.job == Job::adam) return {parameters_.begin(), parameters_.end()};
    double loss = 0;
    for (const Part& part : parts_) loss += part.loss;
    std::vector<float> values{
        static_cast<float>(loss / static_cast<double>(problem_.rows * problem_.target_columns()))};
    if (problem_.job == Job::gradient) {
      values.insert(values.end(), parts_[0].gradient.begin(), parts_[0].gradient.end());
    }
    return values;
  }

 private:
  struct alignas(64) Part {
    Layers layers;
    AlignedVector<float> gradient;
    double loss = 0;
  };

  [[nodiscard]] bool predicts() const {
    return problem_.job == Job::predict || problem_.job == Job::row;
  }

  [[nodiscard]] float gradient_scale(std::size_t rows) const {
    return (problem_.classifies() ? 1.0F : 2.0F) /
           static_cast<float>(rows * problem_.target_columns());
  }

  void run_share(std::size_t index) {
    Part& part = parts_[index];
    part.loss = 0;
    if (problem_.job == Job::gradient) std::ranges::fill(part.gradient, 0.0F);
    run(part, problem_.rows * index / parts_.size(), problem_.rows * (index + 1) / parts_.size());
  }

  void run(Part& part, std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += chunk_) {
      const std::size_t count = std::min(chunk_, end - first);
      if (predicts()) {
        part.layers.predict(parameters_.data(), first, count,
                            &outputs_[first * problem_.shape.outputs()]);
        continue;
      }
      part.loss += part.layers.loss(parameters_.data(), first, count);
      if (problem_.job == Job::error) continue;
      part.layers.backward(parameters_.data(), first, count, part.gradient.data());
    }
  }

  void total_gradient() {
    const auto of = [](Part& part) {
      return Eigen::Map<Eigen::ArrayXf>(part.gradient.data(), std::ssize(part.gradient));
    };
    for (std::size_t i = 1; i < parts_.size(); ++i) of(parts_[0]) += of(parts_[i]);
    of(parts_[0]) *= gradient_scale(problem_.rows);
  }

  /// Adam's step, and the clearing of the gradient, in one pass.
  void update(float scale) {
    mean_decay_ *= 0.9F;
    square_decay_ *= 0.999F;
    const float root = std::sqrt(1 - square_decay_);
    const float rate = learning_rate * root / (1 - mean_decay_);
    const float epsilon = 1e-8F * root;
    float* gradient = parts_[0].gradient.data();
    float* mean = mean_.data();
    float* square = square_.data();
    float* parameters = parameters_.data();
    const std::size_t size = parameters_.size();
#pragma omp simd
    for (std::size_t i = 0; i < size; ++i) {
      const float slope = gradient[i] * scale;
      gradient[i] = 0;
      mean[i] = 0.9F * mean[i] + 0.1F * slope;
      square[i] = 0.999F * square[i] + 0.001F * slope * slope;
      parameters[i] -= rate * mean[i] / (std::sqrt(square[i]) + epsilon);
    }
  }

  const Problem& problem_;
  std::size_t chunk_;
  AlignedVector<float> parameters_;
  AlignedVector<float> mean_;
  AlignedVector<float> square_;
  AlignedVector<float> outputs_;
  std::vector<Part> parts_;
  float mean_decay_ = 1;
  float square_decay_ = 1;
};

}  // namespace

Settings layered_settings(const Problem& problem, std::size_t threads, Product product) {
  if (problem.job == Job::online) return {};
  std::size_t most = problem.job == Job::adam ? problem.batch : problem.rows;
  if (problem.job == Job::row) most = 1;
  Settings settings;
  for (const std::size_t limit : {32, 64, 128, 256, 512, 1024, 4096}) {
    const std::size_t chunk = std::min(limit, most);
    for (const bool row_major : {true, false}) {
      const std::string name =
          "chunks of " + std::to_string(chunk) + (row_major ? " by row" : " by unit");
      settings[name] = [=, &problem] {
        return std::make_unique<LayeredTask>(problem, threads,
                                             Layers(problem, product, chunk, row_major), chunk);
      };
    }
  }
  return settings;
}

}  // namespace vecprop::bench
