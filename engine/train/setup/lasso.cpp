#include "engine/train/setup/lasso.hpp"

#include <algorithm>
#include <cmath>

namespace vecprop {
namespace {

/// Up to here, the learned scales cope with irrelevant inputs, and the lasso costs accuracy.
constexpr std::size_t few_inputs = 16;
/// From here, chance fits little, and a pull on the inputs that matter would cost more than it
/// saves.
constexpr std::size_t ample_rows_an_input = 100;
/// A pull near 1 would beat every gradient.
constexpr double most_lasso = 0.4;
constexpr std::size_t drawn_rows = 512;

/// How many independent inputs would vary as these do together: (Σλ)² / Σλ² over the eigenvalues of
/// their correlations. A row's product with itself averages Σλ, and the square of its product with
/// another row Σλ².
double effective_inputs(const Sample& sample, const std::vector<ColumnRange>& inputs) {
  const auto standardised = [&](std::size_t row, std::size_t i) {
    const double value = (sample.source.inputs(row, i) - inputs[i].mean) / inputs[i].deviation;
    return std::isfinite(value) ? std::clamp(value, -3.0, 3.0) : 0;
  };
  RowCursor draw(drawn_rows);
  draw.start_shuffled(sample.rows, Random(0));
  const kernels::Pick& rows = draw.current();
  double own = 0;
  double squares = 0;
  for (std::size_t at = 0; at < rows.count; ++at) {
    double product = 0;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const double value = standardised(RowSet::row_at(rows, at), i);
      own += value * value;
      product += value * standardised(RowSet::row_at(rows, (at + 1) % rows.count), i);
    }
    squares += product * product;
  }
  return squares > 0 ? own * own / squares / static_cast<double>(rows.count) : 0;
}

}  // namespace

bool may_take_lasso(const TrainOptions& options, const CheckedData& data) {
  const std::size_t inputs = data.schema.inputs.size();
  return !options.input_lasso && !options.goal && !options.l2 && inputs > few_inputs &&
         data.rows.rows.count() < ample_rows_an_input * inputs;
}

std::optional<double> automatic_lasso(const Sample& sample, const std::vector<ColumnRange>& inputs,
                                      std::size_t batch) {
  // Of inputs that say much the same, such as pixels, it would keep a few where all together do
  // better.
  if (4 * effective_inputs(sample, inputs) < static_cast<double>(inputs.size())) {
    return std::nullopt;
  }
  // Chance alone gives an irrelevant input a mean gradient of √(batch / rows) times that of a
  // batch, and Adam's steps then drift by this share of the rate. An equal pull holds such an input
  // at 0.
  const double drift =
      std::sqrt(static_cast<double>(batch) / static_cast<double>(sample.rows.count()));
  return std::min(std::round(1000 * drift) / 1000, most_lasso);
}

}  // namespace vecprop
