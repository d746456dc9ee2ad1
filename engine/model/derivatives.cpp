#include "engine/model/derivatives.hpp"

#include <algorithm>
#include <cmath>

#include "engine/model/mirror.hpp"
#include "engine/model/scores.hpp"

namespace vecprop {
namespace {

/// The most derivatives that wait in scratch memory, to be averaged or put in order.
constexpr std::size_t most_waiting = std::size_t{1} << 19;

template <class T>
AlignedVector<T> transposed_weights(const std::vector<kernels::LayerPlan>& layers,
                                    const AlignedVector<T>& packed) {
  AlignedVector<T> lines;
  for (auto layer = layers.rbegin(); layer != layers.rend(); ++layer) {
    const std::size_t start = lines.size();
    const std::size_t step = padded<T>(layer->inputs);
    lines.resize(start + layer->units * step);
    for (std::size_t input = 0; input < layer->inputs; ++input) {
      for (std::size_t unit = 0; unit < layer->units; ++unit) {
        const std::size_t at =
            layer->narrow ? unit * layer->stride + input : input * layer->stride + unit;
        lines[start + unit * step + input] = packed[layer->weights + at];
      }
    }
  }
  return lines;
}

std::vector<double> factors_of(const Model& model) {
  const auto spread = [](const Scaling& scaling, std::size_t column) {
    return scaling.spread.empty() ? 1 : scaling.spread[column];
  };
  std::vector<double> factors(model.outputs() * model.inputs());
  for (std::size_t output = 0; output < model.outputs(); ++output) {
    for (std::size_t input = 0; input < model.inputs(); ++input) {
      const double below = spread(model.parts().input_scaling, input);
      factors[output * model.inputs() + input] =
          below == 0 ? 0 : spread(model.parts().output_scaling, output) / below;
    }
  }
  return factors;
}

template <class T>
const Transposed<T>& transposed_of(const Model& model, const Packed<T>& packed) {
  Transposed<T>& transposed = *packed.transposed;
  std::call_once(transposed.filled, [&] {
    const auto layers =
        derives_in_mirror(model) ? mirrored(packed.layout.layers()) : packed.layout.layers();
    transposed.factors = factors_of(model);
    transposed.zeros.resize(transposed.factors.size());
    transposed.members.resize(model.members());
    for (std::size_t member = 0; member < model.members(); ++member) {
      transposed.members[member] = transposed_weights(layers, packed.members[member]);
    }
  });
  return transposed;
}

bool has_nan(const MutableMatrixView& values) {
  return with_precision(values.precision, [&]<class T>(T) {
    const std::size_t lines = values.stride == values.columns ? 1 : values.rows;
    const std::size_t length =
        values.stride == values.columns ? values.rows * values.columns : values.columns;
    int found = 0;  // GCC vectorises no bool
    for (std::size_t line = 0; line < lines; ++line) {
      const T* start = static_cast<const T*>(values.data) + line * values.stride;
      for (std::size_t i = 0; i < length; ++i) found |= std::isnan(start[i]) ? 1 : 0;
    }
    return found != 0;
  });
}

/// An output that is no number has no derivatives, but the slope of ReLU would make them 0.
void pass_on_nans(const MutableMatrixView& values, const MutableMatrixView& slopes) {
  const std::size_t inputs = slopes.columns / values.columns;
  with_precision(slopes.precision, [&]<class T>(T) {
    for (std::size_t row = 0; row < values.rows; ++row) {
      for (std::size_t output = 0; output < values.columns; ++output) {
        if (!std::isnan(values(row, output))) continue;
        std::fill_n(static_cast<T*>(slopes.data) + row * slopes.stride + output * inputs, inputs,
                    NAN);
      }
    }
  });
}

}  // namespace

template <Real T>
Differentiator<T>::Differentiator(const Model& model, const kernels::Kernels<T>& kernels)
    : prepared_(model.prepared()),
      packed_(std::get<Packed<T>>(prepared_.packed)),
      transposed_(transposed_of(model, packed_)),
      kernels_(kernels),
      inputs_(model.inputs()),
      outputs_(model.outputs()),
      scores_(gives_scores(model)),
      in_mirror_(derives_in_mirror(model)),
      one_member_(model.members() == 1),
      tile_rows_(packed_.layout.tile_rows()),
      most_alone_(packed_.layout.row_cost() < 1000
                      ? 1
                      : std::max<std::size_t>(1, kernels.row_multiple / (outputs_ < 4 ? 4 : 2))) {
  if (!one_member_ || in_mirror_) {
    tile_rows_ = std::clamp<std::size_t>(most_waiting / (outputs_ * inputs_), 1, tile_rows_);
  }
}

template <Real T>
void Differentiator<T>::reserve() {
  make(row_, 1);
  if (tile_rows_ > most_alone_) make(tile_, tile_rows_);
}

template <Real T>
void Differentiator<T>::make(Scratch& scratch, std::size_t rows) {
  const bool alone = &scratch == &row_;
  scratch.outputs = Votes(rows * outputs_);
  if (!one_member_) scratch.results = Votes(rows * outputs_ * inputs_);
  Workspace<T> space(packed_.layout, kernels_, alone ? Use::online : Use::deltas,
                     alone ? kernels::few_rows : rows);
  scratch.predicting = space.work(nullptr);
  scratch.predicting.keep_slopes = true;
  scratch.deriving = scratch.predicting;
  if (kernels::Plan& plan = scratch.deriving.plan; in_mirror_) {
    scratch.mirror = mirrored({plan.layers, plan.depth}, plan.targets);
    plan.layers = scratch.mirror.data();
    scratch.interleaved.resize(outputs_ * inputs_ * (alone ? 1 : plan.stride));
  }
  scratch.space = std::move(space);  // last, as it marks the scratch memory as made
}

template <Real T>
void Differentiator<T>::run(const MatrixView& inputs, const MutableMatrixView& results,
                            const MutableMatrixView& outputs) {
  if (inputs.rows == 1) return consult(inputs, {0, 1, nullptr}, {}, results, outputs);
  const auto pick = [&](std::size_t first) {
    const std::size_t count = std::min(tile_rows_, inputs.rows - first);
    return kernels::Pick{first, count > most_alone_ ? count : std::min<std::size_t>(count, 1),
                         nullptr};
  };
  for (kernels::Pick now = pick(0); now.count > 0;) {
    const kernels::Pick next = pick(now.first + now.count);
    consult(inputs, now, next, results.slice(now.first, now.count),
            slice_if_wanted(outputs, now.first, now.count));
    now = next;
  }
}

template <Real T>
inline void Differentiator<T>::ask(Scratch& scratch, std::size_t member, const MatrixView& inputs,
                                   const kernels::Pick& rows, const kernels::Pick& next,
                                   const MutableMatrixView& results,
                                   const MutableMatrixView& outputs) {
  scratch.predicting.parameters = scratch.deriving.parameters = packed_.members[member].data();
  const kernels::OutputColumns columns{
      results.data,   results.precision,        results.columns,
      results.stride, transposed_.zeros.data(), transposed_.factors.data()};
  T* const interleaved = in_mirror_ ? scratch.interleaved.data() : nullptr;
  if (rows.count == 1) {
    kernels_.predict_few(scratch.predicting, prepared_.inputs.reading(inputs.slice(rows.first, 1)),
                         1, prepared_.outputs.writing(outputs));
    kernels_.derive_row(scratch.deriving, transposed_.members[member].data(), columns, interleaved);
  } else {
    kernels_.predict(scratch.predicting, prepared_.inputs.reading(inputs), rows, next,
                     prepared_.outputs.writing(outputs));
    kernels_.derive(scratch.deriving, rows.count, columns, interleaved);
  }
  if (!scores_) return;
  normalise_derivatives(outputs, results);
  normalise_scores(outputs);
}

template <Real T>
void Differentiator<T>::consult(const MatrixView& inputs, const kernels::Pick& rows,
                                const kernels::Pick& next, const MutableMatrixView& results,
                                const MutableMatrixView& outputs) {
  Scratch& scratch = rows.count == 1 ? row_ : tile_;
  if (!scratch.space) make(scratch, rows.count == 1 ? 1 : tile_rows_);
  const MutableMatrixView own = scratch.outputs.ballot(0, rows.count, outputs_);
  const MutableMatrixView& values = one_member_ && wanted(outputs) ? outputs : own;
  if (one_member_) {
    ask(scratch, 0, inputs, rows, next, results, values);
  } else {
    for (std::size_t member = 0; member < packed_.members.size(); ++member) {
      ask(scratch, member, inputs, rows, next,
          scratch.results.ballot(member, rows.count, results.columns),
          scratch.outputs.ballot(member, rows.count, outputs_));
      scratch.results.add(member, rows.count * results.columns);
      scratch.outputs.add(member, rows.count * outputs_);
    }
    if (wanted(outputs)) scratch.outputs.write_means(rows.count, outputs);
    scratch.results.write_means(rows.count, results);
  }
  if (has_nan(values)) pass_on_nans(values, results);
}

template class Differentiator<float>;
template class Differentiator<double>;

}  // namespace vecprop
