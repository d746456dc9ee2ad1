#include "engine/train/runs/loop.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <thread>

#include "engine/backend.hpp"
#include "engine/objective/sweep.hpp"
#include "engine/train/runs/divergence.hpp"
#include "engine/train/runs/run_clock.hpp"
#include "engine/trainers/full_batch/run.hpp"
#include "engine/trainers/mini_batch/averaging.hpp"
#include "engine/trainers/mini_batch/learner.hpp"

namespace vecprop {
namespace {

/// The forward work, in multiply-adds, between looks at the clock: a few milliseconds of training.
constexpr std::size_t work_of_a_stretch = 100'000'000;
/// A long epoch is also validated within, though never more often than after this many rows.
constexpr std::size_t min_rows_between_validations = 1 << 20;
/// A longer history keeps every second epoch, then every fourth, and so on.
constexpr std::size_t max_history = 1 << 20;
/// The seconds between reports from within a long step.
constexpr double pulse_interval = 0.005;

/// Thrown to end a long step halfway.
struct Abandoned {
  Stop stop;
};

template <class T>
class Loop {
 public:
  Loop(const Network& start, const Problem& training, const Problem* validation,
       const TrainOptions& options, const Resources& resources)
      : training_(training),
        validation_(validation),
        options_(options),
        callback_(resources.callback),
        checkpoint_(resources.checkpoint),
        epochs_(options.epochs.value_or(endless_epochs)),
        layout_(start.shape()),
        sweep_(layout_, kernels_in<T>(resources.table), resources.workers, true),
        outcome_{Run(), start},
        clock_(resources.seconds),
        check_divergence_(training, options, start, [this] { return first_sum(); }) {
    layout_.pack(start.parameters<T>(), parameters_);
    const bool full_batch = traits_of(options.trainer).method != nullptr;
    // Only a step that is a whole stretch can be dropped without a trace.
    if (full_batch || options.batch.value_or(1) * layout_.row_cost() >= work_of_a_stretch) {
      pulse_ = [this] { pulse(); };
    }
    const TrainerContext<T> context{
        options, training, layout_, kernels_in<T>(resources.table), resources.workers, pulse_};
    if (full_batch) {
      full_batch_.emplace(start, context, sweep_, resources.table.f64);
    } else {
      learner_ = averaging(
          options.trainer == Trainer::online ? online_learner(context) : batch_learner(context),
          context);
      cursor_ = RowCursor(learner_->step_rows());
    }
  }

  Outcome run_with(std::string& memory) && {
    const Archive::Visit state = [this](Archive& archive) { learner_->visit(archive); };
    if (!memory.empty()) Archive::load(memory, "the trainer's memory is of another model", state);
    Outcome outcome = std::move(*this).run();
    memory.clear();
    Archive::save(memory, state);
    return outcome;
  }

  Outcome run() && {
    const Archive::Visit state = [this](Archive& archive) { visit(archive); };
    checkpoint_.restore(state);
    if (finished_) return std::move(outcome_);
    if (epoch_steps_ > 0) deal_rows(current_epoch_);

    std::optional<Stop> stop;
    while (!(stop = advance())) {
      if (checkpoint_.due()) checkpoint_.keep(state);
    }
    finished_ = stop != Stop::interrupted;
    // The file comes first, since whoever interrupts may not wait for another pass over the rows.
    if (!finished_) {
      checkpoint_.keep(state);
      checkpoint_.flush();
    }
    conclude(*stop);
    if (finished_) checkpoint_.keep(state);
    return std::move(outcome_);
  }

 private:
  /// All that the run carries from one stretch or full-batch epoch to the next.
  void visit(Archive& archive) {
    // Another version of the program might choose otherwise.
    auto settings = settings_of(options_);
    archive.same(settings);
    archive(finished_, outcome_);
    if (finished_) return;

    archive.sized(parameters_);
    archive(clock_, previous_, best_, best_loss_, kept_sum_, last_, history_step_, current_epoch_,
            epoch_steps_, epoch_sum_, steps_taken_, fraction_, rows_unvalidated_);
    if (options_.tolerance) archive(lowest_loss_, last_gain_);
    full_batch_ ? full_batch_->visit(archive) : learner_->visit(archive);
    archive.require((best_.empty() || best_.size() == parameters_.size()) && history_step_ > 0 &&
                    epoch_steps_ < (full_batch_ ? 1 : steps_an_epoch()) &&
                    current_epoch_ - (epoch_steps_ > 0 ? 1 : 0) < epochs_ && fraction_ >= 0);
  }

  std::optional<Stop> advance() {
    try {
      return full_batch_ ? run_full_batch_epoch() : run_stretch();
    } catch (const Abandoned& abandoned) {
      return abandoned.stop;
    }
  }

