#include "engine/data/ranges.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <tuple>

#include "engine/backend.hpp"
#include "engine/parallel/reduce.hpp"
#include "kernels/assembly.hpp"

namespace vecprop {
namespace {

struct WeighedRow {
  std::size_t row;
  double weight;
};
/// Rows with gaps are summed column by column, in lots of no more rows than the processor's own
/// prefetcher can follow.
using Lot = std::vector<WeighedRow>;
constexpr std::size_t rows_of_a_lot = 16;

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

  /// `value_of(row)` is NaN for a gap.
  template <class ValueOf>
  void add_column(std::size_t i, const Lot& lot, double origin, const ValueOf& value_of) {
    // In registers meanwhile.
    std::array own = {low[i], high[i], weights[i], sum[i], squares[i]};
    for (const auto [row, row_weight] : lot) {
      const double value = value_of(row);
      if (std::isnan(value)) continue;
      const double offset = value - origin;
      own = {std::min(own[0], value), std::max(own[1], value), own[2] + row_weight,
             own[3] + row_weight * offset, own[4] + row_weight * offset * offset};
    }
    std::tie(low[i], high[i], weights[i], sum[i], squares[i]) = std::tuple_cat(own);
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

  double weight = 0;  ///< of the rows that were added whole
  std::vector<double> low;
  std::vector<double> high;
  std::vector<double> weights;  ///< of those that were added by column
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

/// The inputs of a column of categories. The one at `first` has the origin 1, and is summed as any
/// column is. To the others, only the rows of their own category add anything.
template <class CellOf>
void add_categories(Moments& part, const kernels::Field& field, std::size_t first, const Lot& lot,
                    const CellOf& cell_of) {
  part.add_column(field.input + first, lot, 1, [&](std::size_t row) {
    const double cell = cell_of(row);
    return cell >= 0 ? static_cast<double>(cell == static_cast<double>(first))
                     : std::numeric_limits<double>::quiet_NaN();
  });
  for (const auto [row, weight] : lot) {
    const double cell = cell_of(row);
    if (!(cell >= 0) || cell == static_cast<double>(first)) continue;
    const std::size_t input = field.input + static_cast<std::size_t>(cell);
    part.high[input] = 1;
    part.sum[input] += weight;
    part.squares[input] += weight;
  }
}

/// Calls `add(lot)` for the rows of a chunk.
template <class Add>
void for_each_lot(const Sample& sample, const Chunk& chunk, const Add& add) {
  Lot lot;
  for (std::size_t begin = chunk.begin; begin < chunk.end; begin += rows_of_a_lot) {
    lot.clear();
    sample.rows.for_each(begin, std::min(begin + rows_of_a_lot, chunk.end),
                         [&](std::size_t row) { lot.push_back({row, sample.weight_of(row)}); });
    add(lot);
  }
}

void add_fields(Moments& part, const MatrixView& inputs, const Sample& sample, const Chunk& chunk,
                const double* origin) {
  const std::span fields = fields_of(inputs);
  std::vector<std::size_t> firsts;
  for (const kernels::Field& field : fields) {
    const double* own = origin + field.input;
    const double* one = std::find(own, own + field.categories, 1);
    firsts.push_back(one == own + field.categories ? 0 : static_cast<std::size_t>(one - own));
  }
  for_each_lot(sample, chunk, [&](const Lot& lot) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const kernels::Field& field = fields[i];
      const auto cell_of = [store = inputs.assembly->stores[field.store], cell = field.cell,
                            first_row = inputs.first_row](std::size_t row) {
        return kernels::stored_value(store, first_row + row, cell);
      };
      if (field.categories > 0) {
        add_categories(part, field, firsts[i], lot, cell_of);
      } else {
        part.add_column(field.input, lot, origin[field.input], cell_of);
      }
      if (!field.indicator) continue;
      const std::size_t input = field.input + std::max<std::size_t>(field.categories, 1);
      part.add_column(input, lot, origin[input], [&](std::size_t row) {
        return static_cast<double>(std::isnan(cell_of(row)));
      });
    }
  });
  for (std::size_t i = 0; i < fields.size(); ++i) {
    double* weights = &part.weights[fields[i].input];
    std::fill_n(weights, fields[i].categories, double{weights[firsts[i]]});
  }
}

void add_rows(Moments& part, const MatrixView& columns, const Sample& sample, const Chunk& chunk,
              const double* origin) {
  if (columns.gaps) {
    return for_each_lot(sample, chunk, [&](const Lot& lot) {
      for (std::size_t i = 0; i < columns.columns; ++i) {
        part.add_column(i, lot, origin[i], [&](std::size_t row) { return columns(row, i); });
      }
    });
  }
  with_precision(columns.precision, [&]<class T>(T) {
    sample.rows.for_each(chunk.begin, chunk.end, [&](std::size_t row) {
      const T* values = static_cast<const T*>(columns.data) + row * columns.stride;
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
    // Small blocks of the heap that pass between threads would come to share cache lines.
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
    const std::vector<double> own_origin = origin;
    Moments part(origin);
    if (columns.assembly != nullptr) {
      add_fields(part, columns, sample, chunk, own_origin.data());
    } else {
      add_rows(part, columns, sample, chunk, own_origin.data());
    }
    parts[chunk.slot] = part;
  };
  reduce_shared(workers, Chunks(sample.rows.span(), 64, 60 * columns.columns), sum,
                [&](std::size_t slot) { total.add(parts[slot]); }, {});
  total.join_ranks();

  std::vector<ColumnRange> ranges;
  for (std::size_t i = 0; i < origin.size(); ++i) {
    const double weight = total.weight + total.weights[i];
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
