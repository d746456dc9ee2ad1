#include "engine/model/inference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "engine/backend.hpp"
#include "engine/model/derivatives.hpp"
#include "engine/model/prepared.hpp"
#include "engine/model/scores.hpp"
#include "engine/model/votes.hpp"
#include "engine/network/workspace.hpp"
#include "engine/parallel/workers.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

constexpr MutableMatrixView unwanted = {};

[[noreturn]] void refuse_inputs(std::size_t found, std::size_t needed) {
  throw DataError(fmt::format("the rows have {} inputs, but the model takes {}", found, needed));
}

[[noreturn]] void refuse_results(const MutableMatrixView& results, std::string_view what,
                                 std::size_t rows, std::size_t columns) {
  throw UsageError(fmt::format("the {} have {} rows of {} columns, but {} rows of {} are needed",
                               what, results.rows, results.columns, rows, columns));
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
        members_(model.members()),
        scores_(gives_scores(model)),
        // A tile costs the same up to a full vector of rows; a tiny network's row costs its call.
        most_alone_(packed_.layout.row_cost() < 1000
                        ? 2
                        : std::min(kernels::few_rows, kernels_.row_multiple / 2)),
        workers_(threads),
        few_(workers_.threads()),
        tiles_(workers_.threads()) {}

  void reserve() override {
    few(0);
    tile(0);
    reserved_ = true;
  }

  void predict(const MatrixView& inputs, const MutableMatrixView& outputs) override {
    check(inputs, outputs, "outputs", outputs_);
    if (inputs.rows > 1) return predict_many(inputs, outputs, unwanted);
    predict_few(0, inputs, outputs, unwanted);
  }

  void spread(const MatrixView& inputs, const MutableMatrixView& spreads,
              const MutableMatrixView& outputs) override {
    if (members_ == 1) {
      throw UsageError(
          "a spread needs an ensemble, and this model has one network; train with --ensemble");
    }
    check(inputs, spreads, "spreads", outputs_);
    if (wanted(outputs)) check(inputs, outputs, "outputs", outputs_);
    predict_many(inputs, outputs, spreads);
  }

  void derivatives(const MatrixView& inputs, const MutableMatrixView& results,
                   const MutableMatrixView& outputs) override {
    check(inputs, results, "derivatives", outputs_ * inputs_);
    if (wanted(outputs)) check(inputs, outputs, "outputs", outputs_);
    if (differentiators_.empty()) differentiators_.resize(workers_.threads());
    if (inputs.rows == 1) return differentiator(0).run(inputs, results, outputs);
    share(inputs.rows, (1 + outputs_) * row_cost(),
          [&](std::size_t worker, std::size_t first, std::size_t count) {
            differentiator(worker).run(inputs.slice(first, count), results.slice(first, count),
                                       slice_if_wanted(outputs, first, count));
          });
  }

  [[nodiscard]] std::size_t tile_rows() const override { return packed_.layout.tile_rows(); }
  [[nodiscard]] std::size_t row_cost() const override {
    return members_ * packed_.layout.row_cost();
  }

  void predict_tile(std::size_t worker, const MatrixView& inputs, const kernels::Pick& rows,
                    const kernels::Pick& next, const MutableMatrixView& outputs) override {
    predict_tile(worker, inputs, rows, next, outputs, unwanted);
  }

 private:
  /// A workspace that is made on first use.
  struct alignas(128) Scratch {
    std::optional<Workspace<T>> space;
    kernels::Work<T> work = {};
    Votes votes;
  };

  [[gnu::noinline]] void make(Scratch& scratch, Use use, std::size_t rows) {
    scratch.work =
        scratch.space.emplace(packed_.layout, kernels_, use, rows).work(packed_.members[0].data());
    if (members_ > 1) scratch.votes = Votes(rows * outputs_);
  }
  Scratch& few(std::size_t worker) {
    if (!few_[worker].space) make(few_[worker], Use::few, kernels::few_rows);
    return few_[worker];
  }
  Scratch& tile(std::size_t worker) {
    if (!tiles_[worker].space) make(tiles_[worker], Use::predict, tile_rows());
    return tiles_[worker];
  }

  Differentiator<T>& differentiator(std::size_t worker) {
    auto& made = differentiators_[worker];
    if (!made) {
      made = std::make_unique<Differentiator<T>>(model_, kernels_);
      if (reserved_) made->reserve();
    }
    return *made;
  }

  void check(const MatrixView& inputs, const MutableMatrixView& results, std::string_view what,
             std::size_t columns) const {
    if (inputs.columns != inputs_) refuse_inputs(inputs.columns, inputs_);
    if (results.columns != columns || results.rows != inputs.rows) {
      refuse_results(results, what, inputs.rows, columns);
    }
  }

  /// Runs `kernel(work, output columns)` for each member.
  template <class Kernel>
  void consult(Scratch& scratch, std::size_t rows, const MutableMatrixView& outputs,
               const MutableMatrixView& spreads, const Kernel& kernel) {
    const auto run = [&](const MutableMatrixView& into) {
      kernel(scratch.work, prepared_.outputs.writing(into));
      if (scores_) normalise_scores(into.slice(0, rows));
    };
    if (members_ == 1) return run(outputs);
    for (std::size_t member = 0; member < members_; ++member) {
      scratch.work.parameters = packed_.members[member].data();
      run(scratch.votes.ballot(member, rows, outputs_));
      scratch.votes.add(member, rows * outputs_, wanted(spreads));
    }
    if (wanted(outputs)) scratch.votes.write_means(rows, outputs);
    if (wanted(spreads)) scratch.votes.write_spreads(members_, rows, spreads);
  }

  void predict_few(std::size_t worker, const MatrixView& inputs, const MutableMatrixView& outputs,
                   const MutableMatrixView& spreads) {
    consult(few(worker), inputs.rows, outputs, spreads, [&](const auto& work, const auto& columns) {
      kernels_.predict_few(work, prepared_.inputs.reading(inputs), inputs.rows, columns);
    });
  }

  void predict_tile(std::size_t worker, const MatrixView& inputs, const kernels::Pick& rows,
                    const kernels::Pick& next, const MutableMatrixView& outputs,
                    const MutableMatrixView& spreads) {
    consult(tile(worker), rows.count, outputs, spreads, [&](const auto& work, const auto& columns) {
      kernels_.predict(work, prepared_.inputs.reading(inputs), rows, next, columns);
    });
  }

  [[gnu::noinline]] void predict_many(const MatrixView& inputs, const MutableMatrixView& outputs,
                                      const MutableMatrixView& spreads) {
    share(inputs.rows, row_cost(), [&](std::size_t worker, std::size_t first, std::size_t count) {
      const auto pick = [&, end = first + count](std::size_t from) {
        return kernels::Pick{from, std::min(tile_rows(), end - from), nullptr};
      };
      for (kernels::Pick now = pick(first); now.count > 0;) {
        const kernels::Pick next = pick(now.first + now.count);
        const MutableMatrixView means = slice_if_wanted(outputs, now.first, now.count);
        const MutableMatrixView widths = slice_if_wanted(spreads, now.first, now.count);
        if (now.count > most_alone_) {
          predict_tile(worker, inputs, now, next, means, widths);
        } else {
          predict_few(worker, inputs.slice(now.first, now.count), means, widths);
        }
        now = next;
      }
    });
  }

  /// Calls `job(worker, first row, count)` for runs that cover the rows. Where they are cut changes
  /// no bits.
  template <class Job>
  void share(std::size_t rows, std::size_t cost, const Job& job) {
    const std::size_t threads = std::min(workers_.threads(), rows * cost / min_work_of_a_thread);
    if (threads < 2) return job(0, 0, rows);

    // One run for each thread or, with tiles enough, many to even out the threads' speeds.
    std::size_t length = divide_up(rows, threads);
    if (length > 8 * tile_rows()) {
      length = std::max<std::size_t>(4, length / tile_rows() / 32) * tile_rows();
    } else if (length > most_alone_) {
      length = divide_up(length, kernels_.row_multiple) * kernels_.row_multiple;
    }
    workers_.for_each(divide_up(rows, length), [&](std::size_t run, std::size_t worker) {
      job(worker, run * length, std::min(length, rows - run * length));
    });
  }

  Model model_;
  const Model::Prepared& prepared_;
  const Packed<T>& packed_;
  const kernels::Kernels<T>& kernels_;
  std::size_t inputs_;
  std::size_t outputs_;
  std::size_t members_;
  bool scores_;             ///< the outputs are not yet probabilities
  std::size_t most_alone_;  ///< rows that are faster with units in lanes
  Workers workers_;
  std::vector<Scratch> few_;
  std::vector<Scratch> tiles_;
  bool reserved_ = false;
  std::vector<std::unique_ptr<Differentiator<T>>> differentiators_;
};

}  // namespace

std::unique_ptr<Inference> Inference::make(const Model& model, const kernels::Table& table,
                                           std::size_t threads) {
  return with_precision(model.network().precision(), [&]<class T>(T) -> std::unique_ptr<Inference> {
    return std::make_unique<InferenceIn<T>>(model, table, threads);
  });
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

void Predictor::spread(const MatrixView& inputs, const MutableMatrixView& spreads,
                       const MutableMatrixView& outputs) {
  inference_->spread(inputs, spreads, outputs);
}

void Predictor::derivatives(const MatrixView& inputs, const MutableMatrixView& results,
                            const MutableMatrixView& outputs) {
  inference_->derivatives(inputs, results, outputs);
}

}  // namespace vecprop
