#include <oneapi/tbb/global_control.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"
#include "vecprop/train.hpp"

namespace vecprop::testing {
namespace {

// Each test runs in a new process, where oneTBB has not started yet.
class WorkersDeathTest : public ::testing::Test {
 protected:
  WorkersDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

// Exits with 1 if the work started a thread.
[[noreturn]] void work_and_exit(std::size_t threads) {
  const auto count_threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const auto before = count_threads();
  const Rows rows = smooth_rows(10'000, 8, 1);
  const Execution execution{.threads = threads};
  const TrainResult result =
      train({rows.source()}, {.hidden = {{64}}, .batch = 4096, .epochs = 1}, execution);
  static_cast<void>(result.model.predict(rows.inputs.view(), execution));
  std::_Exit(count_threads() > before ? 1 : 0);
}

void keep_to_one_core() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(sched_getcpu(), &cores);
  if (sched_setaffinity(0, sizeof cores, &cores) != 0) std::abort();
}

TEST_F(WorkersDeathTest, StartByDefault) {
  if (resolve_threads(0) == 1) GTEST_SKIP() << "this process has one core";
  EXPECT_EXIT(work_and_exit(0), ::testing::ExitedWithCode(1), "");
}

TEST_F(WorkersDeathTest, DoNotStartWhenOneThreadIsAskedFor) {
  EXPECT_EXIT(work_and_exit(1), ::testing::ExitedWithCode(0), "");
}

TEST_F(WorkersDeathTest, DoNotStartUnderAMaskOfOneCore) {
  EXPECT_EXIT((keep_to_one_core(), work_and_exit(0)), ::testing::ExitedWithCode(0), "");
}

[[noreturn]] void work_with_stacks_that_cannot_fit() {
  const tbb::global_control stacks(tbb::global_control::thread_stack_size, std::size_t{1} << 60);
  try {
    work_and_exit(2);
  } catch (const Error& error) {
    std::fputs(error.what(), stderr);
    std::_Exit(2);
  }
}

TEST_F(WorkersDeathTest, ThatCannotStartGiveAnErrorWithAdvice) {
  if (resolve_threads(0) == 1) GTEST_SKIP() << "this process has one core";
  EXPECT_EXIT(work_with_stacks_that_cannot_fit(), ::testing::ExitedWithCode(2),
              "cannot start a thread.*--threads 1");
}

// Exits with 0 if a forked child, on one thread, predicts as its parent did on several.
[[noreturn]] void predict_in_a_child() {
  const Matrix inputs = random_matrix(4096, 8, 1);
  Matrix before{64, std::vector<double>(inputs.rows() * 64)};
  Matrix after = before;
  Predictor predictor(random_model({8, {{64, Activation::tanh}}}, Precision::f32), Execution{});
  predictor.predict(inputs.view(), {before.values.data(), inputs.rows(), 64});
  if (fork() == 0) {
    predictor.predict(inputs.view(), {after.values.data(), inputs.rows(), 64});
    std::_Exit(after.values == before.values && resolve_threads(0) == 1 ? 0 : 1);
  }
  int status = 1;
  wait(&status);
  std::_Exit(status == 0 ? 0 : 1);
}

TEST_F(WorkersDeathTest, AreNotMissedInAForkedChild) {
  EXPECT_EXIT(predict_in_a_child(), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace vecprop::testing
