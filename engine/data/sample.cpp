#include "engine/data/sample.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "engine/backend.hpp"
#include "engine/parallel/reduce.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

void check_size(const MatrixView& view, std::size_t rows, std::size_t columns,
                std::string_view what, std::string_view part) {
  if (view.rows != rows || view.columns != columns) {
    throw DataError(
        fmt::format("{}: the {} are {} rows of {} columns, but {} rows of {} are needed", what,
                    part, view.rows, view.columns, rows, columns));
  }
  if (view.assembly != nullptr && part == "inputs") return;
  if (view.data == nullptr || view.stride < columns) {
    throw DataError(
        fmt::format("{}: the {} have no data, or a stride below their width", what, part));
  }
}

/// Throws for the first value in the rows that `legal` refuses.
template <class Legal>
void check_values(const MatrixView& view, std::size_t begin, std::size_t end, const Legal& legal,
                  std::string_view what, const std::vector<std::string>& names,
                  std::string_view rule) {
  const bool fine = with_precision(view.precision, [&]<class T>(T) {
    const bool gapless = view.stride == view.columns;
    const std::size_t run = gapless ? (end - begin) * view.columns : view.columns;
    unsigned refused = 0;
    for (std::size_t row = begin; row < (gapless ? begin + 1 : end); ++row) {
      const T* values = static_cast<const T*>(view.data) + row * view.stride;
      for (std::size_t i = 0; i < run; ++i) refused |= legal(values[i]) ? 0U : 1U;
    }
    return refused == 0;
  });
  if (fine) return;
  for (std::size_t row = begin; row < end; ++row) {
    for (std::size_t column = 0; column < view.columns; ++column) {
      if (legal(view(row, column))) continue;
      throw DataError(fmt::format("{}, row {}, {}: {} is not {}", what, row + 1, names[column],
                                  view(row, column), rule));
    }
  }
}

}  // namespace

Sample checked_sample(const RowSource& source, const Schema& schema, std::string_view what,
                      Workers& workers) {
  const std::size_t rows = source.rows();
  const std::size_t classes = schema.classes.size();
  const bool weighted = source.weights.data != nullptr;
  if (rows == 0) throw DataError(fmt::format("{}: there are no rows", what));
  check_size(source.inputs, rows, schema.inputs.size(), what, "inputs");
  check_size(source.targets, rows, classes > 0 ? 1 : schema.outputs(), what, "targets");
  if (weighted) check_size(source.weights, rows, 1, what, "row weights");

  const auto finite = []<class T>(T x) { return std::abs(x) <= std::numeric_limits<T>::max(); };
  const auto a_class = [&](double x) {
    return x >= 0 && x < static_cast<double>(classes) && x == static_cast<int>(x);
  };
  const auto an_input = [&, gaps = source.inputs.gaps](auto x) {
    return gaps ? !std::isinf(x) : finite(x);
  };
  const auto a_weight = [&](auto x) { return x >= 0 && finite(x); };
  const auto check = [&](const Chunk& chunk) {
    if (source.inputs.assembly == nullptr) {  // a Dataset has checked its own
      check_values(source.inputs, chunk.begin, chunk.end, an_input, what, schema.inputs,
                   "a finite number");
    }
    if (classes > 0) {
      check_values(source.targets, chunk.begin, chunk.end, a_class, what, schema.targets,
                   fmt::format("a class number from 0 to {}", classes - 1));
    } else {
      check_values(source.targets, chunk.begin, chunk.end, finite, what, schema.targets,
                   "a finite number");
    }
    if (weighted) {
      check_values(source.weights, chunk.begin, chunk.end, a_weight, what, {"row weight"},
                   "a finite number of 0 or more");
    }
  };
  reduce_shared(workers, Chunks(rows, 256, 20 * source.inputs.columns), check, [](std::size_t) {},
                {});

  Sample sample{source, RowSet(rows)};
  for (std::size_t row = 0; weighted && row < rows; ++row) {
    if (sample.weight_of(row) == 0) sample.rows.erase(row);
  }
  if (sample.rows.count() == 0) throw DataError(fmt::format("{}: every row has weight 0", what));
  return sample;
}

double mean_weight(const Sample& sample, Workers& workers) {
  if (sample.source.weights.data == nullptr) return 1;
  const auto count = static_cast<double>(sample.rows.count());
  std::vector<double> parts(slots_of(workers));
  double mean = 0;
  const auto sum = [&](const Chunk& chunk) {
    double part = 0;
    sample.rows.for_each(chunk.begin, chunk.end,
                         [&](std::size_t row) { part += sample.weight_of(row); });
    parts[chunk.slot] = part;
  };
  reduce_shared(workers, Chunks(sample.rows.span(), 256, 100), sum,
                [&](std::size_t slot) { mean += parts[slot]; }, {&mean, 1});
  return mean / count;
}

}  // namespace vecprop
