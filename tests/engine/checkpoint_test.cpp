#include <oneapi/tbb/global_control.h>
#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "tests/io/folder.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"
#include "vecprop/files.hpp"
#include "vecprop/search.hpp"

namespace vecprop::testing {
namespace {

/// From words such as "trainer=lm epochs=3".
TrainOptions options_of(const std::string& text) {
  TrainOptions options;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const std::size_t sign = word.find('=');
    set_option(options, word.substr(0, sign), word.substr(sign + 1));
  }
  return options;
}

Callback stop_after(std::size_t reports) {
  return [reports](const Progress&) mutable { return reports > 0 && --reports > 0; };
}

/// All of a result that no clock decides.
std::vector<double> account_of(const TrainResult& result) {
  std::vector<double> numbers = {static_cast<double>(result.stop),
                                 static_cast<double>(result.epochs),
                                 static_cast<double>(result.best_epoch), result.loss,
                                 result.effective_parameters.value_or(-1)};
  for (const Epoch& epoch : result.history) {
    numbers.insert(numbers.end(), {epoch.loss, epoch.validation_loss.value_or(-1)});
  }
  return numbers;
}

void expect_same(const TrainResult& actual, const TrainResult& expected) {
  EXPECT_TRUE(encode_model(actual.model) == encode_model(expected.model));
  EXPECT_TRUE(same_bits(account_of(actual), account_of(expected)));
}

class Checkpoints : public FolderTest {
 protected:
  struct Killed {};

  TrainResult sitting(const TrainOptions& options, const Callback& callback = {},
                      std::size_t threads = 1, double interval = 60) {
    return train(data_, options, {.threads = threads}, callback, {path("state"), interval});
  }

  /// Breaks the job off again and again, on changing threads, after `reports` calls of the
  /// callback: in turn as Ctrl-C does, and as a kill does, which leaves only what was saved on the
  /// way.
  void expect_resumable(const std::string& words, std::size_t reports = 1) {
    SCOPED_TRACE(words);
    const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 3);
    const TrainOptions options = options_of(words);
    std::filesystem::remove(path("state"));
    const TrainResult unbroken = train(data_, options, {.threads = 1});
    for (std::size_t count = 0; count < 500; ++count) {
      const std::size_t threads = 1 + count % 3;
      // A slow machine may report from within a full-batch step, which is then lost.
      std::size_t left = reports + count % 2;
      const auto callback = [&](const Progress& progress) {
        if (left > 0 && (progress.epoch_ended || unbroken.options.batch ||
                         unbroken.options.trainer == Trainer::online))
          --left;
        if (left == 0 && count % 2 == 1) throw Killed{};
        return left > 0;
      };
      try {
        const TrainResult result = sitting(options, callback, threads, count % 2 == 1 ? 0 : 60);
        if (result.stop == Stop::interrupted) continue;
        EXPECT_GE(count, 2);
        EXPECT_TRUE(result.resumed);
        return expect_same(result, unbroken);
      } catch (const Killed&) {
      }
    }
    FAIL() << "it makes no progress";
  }

  void expect_refused(const TrainOptions& options, std::initializer_list<std::string_view> words) {
    const std::string before = read("state");
    EXPECT_TRUE(refused<DataError>([&] { return sitting(options); }, words));
    EXPECT_TRUE(read("state") == before);
  }

  Rows rows_ = smooth_rows(60, 2, 1);
  TrainData data_{rows_.source()};
  TrainOptions small_ = options_of("trainer=adam hidden=3 epochs=6");
};

TEST_F(Checkpoints, EveryTrainerResumesAfterEveryEpoch) {
  for (const std::string trainer :
       {"online momentum=0.5", "online averaging=8 schedule=cosine", "sgd batch=16 no-shuffle=true",
        "adam batch=8 input-rate=0.05 input-lasso=0.1 averaging=16 schedule=one-cycle",
        "adam precision=f64", "gd schedule=cosine", "gdm", "gda", "gdx", "rprop", "scg",
        "lbfgs epochs=14", "lm", "br"}) {
    expect_resumable("hidden=5 epochs=7 validation=0.2 trainer=" + trainer);
  }
}

TEST_F(Checkpoints, EveryReasonToStopComesInTheSameEpoch) {
  for (const auto& [words, stop] :
       {std::pair{"trainer=sgd rate=0.05 batch=4 validation=0.2 patience=3", Stop::patience},
        std::pair{"trainer=sgd batch=4 validation=0 tolerance=0.01 patience=3 l2=0.1",
                  Stop::converged},
        {"trainer=lm goal=0.001", Stop::goal},
        {"trainer=online rate=1e-20 init=fan-in", Stop::converged},
        {"trainer=br hidden=none", Stop::converged}}) {
    const std::string all = std::string("hidden=4 epochs=100 ") + words;
    expect_resumable(all);
    EXPECT_EQ(sitting(options_of(all)).stop, stop) << words;
  }
}