  void conclude(Stop stop) {
    // A schedule ends with the time, so the steps since the last validation may be the best.
    if (stop == Stop::time && !best_.empty() && rows_unvalidated_ > 0) validate();
    if (stop == Stop::goal && !full_batch_) kept_sum_ = epoch_sum_;
    outcome_.stop = stop;
    outcome_.seconds = clock_.read();
    outcome_.epochs = last_.number;
    if (last_.number % history_step_ != 0) outcome_.history.push_back(last_);
    if (stop == Stop::goal || best_.empty()) {
      note_kept();
    } else {
      parameters_ = std::move(best_);
    }
    const double sum = kept_sum_ ? *kept_sum_ : last_sum();
    check_divergence_(sum, current_epoch_);
    outcome_.loss = training_.factor() * sum;
    layout_.unpack(parameters_.data(), outcome_.network.template parameters<T>());
  }

  [[nodiscard]] std::size_t steps_an_epoch() const {
    return divide_up(training_.rows().count(), learner_->step_rows());
  }

  /// Sets the cursor to where an epoch stands.
  void deal_rows(std::size_t epoch) {
    const RowSet& rows = training_.rows();
    if (options_.no_shuffle) {
      cursor_.start(rows, 0, rows.span());
    } else {
      cursor_.start_shuffled(rows, Random(options_.seed, Stream::shuffle, epoch));
    }
    for (std::size_t step = 0; step < epoch_steps_; ++step) cursor_.advance();
  }

  std::optional<Stop> run_stretch() {
    if (epoch_steps_ == 0) deal_rows(current_epoch_ + 1);
    const std::size_t step_rows = learner_->step_rows();
    const std::size_t steps = steps_an_epoch();
    const std::size_t most_steps = divide_up(work_of_a_stretch, step_rows * layout_.row_cost());
    const double step_length = 1 / (static_cast<double>(epochs_) * static_cast<double>(steps));
    const Stretch stretch{std::min(most_steps, steps - epoch_steps_), schedule_position(),
                          step_length};
    const double sum = learner_->learn(cursor_, stretch, parameters_.data());
    if (epoch_steps_ == 0) ++current_epoch_;
    epoch_sum_ = epoch_steps_ == 0 ? sum : epoch_sum_ + sum;
    epoch_steps_ += stretch.steps;
    steps_taken_ += stretch.steps;
    fraction_ = static_cast<double>(steps_taken_) * step_length;
    if (epoch_steps_ == steps) {
      epoch_steps_ = 0;
      if (options_.goal) epoch_sum_ = sum_over(training_, parameters_);
      return end_epoch(epoch_sum_, has_settled(training_.factor() * epoch_sum_));
    }

    if (!std::isfinite(epoch_sum_)) check_divergence_(epoch_sum_, current_epoch_);
    rows_unvalidated_ += stretch.steps * step_rows;
    if (validation_ != nullptr && rows_unvalidated_ >= std::max(min_rows_between_validations,
                                                                4 * validation_->rows().count())) {
      validate();
    }
    clock_.read();
    const bool wanted = report(false);
    if (clock_.is_up()) return Stop::time;
    return wanted ? std::nullopt : std::optional(Stop::interrupted);
  }

  std::optional<Stop> run_full_batch_epoch() {
    const double step_length = 1 / static_cast<double>(epochs_);
    const Stretch stretch{1, schedule_position(), step_length};
    const bool converged = !full_batch_->advance(
        rate_factor(options_.schedule.value_or(Schedule::constant), stretch.middle_of(0)));
    fraction_ = static_cast<double>(++current_epoch_) * step_length;
    const Vector& weights = full_batch_->state().at.weights;
    flat_.assign(weights.begin(), weights.end());
    layout_.pack(flat_, parameters_);
    return end_epoch(full_batch_->sum(), converged);
  }

  /// Only the loop's own thread looks at the clock and calls the user; the others follow it.
  void pulse() {
    if (std::this_thread::get_id() == thread_) {
      const double now = clock_.read();
      if (now < std::max(last_pulse_, last_.seconds) + pulse_interval) return;
      last_pulse_ = now;
      if (!report(false)) abandon_ = Stop::interrupted;
      if (clock_.is_up()) abandon_ = Stop::time;
    }
    if (const Stop stop = abandon_; stop != Stop::epochs) throw Abandoned{stop};
  }

  std::optional<Stop> end_epoch(double sum, bool settled) {
    check_divergence_(sum, current_epoch_);
    const double loss = training_.factor() * sum;
    last_ = {current_epoch_, loss,
             validation_ != nullptr ? std::optional(validate()) : std::nullopt, clock_.read()};
    remember(last_);
    const std::size_t idle_epochs = count_idle_epochs();

    // An interruption comes last, so that a run that is to be resumed has no other reason to stop.
    const bool wanted = report(true);
    if (options_.goal && loss <= *options_.goal) return Stop::goal;
    if (current_epoch_ == epochs_) return Stop::epochs;
    if (options_.patience && idle_epochs >= *options_.patience) {
      return options_.tolerance ? Stop::converged : Stop::patience;
    }
    if (clock_.is_up()) return Stop::time;
    if (settled) return Stop::converged;
    return wanted ? std::nullopt : std::optional(Stop::interrupted);
  }

