#include "engine/parallel/workers.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <atomic>
#include <cfenv>
#include <chrono>
#include <thread>

#include "engine/parallel/crew.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/rows.hpp"

namespace vecprop::testing {
namespace {

class FourThreads : public ::testing::Test {
 protected:
  tbb::global_control allow_{tbb::global_control::max_allowed_parallelism, 4};
  tbb::task_arena arena_{4};
};

TEST_F(FourThreads, PredictInACancelledTaskGroup) {
  const Model model = random_model({8, {{64, Activation::tanh}}}, Precision::f32);
  const Matrix inputs = random_matrix(2000, 8, 1);
  std::vector<double> outputs;
  arena_.execute([&] {
    tbb::task_group group;
    group.run_and_wait([&] {
      group.cancel();
      outputs = model.predict(inputs.view(), {.threads = 2});
    });
  });
  EXPECT_TRUE(same_bits(outputs, model.predict(inputs.view(), {.threads = 1})));
}

// Otherwise a caller's thread-local Predictor would be entered twice.
TEST_F(FourThreads, BeginNoTaskOfTheCallerWhileTheyWait) {
  using std::chrono::milliseconds;
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<bool> calling = false;
  std::atomic<bool> second_begun = false;
  std::atomic<int> nested = 0;
  const auto sibling = [&] {
    if (std::this_thread::get_id() == caller && calling) ++nested;
    if (!second_begun) std::this_thread::sleep_for(milliseconds(1));
  };
  // The first share ends while the other thread is in the second, and siblings are left.
  const auto share = [&](std::size_t worker) {
    if (worker == 1) second_begun = true;
    for (int i = 0; i < 1000 && !second_begun; ++i) std::this_thread::sleep_for(milliseconds(1));
    if (worker == 1) std::this_thread::sleep_for(milliseconds(30));
  };
  tbb::task_arena(2).execute([&] {
    tbb::task_group group;
    for (int i = 0; i < 200; ++i) group.run(sibling);
    calling = true;
    Workers(2).run(2, share);
    calling = false;
    group.wait();
  });
  EXPECT_EQ(nested, 0);
}

TEST_F(FourThreads, RoundAsTheCallerDoesAtTheTime) {
  Workers workers(4);
  for (const int mode : {FE_TONEAREST, FE_UPWARD, FE_TONEAREST}) {
    std::vector<int> modes(4);
    std::fesetround(mode);
    workers.run(4, [&](std::size_t worker) { modes[worker] = std::fegetround(); });
    EXPECT_EQ(modes, std::vector<int>(4, mode));
  }
}

TEST_F(FourThreads, OfACrewGoHomeWhenTheLeaderThrows) {
  Workers workers(2);
  Crew crew(2);
  const auto lead = [&]() -> double {
    // Long enough for the member to arrive, unless the machine is very busy.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    throw DataError("the leader failed");
  };
  EXPECT_TRUE(refused<DataError>([&] { return crew.assemble(workers, lead); }, {"leader failed"}));

  std::atomic<int> shares = 0;
  crew.assemble(workers, [&] {
    crew.run([&](std::size_t) { ++shares; });
    return 0.0;
  });
  EXPECT_EQ(shares, 2);
}

}  // namespace
}  // namespace vecprop::testing