TEST_F(Checkpoints, ALongEpochResumesFromWithin) {
  rows_ = smooth_rows(1700, 2, 1);
  data_ = {rows_.source()};
  for (const std::string trainer : {"adam batch=200 averaging=4", "sgd no-shuffle=true"}) {
    expect_resumable("hidden=400,400 epochs=1 validation=0.1 trainer=" + trainer);
  }
}

TEST_F(Checkpoints, AFullBatchStepThatWasBrokenOffIsTakenAgain) {
  const TrainOptions options = options_of("trainer=br hidden=4 epochs=3");
  // The loop reports from within a step once a few milliseconds have passed.
  const auto within_a_step = [](const Progress& progress) {
    if (progress.epoch_ended) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return progress.epoch_ended || progress.last.number == 0;
  };
  const TrainResult broken = sitting(options, within_a_step);
  EXPECT_EQ(broken.stop, Stop::interrupted);
  EXPECT_EQ(broken.epochs, 1);
  expect_same(sitting(options), train(data_, options));
}

TEST_F(Checkpoints, MembersRestartsAndWeightsResume) {
  rows_ = clustered_rows({30, 12});
  static_cast<void>(weigh(rows_));
  data_ = {rows_.source(), {.inputs = {}, .targets = {}, .classes = {"a", "b"}}};
  expect_resumable(
      "trainer=adam hidden=3 epochs=4 ensemble=3 restarts=2 class-weights=balanced validation=0.2 "
      "test=0.1",
      3);
  data_.from = train(data_, options_of("trainer=adam hidden=3 epochs=1 ensemble=2")).model;
  expect_resumable("trainer=rprop epochs=6");
}

TEST_F(Checkpoints, TheDefaultResumes) {
  rows_ = smooth_rows(20, 1, 1);
  data_ = {rows_.source()};
  const TrainOptions options = options_of("ensemble=2 validation=0.2");
  std::size_t reports = 0;
  const TrainResult unbroken = train(data_, options, {.threads = 1}, [&](const Progress& progress) {
    EXPECT_EQ(progress.runs, 12) << "six recipes of two members";
    return ++reports > 0;
  });
  for (const std::size_t threads : {1, 2, 1}) {
    EXPECT_EQ(sitting(options, stop_after(reports / 5), threads).stop, Stop::interrupted);
  }
  expect_same(sitting(options, {}, 2), unbroken);
}

TEST_F(Checkpoints, ASearchResumes) {
  for (const std::optional<std::size_t> folds : {std::optional<std::size_t>(2), {}}) {
    std::filesystem::remove(path("state"));
    const SearchOptions sizes{parse_sizes("2,3"), folds};
    const TrainOptions options = options_of("trainer=adam epochs=4 ensemble=2 validation=0.2");
    const auto resume = [&](const SearchOptions& wanted, const Callback& callback) {
      return search(data_, options, wanted, {.threads = 1}, callback, {path("state")});
    };
    std::optional<SearchResult> result;
    std::size_t sittings = 0;
    while ((!result || result->best.stop == Stop::interrupted) && ++sittings < 50) {
      try {
        result = resume(sizes, stop_after(3));
      } catch (const Error& error) {
        ASSERT_TRUE(mentions(error.what(), {"interrupted before any size"}));
      }
    }
    const SearchResult unbroken = search(data_, options, sizes);
    EXPECT_GT(sittings, 4);
    expect_same(result.value().best, unbroken.best);
    EXPECT_EQ(result->ranking.at(1).loss, unbroken.ranking.at(1).loss);
    EXPECT_TRUE(refused<DataError>([&] { return resume({parse_sizes("2,4"), folds}, {}); },
                                   {"--sizes was 2,3, and is now 2,4"}));
    expect_refused(options, {"--sizes was 2,3, and is now not given"});
  }
}

TEST_F(Checkpoints, AFinishedJobIsNotTrainedAgain) {
  const TrainResult first = sitting(small_);
  EXPECT_FALSE(first.resumed);
  const std::string saved = read("state");
  const TrainResult second = sitting(small_, [](const Progress&) -> bool { throw Killed{}; });
  EXPECT_TRUE(second.resumed);
  expect_same(second, first);
  EXPECT_TRUE(read("state") == saved);
}

TEST_F(Checkpoints, TheTimeOfEarlierSittingsCounts) {
  const TrainOptions options = options_of("trainer=adam hidden=3 time=0.5");
  // The first sitting uses at least 0.3 s, and would leave six more epochs if that did not count.
  const auto slowly = [](const Progress& progress) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    return progress.last.number != 4;
  };
  static_cast<void>(sitting(options, slowly));
  const TrainResult result = sitting(options, slowly);
  EXPECT_EQ(result.stop, Stop::time);
  EXPECT_LE(result.epochs, 7);
  EXPECT_GE(result.seconds, 0.5);
}

