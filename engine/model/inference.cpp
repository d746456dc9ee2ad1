#include "engine/model/inference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "engine/backend.hpp"
#include "engine/model/prepared.hpp"
#include "engine/network/workspace.hpp"
#include "engine/parallel/reduce.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

/// Makes probabilities of the outputs of a classifier that has no softmax: their shares of the
/// total, once they are raised so that none is negative.
template <class T>
void normalise(T* scores, std::size_t count) {
  const T floor = std::min<T>(0, *std::min_element(scores, scores + count));
  T total = 0;
  for (std::size_t i = 0; i < count; ++i) total += scores[i] - floor;
  for (std::size_t i = 0; i < count; ++i) {
    scores[i] = total == 0 ? 1 / static_cast<T>(count) : (scores[i] - floor) / total;
  }
}

[[noreturn]] void refuse(const Model& model, const MatrixView& inputs,
                         const MutableMatrixView& outputs) {
  if (inputs.columns != model.inputs()) {
    throw DataError(fmt::format("the rows have {} inputs, but the model takes {}", inputs.columns,
                                model.inputs()));
  }
  throw UsageError(
      fmt::format("the outputs have {} rows of {} columns, but {} rows of {} are needed",
                  outputs.rows, outputs.columns, inputs.rows, model.outputs()));
}

template <class T>
class InferenceIn final : public Inference {
 public:
  InferenceIn(const Model& model, const kernels::Table& table, std::size_t threads)
      : model_(model),
        prepared_(model.prepared()),
        packed_(std::get<Packed<T>>(prepared_.packed)),
        kernels_(kernels_in<T>(table)),
        inputs_(model.inputs()),
        outputs_(model.outputs()),
        scores_(model.schema().task() == Task::classify &&
                model.network().shape().layers.back().activation != Activation::softmax),
        // A tile costs the same up to a full vector of rows; a tiny network's row costs its call.
        most_alone_(row_cost() < 1000 ? 2 : std::min(kernels::few_rows, kernels_.row_multiple / 2)),
        workers_(threads),
        tiles_(workers_.threads()) {}

  void reserve() override {
    few();
    tile(0);
  }

  void predict(const MatrixView& inputs, const MutableMatrixView& outputs) override {
    if (inputs.columns != inputs_ || outputs.columns != outputs_ || outputs.rows != inputs.rows) {
      refuse(model_, inputs, outputs);
    }
    if (inputs.rows > most_alone_) return predict_many(inputs, outputs);
    kernels_.predict_few(few(), prepared_.inputs.reading(inputs), inputs.rows,
                         prepared_.outputs.writing(outputs));
    if (scores_) normalise_rows(outputs, inputs.rows);
  }

  [[nodiscard]] std::size_t tile_rows() const override { return packed_.layout.tile_rows(); }
  [[nodiscard]] std::size_t row_cost() const override { return packed_.layout.row_cost(); }

  void predict_tile(std::size_t worker, const MatrixView& inputs, const kernels::Pick& rows,
                    const kernels::Pick& next, const MutableMatrixView& outputs) override {
    kernels_.predict(tile(worker), prepared_.inputs.reading(inputs), rows, next,
                     prepared_.outputs.writing(outputs));
    if (scores_) normalise_rows(outputs, rows.count);
  }

 private:
  kernels::Work<T> work_in(std::optional<Workspace<T>>& space, Use use, std::size_t rows) {
    if (!space) space.emplace(packed_.layout, kernels_, use, rows);
    return space->work(packed_.parameters.data());
  }
  kernels::Work<T> few() { return work_in(few_, Use::few, kernels::few_rows); }
  kernels::Work<T> tile(std::size_t worker) {
    return work_in(tiles_[worker], Use::predict, tile_rows());
  }

  [[gnu::noinline]] void predict_many(const MatrixView& inputs, const MutableMatrixView& outputs) {
    const std::size_t rows = inputs.rows;
    // Many parts for each thread even out their speeds. The cuts change no bits.
    const std::size_t parts = std::clamp<std::size_t>(rows * row_cost() / min_work_of_a_thread, 1,
                                                      64 * (workers_.threads() - 1) + 1);
    const std::size_t grain =
        rows < workers_.threads() * tile_rows() ? kernels_.row_multiple : tile_rows();
    const std::size_t length =
        divide_up(rows,
                  grain * (grain == tile_rows() ? parts : std::min(parts, workers_.threads()))) *
        grain;
    workers_.for_each(divide_up(rows, length), [&](std::size_t part, std::size_t worker) {
      const std::size_t end = std::min(rows, (part + 1) * length);
      const auto pick = [&](std::size_t first) {
        return kernels::Pick{first, std::min(tile_rows(), end - first), nullptr};
      };
      for (kernels::Pick now = pick(part * length); now.count > 0;) {
        const kernels::Pick next = pick(now.first + now.count);
        predict_tile(worker, inputs, now, next, outputs.slice(now.first, now.count));
        now = next;
      }
    });
  }

  void normalise_rows(const MutableMatrixView& outputs, std::size_t rows) const {
    with_precision(outputs.precision, [&]<class Out>(Out) {
      for (std::size_t row = 0; row < rows; ++row) {
        normalise(static_cast<Out*>(outputs.data) + row * outputs.stride, outputs_);
      }
    });
  }

  Model model_;
  const Model::Prepared& prepared_;
  const Packed<T>& packed_;
  const kernels::Kernels<T>& kernels_;
  std::size_t inputs_;
  std::size_t outputs_;
  bool scores_;             ///< the outputs are not yet probabilities
  std::size_t most_alone_;  ///< rows that are faster with units in lanes
  Workers workers_;
  std::optional<Workspace<T>> few_;
  std::vector<std::optional<Workspace<T>>> tiles_;
};

}  // namespace

std::unique_ptr<Inference> Inference::make(const Model& model, const kernels::Table& table,
                                           std::size_t threads) {
  return with_precision(model.network().precision(), [&]<class T>(T) -> std::unique_ptr<Inference> {
    return std::make_unique<InferenceIn<T>>(model, table, threads);
  });
}

std::size_t most_probable(std::span<const double> probabilities, std::size_t row) {
  const auto top = std::ranges::max_element(probabilities);
  if (std::isnan(*top)) {
    throw DataError(
        fmt::format("row {} has no class: an input is not finite, or far too large", row + 1));
  }
  return static_cast<std::size_t>(top - probabilities.begin());
}

Predictor::Predictor(const Model& model, Execution execution)
    : inference_(Inference::make(model, table_of(execution.backend), execution.threads)) {
  inference_->reserve();
}
Predictor::Predictor(Predictor&&) noexcept = default;
Predictor& Predictor::operator=(Predictor&&) noexcept = default;
Predictor::~Predictor() = default;

void Predictor::predict(const MatrixView& inputs, const MutableMatrixView& outputs) {
  inference_->predict(inputs, outputs);
}

}  // namespace vecprop
