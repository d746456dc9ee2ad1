#include "engine/data/ranges.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "engine/backend.hpp"
#include "engine/parallel/reduce.hpp"
#include "kernels/assembly.hpp"

namespace vecprop {
namespace {

/// Sums about a value of each column, so that a large offset does not swallow the variance.
struct Moments {
  explicit Moments(const std::vector<double>& origin)
      : low(origin),
        high(origin),
        weights(origin.size()),
        sum(origin.size()),
        squares(origin.size()) {}

  template <class T>
  void add_row(const T* values, const double* origin, double row_weight) {
    weight += row_weight;
    const std::size_t count = low.size();
    for (std::size_t i = 0; i < count; ++i) {
      low[i] = std::min<double>(low[i], values[i]);
      high[i] = std::max<double>(high[i], values[i]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      const double offset = values[i] - origin[i];
      sum[i] += row_weight * offset;
      squares[i] += row_weight * offset * offset;
    }
  }

  template <class T>
  void add_row_with_gaps(const T* values, const double* origin, double row_weight) {
    for (std::size_t i = 0; i < low.size(); ++i) {
      if (std::isnan(values[i])) continue;
      add_value(i, values[i], origin, row_weight);
      weights[i] += row_weight;
    }
  }

  void add_value(std::size_t i, double value, const double* origin, double row_weight) {
    const double offset = value - origin[i];
    low[i] = std::min(low[i], value);
    high[i] = std::max(high[i], value);
    sum[i] += row_weight * offset;
    squares[i] += row_weight * offset * offset;
  }

  void add(const Moments& part) {
    weight += part.weight;
    for (std::size_t i = 0; i < low.size(); ++i) {
      low[i] = std::min(low[i], part.low[i]);
      high[i] = std::max(high[i], part.high[i]);
      weights[i] += part.weights[i];
      sum[i] += part.sum[i];
      squares[i] += part.squares[i];
    }
  }

  void join_ranks() {
    ranks().combine({&weight, 1});
    ranks().combine(low, Combination::least);
    ranks().combine(high, Combination::most);
    for (std::vector<double>* sums : {&weights, &sum, &squares}) ranks().combine(*sums);
  }

  double weight = 0;
  std::vector<double> low;
  std::vector<double> high;
  std::vector<double> weights;  ///< in place of `weight`, for rows with gaps
  std::vector<double> sum;
  std::vector<double> squares;
};

std::span<const kernels::Field> fields_of(const MatrixView& view) {
  if (view.assembly == nullptr) return {};
  return {view.assembly->fields, view.assembly->count};
}

/// The first of the rows that has a value in a column, or else the first of all.
std::size_t first_with_value(const MatrixView& columns, std::size_t column, const RowSet& rows) {
  std::optional<std::size_t> found;
  for (std::size_t place = 0; !found && place < rows.span(); ++place) {
    rows.for_each(place, place + 1, [&](std::size_t row) {
      if (!std::isnan(columns(row, column))) found = row;
    });
  }
  return found ? *found : rows.front();
}

/// The first value that each column has in these rows, or 0.
std::vector<double> first_values(const MatrixView& columns, const RowSet& rows) {
  std::vector<double> values;
  const auto take = [&](std::size_t count) {
    const std::size_t row = first_with_value(columns, values.size(), rows);
    for (; count > 0; --count) {
      const double value = columns(row, values.size());
      values.push_back(std::isnan(value) ? 0 : value);
    }
  };
  // The inputs of a column of categories have their gaps in the same rows.
  for (const kernels::Field& field : fields_of(columns)) {
    take(std::max<std::size_t>(field.categories, 1));
    if (field.indicator) take(1);
  }
  while (values.size() < columns.columns) take(1);
  return values;
}

/// Sums assembled rows field by field. An input that has its origin adds nothing, so of a column's
/// categories a row concerns two at most: its own, and the one whose origin is 1.
void add_fields(Moments& part, const MatrixView& inputs, const Sample& sample, const Chunk& chunk,
                const double* origin) {
  const std::span fields = fields_of(inputs);
  std::vector<std::size_t> first_categories;
  for (const kernels::Field& field : fields) {
    const double* own = origin + field.input;
    first_categories.push_back(std::find(own, own + field.categories, 1) - origin);
  }
  sample.rows.for_each(chunk.begin, chunk.end, [&](std::size_t row) {
    const double weight = sample.weight_of(row);
    part.weight += weight;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const kernels::Field& field = fields[i];
      const double cell = kernels::cell_of(*inputs.assembly, field, inputs.first_row + row);
      if (field.indicator) {
        const std::size_t input = field.input + std::max<std::size_t>(field.categories, 1);
        part.add_value(input, std::isnan(cell) ? 1 : 0, origin, weight);
        part.weights[input] += weight;
      }
      if (std::isnan(cell) || (field.categories > 0 && cell == kernels::unknown_category)) continue;
      part.weights[field.input] += weight;
      if (field.categories == 0) {
        part.add_value(field.input, cell, origin, weight);
      } else if (const std::size_t own = field.input + static_cast<std::size_t>(cell);
                 own != first_categories[i]) {
        part.add_value(own, 1, origin, weight);
        part.add_value(first_categories[i], 0, origin, weight);
      }
    }
  });
  for (const kernels::Field& field : fields) {
    std::fill_n(&part.weights[field.input], field.categories, double{part.weights[field.input]});
  }
}

void add_rows(Moments& part, const MatrixView& columns, const Sample& sample, const Chunk& chunk,
              const double* origin) {
  with_precision(columns.precision, [&]<class T>(T) {
    sample.rows.for_each(chunk.begin, chunk.end, [&](std::size_t row) {
      const T* values = static_cast<const T*>(columns.data) + row * columns.stride;
      if (columns.gaps) return part.add_row_with_gaps(values, origin, sample.weight_of(row));
      part.add_row(values, origin, sample.weight_of(row));
    });
  });
}

}  // namespace

std::vector<ColumnRange> column_ranges(const MatrixView& columns, const Sample& sample,
                                       Workers& workers) {
  const std::vector<double> origin = first_values(columns, sample.rows);
  Moments total(origin);
  std::vector<Moments> parts(slots_of(workers), total);
  const auto sum = [&](const Chunk& chunk) {
    Moments part(origin);
    if (columns.assembly != nullptr) {
      add_fields(part, columns, sample, chunk, origin.data());
    } else {
      add_rows(part, columns, sample, chunk, origin.data());
    }
    parts[chunk.slot] = std::move(part);
  };
  reduce_shared(workers, Chunks(sample.rows.span(), 64, 60 * columns.columns), sum,
                [&](std::size_t slot) { total.add(parts[slot]); }, {});
  total.join_ranks();

  std::vector<ColumnRange> ranges;
  for (std::size_t i = 0; i < origin.size(); ++i) {
    const double weight = columns.gaps ? total.weights[i] : total.weight;
    const double offset = total.sum[i] / weight;
    ColumnRange range{total.low[i], total.high[i], origin[i] + offset,
                      std::sqrt(total.squares[i] / weight - offset * offset)};
    // Squares leave f64 for values beyond 1e±154; the range then stands in.
    if (!std::isnormal(range.deviation)) {
      range.mean = range.low / 2 + range.high / 2;
      range.deviation = range.high / 2 - range.low / 2;
    }
    ranges.push_back(range);
  }
  return ranges;
}

}  // namespace vecprop
