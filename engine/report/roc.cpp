// Receiver operating characteristics.

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>

#include "engine/report/chart.hpp"
#include "engine/report/sections.hpp"
#include "engine/report/text.hpp"

namespace vecprop::report {
namespace {

/// A corner that lies closer than this to the last one, in both rates together, is left out.
constexpr double least_step = 0.004;

struct Curve {
  Points corners;
  std::vector<std::optional<double>> thresholds;
  double area = 0;
};

/// Finds places among falling probabilities. With thousands of classes, a whole binary search for
/// each would take longer than the training; their bits, which fall too, narrow it to a step or
/// two.
class Places {
 public:
  /// There must be at least one.
  explicit Places(const std::vector<double>& falling)
      : scores_(falling), top_(bits_of(falling.front())), range_(top_ - bits_of(falling.back())) {
    while (range_ >> shift_ > 8 * scores_.size()) ++shift_;
    for (std::size_t i = 0; i < scores_.size(); ++i) starts_.resize(bin_of(scores_[i]) + 1, i);
    starts_.push_back(scores_.size());
  }

  /// How many are above `score`.
  [[nodiscard]] std::size_t of(double score) const {
    const std::size_t* bin = &starts_[bin_of(score)];
    return std::lower_bound(scores_.data() + bin[0], scores_.data() + bin[1], score,
                            std::greater{}) -
           scores_.data();
  }

 private:
  static std::uint64_t bits_of(double score) {
    return std::bit_cast<std::uint64_t>(std::abs(score));
  }
  [[nodiscard]] std::size_t bin_of(double score) const {
    return std::min(top_ - std::min(bits_of(score), top_), range_) >> shift_;
  }

  const std::vector<double>& scores_;
  std::uint64_t top_;
  std::uint64_t range_;
  int shift_ = 0;
  std::vector<std::size_t> starts_;
};

/// Each row's probability of each class from `first` up to `end` is one score, which is positive if
/// the row is of that class. Empty unless there are scores of both kinds.
std::optional<Curve> curve_of(const std::vector<Row>& rows, std::size_t first, std::size_t end) {
  // Only positive scores make corners, so the many others need no sorting.
  std::vector<double> scores;
  for (const Row& row : rows) {
    if (row.label() >= first && row.label() < end) scores.push_back(row.outputs[row.label()]);
  }
  std::ranges::sort(scores, std::greater{});
  scores.erase(std::unique(scores.begin(), scores.end()), scores.end());
  if (scores.empty()) return std::nullopt;
  const Places places(scores);

  // Step 2k has the scores just above scores[k], and step 2k + 1 those that equal it.
  Points steps(2 * scores.size() + 1, {0, 0});
  std::vector<double> lowest(steps.size(), 1);
  Point total{0, 0};
  for (const Row& row : rows) {
    for (std::size_t label = first; label < end; ++label) {
      const double score = row.outputs[label];
      const std::size_t at = places.of(score);
      const std::size_t step = 2 * at + (at < scores.size() && scores[at] == score ? 1 : 0);
      const auto side = label == row.label() ? &Point::y : &Point::x;
      steps[step].*side += row.weight;
      total.*side += row.weight;
      lowest[step] = std::min(lowest[step], score);
    }
  }
  if (total.x == 0 || total.y == 0) return std::nullopt;

  Curve curve{{{0, 0}}, {std::nullopt}};
  Point sum{0, 0};
  const auto keep = [&](std::size_t step) {
    curve.corners.push_back({sum.x / total.x, sum.y / total.y});
    curve.thresholds.emplace_back(lowest[step]);
  };
  Point pending{0, 0};
  std::size_t last = 0;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    const Point move{steps[step].x / total.x, steps[step].y / total.y};
    if (move.x + move.y == 0) continue;
    const bool straight = (pending.x == 0 && move.x == 0) || (pending.y == 0 && move.y == 0);
    if (!straight && pending.x + pending.y + move.x + move.y >= least_step) {
      if (pending.x + pending.y > 0) keep(last);
      pending = {0, 0};
    }
    curve.area += move.x * (sum.y / total.y + move.y / 2);
    pending = {pending.x + move.x, pending.y + move.y};
    sum = {sum.x + steps[step].x, sum.y + steps[step].y};
    last = step;
  }
  keep(last);
  return curve;
}

class RocFigure {
 public:
  explicit RocFigure(std::string title)
      : chart_(std::move(title), linear_axis("False positive rate", {-0.02, 1.02}),
               linear_axis("True positive rate", {-0.02, 1.02}), {.height = {}}) {
    chart_.line({{0, 0}, {1, 1}}, {"#999999", 0.8});
  }

  void add(const std::string& name, const std::optional<Curve>& curve, const Look& look) {
    const std::string shown = shortened(name, 12, 170);
    if (!curve) return chart_.key({shown + ": AUC undefined"});
    chart_.line(curve->corners, look.pen());
    chart_.key({fmt::format("{}: AUC {}", shown, share_text(curve->area, 4)), look.pen()});
    for (std::size_t i = 0; i < curve->corners.size(); ++i) {
      numbers_.add(
          {name, curve->thresholds[i], curve->corners[i].x, curve->corners[i].y, curve->area});
    }
  }

  void put(Page& page, const std::string& name, const std::string& caption) && {
    page.figure(name, std::move(chart_).svg(), numbers_, caption);
  }

 private:
  Chart chart_;
  Sheet numbers_{{"curve", "threshold", "false positive rate", "true positive rate", "AUC"}};
};

}  // namespace

void add_roc(Page& page, const Study& study) {
  page.section("ROC");
  const std::vector<std::string>& classes = study.schema().classes;
  if (classes.size() == 2 || classes.size() > most_series) {
    const bool two = classes.size() == 2;
    RocFigure figure(two ? "ROC for class " + classes[1] : "ROC, pooled over the classes");
    for (const Part& part : study.parts) {
      figure.add(capitalised(part.name), curve_of(part.rows, two ? 1 : 0, classes.size()),
                 part.look);
    }
    const std::string kind = two ? "" : "The micro-average of each class against the rest.";
    return std::move(figure).put(page, "roc", kind + study.sample_note());
  }
  for (const Part& part : study.parts) {
    RocFigure figure(capitalised(part.name) + ": ROC");
    for (std::size_t label = 0; label < classes.size(); ++label) {
      figure.add(classes[label], curve_of(part.rows, label, label + 1), look_of(label));
    }
    std::move(figure).put(page, "roc-" + part.name,
                          "Each class against the rest." + part.sample_note(part.rows.size()));
  }
}

}  // namespace vecprop::report
