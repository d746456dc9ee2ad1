#include "engine/report/fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "engine/data/random.hpp"
#include "engine/report/sections.hpp"

namespace vecprop::report {
namespace {

constexpr std::size_t curve_steps = 301;
constexpr std::size_t surface_steps = 49;
/// Of each part. More would hide the model.
constexpr std::size_t most_spots = 600;

void gather_spots(Fit& fit) {
  Random random(0);
  const auto scatter = [&](bool named) { return named ? random.uniform(-0.3, 0.3) : 0; };
  for (const Part& part : fit.study.parts) {
    if (part.repeats) continue;
    const std::vector<const Row*> rows = choose(part.rows, most_spots);
    fit.note += part.sample_note(rows.size());
    for (const Row* row : rows) {
      const std::optional<double> x = fit.x.of(*row);
      const std::optional<double> y = fit.y ? fit.y->of(*row) : 0.0;
      if (!x || !y) continue;
      const Point drawn{*x + scatter(fit.x.named()), *y + scatter(fit.y && fit.y->named())};
      fit.spots.push_back({part, *row, {*x, *y}, drawn});
    }
  }
}

}  // namespace

Point Fit::node(std::size_t number) const {
  const std::size_t across = x.values().size();
  return {x.values()[number % across], y ? y->values()[number / across] : 0};
}

std::size_t Fit::winner(std::size_t node) const {
  const double* first = &outputs[node * study.model.outputs()];
  return static_cast<std::size_t>(std::max_element(first, first + study.model.outputs()) - first);
}

Sheet Fit::sheet(const Sheet::Line& last) const {
  Sheet::Line header = {"series", x.column().name};
  if (y) header.emplace_back(y->column().name);
  header.insert(header.end(), last.begin(), last.end());
  return Sheet(header);
}

Sheet::Line Fit::line(const std::string& series, Point at, const Sheet::Line& last) const {
  Sheet::Line cells = {series, x.cell(at.x)};
  if (y) cells.push_back(y->cell(at.y));
  cells.insert(cells.end(), last.begin(), last.end());
  return cells;
}

Sheet Fit::numbers(std::size_t target) const {
  Sheet all = sheet({study.schema().targets[target]});
  for (std::size_t i = 0; i < nodes(); ++i) all.add(line("model", node(i), {output(i, target)}));
  for (const Spot& spot : spots) all.add(line(spot.part.name, spot.at, {spot.row.targets[target]}));
  return all;
}

std::vector<std::size_t> Fit::leading_classes() const {
  std::vector<double> totals(study.model.outputs());
  for (std::size_t i = 0; i < nodes(); ++i) ++totals[winner(i)];
  std::vector<std::size_t> classes(totals.size());
  std::ranges::iota(classes, 0);
  std::ranges::stable_sort(classes, {}, [&](std::size_t label) { return -totals[label]; });
  classes.resize(std::min(classes.size(), most_series));
  std::ranges::sort(classes);
  return classes;
}

void add_fit(Page& page, const Study& study) {
  const std::vector<InputColumn> columns = study.schema().input_columns();
  if (columns.size() > 2) return;
  const bool two = columns.size() == 2;
  // A number and a few categories make a curve for each of those.
  const auto few = [&](std::size_t column) {
    return two && !study.classifies() && columns[column].kind == ColumnKind::category &&
           columns[column].categories.size() <= most_series;
  };
  const std::size_t along = few(0) && !few(1) ? 1 : 0;
  const bool curves = !two || few(1 - along);
  const std::size_t steps = curves ? curve_steps : surface_steps;
  Fit fit{study, Dial(study, along, steps), std::nullopt};
  if (two) fit.y.emplace(study, 1 - along, steps);
  fit.outputs = outputs_over(study, fit.x, two ? &*fit.y : nullptr);
  fit.note = fit.x.note() + (two ? fit.y->note() : "");
  gather_spots(fit);

  if (study.classifies()) {
    if (study.model.outputs() > most_series) {
      fit.note +=
          fmt::format(" Only the {} classes that it predicts most widely are shown.", most_series);
    }
    page.section(two ? "Decision regions" : "Fitted probabilities");
    return two ? add_regions(page, fit) : add_probabilities(page, fit);
  }
  page.section(curves ? "Fitted curve" : "Fitted surface");
  for (std::size_t target = 0; target < study.shown_targets(); ++target) {
    if (!curves && !fit.x.named() && !fit.y->named()) add_surface(page, fit, target);
    curves ? add_curve(page, fit, target) : add_contours(page, fit, target);
  }
}

}  // namespace vecprop::report
