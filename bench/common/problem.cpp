#include "bench/common/problem.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <sstream>
#include <stdexcept>

#include "engine/data/random.hpp"
#include "vecprop/throughput.hpp"

namespace vecprop::bench {

Job parse_job(const std::string& word) {
  static const std::map<std::string, Job> jobs = {
      {"predict", Job::predict},   {"row", Job::row},   {"error", Job::error},
      {"gradient", Job::gradient}, {"adam", Job::adam}, {"online", Job::online}};
  const auto found = jobs.find(word);
  if (found == jobs.end()) {
    throw std::out_of_range("'" + word + "' is no job: use predict|row|error|gradient|adam|online");
  }
  return found->second;
}

Shape parse_shape(const std::string& sizes, Activation hidden, bool softmax) {
  Shape shape;
  std::istringstream text(sizes);
  text >> shape.inputs;
  std::size_t units = 0;
  while (text.get() == '-' && text >> units) shape.layers.push_back({units, hidden});
  if (shape.layers.empty() || !text.eof()) {
    throw std::invalid_argument("'" + sizes + "' is no shape: write it like 8-32-32-1");
  }
  shape.layers.back().activation = softmax ? Activation::softmax : Activation::linear;
  shape.check();
  return shape;
}

double Case::flops_per_row() const {
  const bool backward = job == Job::gradient || job == Job::adam || job == Job::online;
  return vecprop::flops_per_row(shape, backward ? vecprop::Job::gradient : vecprop::Job::predict);
}

std::size_t default_rows(const Shape& shape) {
  constexpr std::size_t values = std::size_t{1} << 20;
  constexpr std::size_t least = 8192;  // so that an epoch of a wide network still has many steps
  return std::max(least, std::bit_ceil((values + shape.inputs - 1) / shape.inputs));
}

Problem::Problem(const Case& what)
    : Case(what), inputs(rows * shape.inputs), targets(rows * target_columns()) {
  Random random(1);
  for (std::size_t layer = 0; layer < shape.layers.size(); ++layer) {
    const std::size_t lines = shape.inputs_of(layer) + 1;
    const double range = std::sqrt(3 / static_cast<double>(lines));
    for (std::size_t i = 0; i < lines * shape.layers[layer].units; ++i) {
      parameters.push_back(static_cast<float>(random.uniform(-range, range)));
    }
  }
  for (float& input : inputs) input = static_cast<float>(random.uniform(-1, 1));
  // Skewed targets keep the gradient well away from zero, where it would be all rounding error.
  const auto classes = static_cast<double>(shape.outputs());
  for (float& target : targets) {
    const double draw = random.uniform(0, 1);
    target = static_cast<float>(classifies() ? std::floor(draw * draw * classes) : draw);
  }
}

}  // namespace vecprop::bench
