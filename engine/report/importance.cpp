#include "engine/report/importance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/data/random.hpp"
#include "engine/evaluate/predictions.hpp"

namespace vecprop::report {
namespace {

constexpr std::size_t usual_shuffles = 5;
constexpr std::size_t least_shuffled = 200;
constexpr std::size_t most_shuffled = 5000;
constexpr std::size_t least_columns = 30;

/// The inputs that one column became: a value or its categories, and perhaps an indicator.
struct Span {
  std::string name;
  std::size_t first;
  std::size_t width;
  double reach = 0;
};

/// Of each value in a field of the rows, without the missing ones.
std::vector<double> deviations_of(const std::vector<Row>& rows, std::vector<double> Row::* field) {
  std::vector<double> weights((rows[0].*field).size());
  std::vector<double> means(weights.size());
  std::vector<double> squares(weights.size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const double step = (row.*field)[i] - means[i];
      if (std::isnan(step)) continue;
      weights[i] += row.weight;
      means[i] += row.weight / weights[i] * step;
      squares[i] += row.weight * step * ((row.*field)[i] - means[i]);
    }
  }
  for (std::size_t i = 0; i < weights.size(); ++i) {
    squares[i] = weights[i] > 0 ? std::sqrt(squares[i] / weights[i]) : 0;
  }
  return squares;
}

/// Keeps the `most` columns that move the sums of the first layer most.
void keep_strongest(std::vector<Span>& spans, std::size_t most, const Model& model,
                    const Part& part) {
  const std::vector<double> deviations = deviations_of(part.rows, &Row::inputs);
  const std::vector<double>& spreads = model.parts().input_scaling.spread;
  for (Span& span : spans) {
    for (std::size_t input = span.first; input < span.first + span.width; ++input) {
      const double spread = spreads.empty() ? 1 : spreads[input];
      const double scale = spread == 0 ? 0 : deviations[input] / spread;
      for (const Network& network : model.parts().networks) {
        for (std::size_t unit = 0; unit < network.shape().layers[0].units; ++unit) {
          span.reach += std::pow(scale * network.weight(0, unit, input), 2);
        }
      }
    }
  }
  std::ranges::stable_sort(spans, {}, [](const Span& span) { return -span.reach; });
  spans.resize(most);
}

class Shuffler {
 public:
  Shuffler(const Study& study, const Part& part, std::size_t rows)
      : batch_(part, choose(part.rows, rows), study.execution),
        classifies_(study.classifies()),
        units_(deviations_of(part.rows, &Row::targets)) {
    if (units_.size() == 1) units_[0] = 1;
    for (const Row* row : batch_.rows()) weight_ += row->weight;
  }

  [[nodiscard]] std::size_t rows() const { return batch_.rows().size(); }

  [[nodiscard]] double error() {
    const double* outputs = batch_.predict().data();
    double sum = 0;
    for (const Row* row : batch_.rows()) {
      sum += row->weight / weight_ * loss_of(*row, outputs);
      outputs += row->outputs.size();
    }
    return classifies_ ? sum : std::sqrt(sum / static_cast<double>(units_.size()));
  }

  [[nodiscard]] double error_without(const Span& span, Random& random) {
    fill(span, donors(random));
    const double shuffled = error();
    fill(span, batch_.rows());
    return shuffled;
  }

 private:
  [[nodiscard]] double loss_of(const Row& row, const double* outputs) const {
    if (classifies_) return -std::log(std::max(outputs[row.label()], least_probability));
    double sum = 0;
    for (std::size_t i = 0; i < units_.size(); ++i) {
      if (units_[i] > 0) sum += std::pow((outputs[i] - row.targets[i]) / units_[i], 2);
    }
    return sum;
  }

  /// The rows in a random order, each as often as its weight asks for: once, if all weigh alike.
  [[nodiscard]] std::vector<const Row*> donors(Random& random) const {
    const double step = weight_ / static_cast<double>(rows());
    std::vector<const Row*> drawn;
    double due = random.uniform(0.01, 0.99) * step;
    for (const Row* row : batch_.rows()) {
      for (due -= row->weight; due < 0; due += step) drawn.push_back(row);
    }
    for (std::size_t left = drawn.size(); left > 1; --left) {
      std::swap(drawn[left - 1], drawn[random.bits() % left]);
    }
    return drawn;
  }

  void fill(const Span& span, const std::vector<const Row*>& from) {
    for (std::size_t row = 0; row < rows(); ++row) {
      std::copy_n(&from.at(row)->inputs[span.first], span.width, batch_.inputs(row) + span.first);
    }
  }

  Batch batch_;
  bool classifies_;
  std::vector<double> units_;
  double weight_ = 0;
};

Rise rise_of(const std::string& column, const std::vector<double>& rises) {
  const auto count = static_cast<double>(rises.size());
  Rise rise{column, std::accumulate(rises.begin(), rises.end(), 0.0) / count};
  double root = 0;
  for (const double one : rises) root = std::hypot(root, one - rise.mean);
  if (count > 1) rise.deviation = root / std::sqrt(count - 1);
  return rise;
}

}  // namespace

Importance importance_of(const Study& study, std::size_t work) {
  const Part& part = study.parts.back();
  std::vector<Span> spans;
  std::size_t first = 0;
  for (const InputColumn& column : study.schema().input_columns()) {
    spans.push_back({column.name, first, column.width()});
    first += column.width();
  }

  // Rows give way first, then shuffles, and then columns. Each value of a row costs some more.
  const Model& model = part.judges[0];
  const std::size_t cost = model.members() * model.network().shape().parameter_count() +
                           100 * (model.inputs() + model.outputs());
  const std::size_t predictions = work / cost;
  const std::size_t rows = std::min(
      part.rows.size(),
      std::clamp(predictions / spans.size() / usual_shuffles, least_shuffled, most_shuffled));
  Importance found{
      .rises = {},
      .rows = rows,
      .shuffles = std::clamp<std::size_t>(predictions / spans.size() / rows, 1, usual_shuffles),
      .columns = spans.size()};
  if (const std::size_t most = std::max(least_columns, predictions / rows); spans.size() > most) {
    keep_strongest(spans, most, study.model, part);
  }

  Shuffler shuffler(study, part, rows);
  found.error = shuffler.error();
  Random random(0);
  for (const Span& span : spans) {
    std::vector<double> rises(found.shuffles);
    for (double& rise : rises) rise = shuffler.error_without(span, random) - found.error;
    found.rises.push_back(rise_of(span.name, rises));
  }
  std::ranges::stable_sort(found.rises, {}, [](const Rise& rise) {
    return std::isnan(rise.mean) ? -HUGE_VAL : -rise.mean;
  });
  return found;
}

}  // namespace vecprop::report