  /// The epochs since the last that counts as a gain. Call it once after each.
  std::size_t count_idle_epochs() {
    if (!options_.tolerance) return current_epoch_ - outcome_.best_epoch;
    const double loss = last_.validation_loss.value_or(last_.loss);
    if (loss < lowest_loss_ - *options_.tolerance) last_gain_ = current_epoch_;
    lowest_loss_ = std::min(lowest_loss_, loss);
    return current_epoch_ - last_gain_;
  }

  /// Whether an epoch at the full rate left every parameter as it was. They are only compared once
  /// the loss has stopped moving.
  bool has_settled(double loss) {
    if (options_.schedule != Schedule::constant || std::abs(loss - last_.loss) > 1e-6 * loss) {
      previous_.clear();
      return false;
    }
    if (previous_ == parameters_) return true;
    previous_ = parameters_;
    return false;
  }

  double validate() {
    rows_unvalidated_ = 0;
    const double loss = validation_->factor() * sum_over(*validation_, parameters_);
    if (loss < best_loss_) {
      best_loss_ = loss;
      best_ = parameters_;
      note_kept();
    }
    return loss;
  }

  /// Notes that the present weights are the ones to return.
  void note_kept() {
    outcome_.best_epoch = current_epoch_;
    if (!full_batch_ || current_epoch_ == 0) return;
    kept_sum_ = full_batch_->sum();
    outcome_.effective_parameters = full_batch_->state().effective_parameters;
  }

  double first_sum() {
    AlignedVector<T> first;
    layout_.pack(outcome_.network.template parameters<T>(), first);
    return sum_over(training_, first);
  }

  double last_sum() {
    const RowSet& rows = training_.rows();
    if (rows.count() <= most_rows_of_a_last_loss) return sum_over(training_, parameters_);
    RowCursor draw(most_rows_of_a_last_loss);
    draw.start_shuffled(rows, Random(0));
    return sweep_.loss(training_.examples(), RowSet(draw.current()), parameters_.data()) *
           static_cast<double>(rows.count()) / most_rows_of_a_last_loss;
  }

  void remember(const Epoch& epoch) {
    if (epoch.number % history_step_ != 0) return;
    outcome_.history.push_back(epoch);
    if (outcome_.history.size() < max_history) return;
    history_step_ *= 2;
    std::erase_if(outcome_.history,
                  [&](const Epoch& old) { return old.number % history_step_ != 0; });
  }

  [[nodiscard]] bool report(bool epoch_ended) const {
    if (!callback_) return true;
    const double fraction = std::max(fraction_, clock_.share());
    return callback_({epochs_, std::min(fraction, 1.0), last_, epoch_ended});
  }

  [[nodiscard]] double schedule_position() const {
    return options_.epochs || !options_.time ? fraction_ : clock_.share();
  }
  double sum_over(const Problem& problem, const AlignedVector<T>& parameters) {
    return sweep_.loss(problem.examples(), problem.rows(), parameters.data());
  }

  const Problem& training_;
  const Problem* validation_;
  const TrainOptions& options_;
  const Callback& callback_;
  CheckpointSlot checkpoint_;
  std::size_t epochs_;
  Layout<T> layout_;
  Sweep<T> sweep_;
  Pulse pulse_;
  // Either a learner with its cursor, or a full-batch run.
  std::unique_ptr<Learner<T>> learner_;
  RowCursor cursor_{1};
  std::optional<FullBatchRun> full_batch_;
  Outcome outcome_;  ///< holds the first weights until the end
  bool finished_ = false;
  RunClock clock_;
  DivergenceCheck check_divergence_;

  AlignedVector<T> parameters_;
  AlignedVector<T> previous_;
  AlignedVector<T> best_;
  double best_loss_ = std::numeric_limits<double>::infinity();
  std::size_t current_epoch_ = 0;
  std::size_t epoch_steps_ = 0;  ///< taken in the current epoch; 0 between epochs
  double epoch_sum_ = 0;
  std::size_t steps_taken_ = 0;
  double fraction_ = 0;
  std::size_t rows_unvalidated_ = 0;
  std::size_t history_step_ = 1;
  Epoch last_;
  double lowest_loss_ = std::numeric_limits<double>::infinity();
  std::size_t last_gain_ = 0;

  std::vector<T> flat_;
  std::optional<double> kept_sum_;
  std::thread::id thread_ = std::this_thread::get_id();
  double last_pulse_ = 0;
  std::atomic<Stop> abandon_ = Stop::epochs;  ///< any other value ends the step
};

}  // namespace

Outcome run_loop(const Network& start, const Problem& training, const Problem* validation,
                 const TrainOptions& options, const Resources& resources, std::string* memory) {
  return with_precision(start.precision(), [&]<class T>(T) {
    Loop<T> loop(start, training, validation, options, resources);
    return memory != nullptr ? std::move(loop).run_with(*memory) : std::move(loop).run();
  });
}

}  // namespace vecprop
