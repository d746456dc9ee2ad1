// Confusion matrices, from the metrics of all rows.

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "engine/report/chart.hpp"
#include "engine/report/sections.hpp"
#include "engine/report/text.hpp"

namespace vecprop::report {
namespace {

constexpr std::size_t most_classes = 40;
constexpr std::size_t classes_of_many = 20;
constexpr std::size_t most_in_usual_width = 10;

using Counts = std::vector<std::vector<double>>;

struct Matrix {
  std::vector<std::string> names;
  Counts counts;
};

/// The classes that take part in most mistakes, and one more line for all others.
Matrix worst_of(const std::vector<std::string>& names, const Counts& counts) {
  std::vector<double> mistakes(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (std::size_t j = 0; j < names.size(); ++j) {
      if (i == j || counts[i][j] == 0) continue;
      mistakes[i] += counts[i][j];
      mistakes[j] += counts[i][j];
    }
  }
  std::vector<std::size_t> order(names.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return -mistakes[i]; });
  Matrix matrix{{}, Counts(classes_of_many + 1, std::vector<double>(classes_of_many + 1))};
  std::vector<std::size_t> places(names.size(), classes_of_many);
  for (std::size_t place = 0; place < classes_of_many; ++place) {
    places[order[place]] = place;
    matrix.names.push_back(names[order[place]]);
  }
  matrix.names.emplace_back("(all others)");
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (std::size_t j = 0; j < names.size(); ++j) {
      if (counts[i][j] != 0) matrix.counts[places[i]][places[j]] += counts[i][j];
    }
  }
  return matrix;
}

void draw_cell(Chart& chart, Point place, double count, double share) {
  const Points box =
      chart.pixels(rectangle({place.x - 0.5, place.y - 0.5}, {place.x + 0.5, place.y + 0.5}));
  if (count > 0) chart.drawing().areas({box}, blend("#eef3f9", look_of(0).colour, share));
  const double side = box[1].x - box[0].x;
  const bool roomy = side > 44;
  if (count == 0 && !roomy) return;
  const std::string text = rounded(count, 3);
  const Point middle = chart.pixel(place);
  Font font{.size = std::min(roomy ? 14.0 : 11.0, (side - 2) / text_width(text, 1)),
            .colour = share > 0.6 ? "#ffffff" : ink};
  const bool two_lines = roomy && count > 0;
  chart.drawing().text({middle.x, middle.y - (two_lines ? 7 : 0)}, text, font);
  font.size = 11;
  if (two_lines) {
    chart.drawing().text({middle.x, middle.y + 9}, percent(share, 1), font);
  }
}

void add_matrix(Page& page, const std::vector<std::string>& classes, const Part& part) {
  const ClassificationMetrics& metrics = part.metrics.classification.value();
  const bool many = classes.size() > most_classes;
  const auto [names, counts] =
      many ? worst_of(classes, metrics.confusion) : Matrix{classes, metrics.confusion};
  const auto size = static_cast<double>(names.size());
  Chart chart(fmt::format("{}: accuracy {}, n = {}", capitalised(part.name),
                          percent(metrics.accuracy), grouped(part.metrics.rows)),
              named_axis("Predicted class", names), named_axis("Actual class", names, true),
              {.width = names.size() <= most_in_usual_width ? usual_width
                        : size > 25                         ? wide
                                                            : 670,
               .height = {},
               .grid = false});
  Sheet::Line header = {"actual \\ predicted"};
  header.insert(header.end(), names.begin(), names.end());
  Sheet numbers(header);
  std::vector<Points> borders;
  for (std::size_t i = 0; i < names.size(); ++i) {
    Sheet::Line line = {names[i]};
    line.insert(line.end(), counts[i].begin(), counts[i].end());
    numbers.add(line);
    const double total = std::accumulate(counts[i].begin(), counts[i].end(), 0.0);
    const auto y = static_cast<double>(i);
    for (std::size_t j = 0; j < names.size(); ++j) {
      draw_cell(chart, {static_cast<double>(j), y}, counts[i][j],
                total > 0 ? counts[i][j] / total : 0);
    }
    borders.push_back({{-0.5, y + 0.5}, {size - 0.5, y + 0.5}});
    borders.push_back({{y + 0.5, -0.5}, {y + 0.5, size - 0.5}});
  }
  chart.lines(borders, {"#cccccc", 0.6});
  std::string caption = "Shades and percentages are shares of the actual class.";
  if (many) {
    caption += fmt::format(
        " These are the {} of the {} classes that take part in most mistakes. The last cell also "
        "holds the mistakes among the others.",
        classes_of_many, grouped(classes.size()));
  }
  page.figure("confusion-" + part.name, std::move(chart).svg(), numbers, caption);
}

}  // namespace

void add_confusion(Page& page, const Study& study) {
  page.section("Confusion matrix");
  for (const Part& part : study.parts) add_matrix(page, study.schema().classes, part);
}

}  // namespace vecprop::report