TEST_F(Checkpoints, MembersShareWhatEarlierSittingsLeftOfTheTime) {
  const TrainOptions options = options_of("trainer=adam hidden=3 time=0.02 ensemble=4");
  const auto use_it_up = [](const Progress&) {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    return false;
  };
  static_cast<void>(sitting(options, use_it_up, 1));
  const TrainResult result = sitting(options, {}, 2);
  EXPECT_EQ(result.stop, Stop::time);
  EXPECT_EQ(result.model.members(), 1U);
}

TEST_F(Checkpoints, AnAbandonedLongBatchLeavesNoTrace) {
  const Rows rows = smooth_rows(8400, 2, 1);
  data_ = {rows.source()};
  const TrainOptions options =
      options_of("trainer=adam hidden=110,110 batch=8400 epochs=2 validation=0");
  // The pause makes a report from within the second step due.
  const auto within_a_step = [](const Progress& progress) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return progress.epoch_ended || progress.last.number == 0;
  };
  EXPECT_EQ(sitting(options, within_a_step, 1).epochs, 1U);
  expect_same(sitting(options, {}), train(data_, options));
}

TEST_F(Checkpoints, OtherSettingsAndDataAreRefusedByName) {
  static_cast<void>(sitting(small_, stop_after(2)));
  expect_refused(options_of("trainer=adam hidden=3 epochs=7 rate=0.5"),
                 {"--epochs was 6, and is now 7", "--rate was not given, and is now 0.5"});
  if (available_backends().size() > 1) {
    EXPECT_TRUE(refused<DataError>(
        [&] { return train(data_, small_, {Backend::scalar}, {}, {path("state")}); },
        {"--backend", "is now scalar"}));
  }

  const auto expect_other = [&](const Rows& rows, std::string_view name) {
    data_ = {rows.source()};
    expect_refused(small_, {name});
  };
  Rows other = rows_;
  other.inputs(59, 1) = std::nextafter(other.inputs(59, 1), 2);
  expect_other(other, "the training inputs");
  other = rows_;
  std::swap(other.targets(3, 0), other.targets(40, 0));
  expect_other(other, "the training targets");
  other = rows_;
  static_cast<void>(weigh(other));
  expect_other(other, "the training row weights");
  expect_other(smooth_rows(61, 2, 1), "now 61 by 2");

  data_ = {.rows = rows_.source(), .validation = rows_.source()};
  expect_refused(small_, {"the validation inputs: then none"});
  data_ = {rows_.source(), {.inputs = {"a", "b"}, .targets = {}, .classes = {}}};
  expect_refused(small_, {"the input names"});
  data_ = {.rows = rows_.source(), .from = random_model({2, {{1}}}, Precision::f32)};
  expect_refused(small_, {"the model to go on from"});
}

TEST_F(Checkpoints, ForeignNewerAndDamagedFilesAreLeftAlone) {
  static_cast<void>(sitting(small_, stop_after(2)));
  const std::string whole = read("state");
  const std::size_t version = whole.find('\n') + 1;
  const auto expect_of = [&](const std::string& bytes, std::string_view complaint) {
    write("state", bytes);
    expect_refused(small_, {path("state").string(), complaint});
  };
  const auto altered = [&](std::size_t at) {
    std::string bytes = whole;
    ++bytes[at];
    return bytes;
  };
  expect_of("a,b\n1,2\n", "not a vecprop checkpoint");
  expect_of(altered(version), "newer vecprop");
  expect_of(whole + '\0', "damaged");
  for (std::size_t at = version + 4; at < whole.size(); at += 97) {
    expect_of(whole.substr(0, at), "damaged");
    expect_of(altered(at), "damaged");
  }
  write("state", "");
  EXPECT_FALSE(sitting(small_).resumed);
}

TEST_F(Checkpoints, AFullDiskLeavesTheLastFileWhole) {
  static_cast<void>(sitting(small_, stop_after(2)));
  const std::string before = read("state");
  rlimit usual{};
  ASSERT_EQ(::getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit full{before.size() / 2, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &full), 0);
  const auto refusal =
      refused<DataError>([&] { return sitting(small_, {}, 1, 0); }, {"cannot write", "state"});
  const TrainResult unsaved = sitting(small_, {}, 1, 1000);
  ::setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_TRUE(refusal);
  EXPECT_TRUE(mentions(unsaved.checkpoint_error.value(), {"cannot write", "state"}));
  expect_same(unsaved, train(data_, small_));
  EXPECT_TRUE(read("state") == before);
  EXPECT_EQ(files(), std::vector<std::string>{"state"});
  expect_same(sitting(small_), train(data_, small_));
}

}  // namespace
}  // namespace vecprop::testing
