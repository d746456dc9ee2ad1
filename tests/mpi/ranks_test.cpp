// Real ranks on this machine, against one process.

#include <sys/stat.h>

#include <chrono>
#include <cmath>
#include <csignal>
#include <future>

#include "tests/cli/program.hpp"
#include "tests/report/page.hpp"
#include "vecprop/files.hpp"

namespace vecprop {
namespace {

/// Open MPI's settings for a small machine, perhaps a container run as root, and no network. It
/// never frees some of its memory.
constexpr const char* environment =
    "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 "
    "OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_plm=isolated "
    "OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader "
    "OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_odls_base_sigkill_timeout=0 "
    "ASAN_OPTIONS=detect_leaks=0";

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++count;
  return count;
}

void expect_close(const Json& found, const Json& wanted, double tolerance,
                  const std::string& place = "") {
  if (wanted.is_structured()) {
    ASSERT_EQ(found.size(), wanted.size()) << place;
    for (auto a = found.begin(), b = wanted.begin(); b != wanted.end(); ++a, ++b) {
      const std::string key = wanted.is_object() ? b.key() : place;
      if (key != "seconds") expect_close(*a, *b, tolerance, key);
    }
  } else if (wanted.is_number_float()) {
    const double number = wanted;
    EXPECT_NEAR(found.get<double>(), number, tolerance * (1 + std::abs(number))) << place;
  } else {
    EXPECT_EQ(found, wanted) << place;
  }
}

class Mpirun : public Program {
 protected:
  void SetUp() override {
    Program::SetUp();
    write_rows(203);
  }

  /// Inputs a and b, the second with gaps; weights w, some of them 0; targets y and z.
  void write_rows(std::size_t rows) const {
    Random random(2);
    std::string text = "a,b,w,y,z\n";
    for (std::size_t row = 0; row < rows; ++row) {
      const double a = random.uniform(-2, 2);
      const double b = random.uniform(5, 9);
      text += fmt::format("{},{},{},{},{}\n", a, row % 17 == 3 ? "" : std::to_string(b), row % 5,
                          std::sin(a) * b, a + b + random.uniform(0, 1));
    }
    write("rows.csv", text);
  }

  /// Each rank runs `first` and then the program in a shell of its own, where $rank is its number.
  Outcome on_ranks(int count, const std::string& words, const std::string& first = "") const {
    write("rank.sh",
          fmt::format("rank=$OMPI_COMM_WORLD_RANK\necho $$ >pid$rank\n{}\nexec '{}' {}\n", first,
                      VECPROP_PROGRAM, words));
    const int status =
        std::system(fmt::format("cd '{}' && {} '{}' --timeout " VECPROP_MPI_SECONDS
                                " -n {} sh rank.sh </dev/null >stdout 2>stderr",
                                path("").string(), environment, VECPROP_MPIRUN, count)
                        .c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("stdout"), read("stderr")};
  }

  Json json_on_ranks(int count, const std::string& words) const {
    const Outcome outcome = on_ranks(count, words + " --json");
    EXPECT_EQ(outcome.code, 0) << words << '\n' << outcome.err;
    return Json::parse(outcome.out);
  }

  void expect_same_training(int count, const std::string& words) const {
    SCOPED_TRACE(words);
    expect_close(json_on_ranks(count, words + " -o shared"), json(words + " -o alone"), 1e-9);
    const auto weights = [&](const char* name) {
      return Json::parse(to_weights_json(load_model(path(name))));
    };
    expect_close(weights("shared"), weights("alone"), 1e-9);
  }

  void expect_failure(int code, const std::string& words, const std::string& message,
                      const std::string& first = "") const {
    const Outcome outcome = on_ranks(3, words, first);
    EXPECT_EQ(outcome.code, code) << words;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(occurrences(outcome.err, "vecprop: "), 1) << outcome.err;
  }

  /// Runs two ranks apart, and signals rank 1 as soon as `ready()`.
  template <class Ready>
  Outcome signalled(int signal, const std::string& words, const Ready& ready) const {
    auto job = std::async(std::launch::async, [&] { return on_ranks(2, words, apart); });
    while (job.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
      if (!ready()) continue;
      ::kill(std::stoi(read("pid1")), signal);
      break;
    }
    return job.get();
  }

  /// Each rank in a folder of its own, as if on a machine of its own.
  const std::string apart = "mkdir -p $rank; cp rows.csv $rank; cd $rank";
  const std::string columns = "rows.csv --target y,z --weights w ";
  const std::string train = "train " + columns + "--hidden 4 --precision f64 ";
};

TEST_F(Mpirun, ReportsOnTheRowsOfAllRanks) {
  for (const std::string words :
       {"train rows.csv --target y,z --weights w --hidden 2 --epochs 2 --test 0.2 -o m",
        "eval m rows.csv --weights w"}) {
    EXPECT_EQ(on_ranks(2, words + " --report shared.html").code, 0);
    ok(words + " --report alone.html");
    const pages::Numbers shared(read("shared.html"), "histogram-target-1");
    EXPECT_EQ(shared.lines, pages::Numbers(read("alone.html"), "histogram-target-1").lines);
    EXPECT_EQ(shared.sum(3), 403);
  }
}

TEST_F(Mpirun, EveryBatchTrainerAgreesWithOneProcess) {
  // The last batch has fewer rows than there are ranks.
  expect_same_training(3, train + "--epochs 5 --trainer sgd --batch 23 --validation 0");
  for (const std::string name : {"adam", "gdx", "rprop", "scg", "lbfgs", "lm", "br"}) {
    expect_same_training(3, train + "--epochs 5 --validation 0.2 --test 0.1 --trainer " + name);
  }
}

TEST_F(Mpirun, ASumThatTakesSeveralRoundsIsWhole) {
  write_rows(12'000);
  expect_same_training(2, "train " + columns + "--hidden 36,36 --precision f64 --trainer lm " +
                              "--damping 1000 --epochs 1 --validation 0 --threads 1");
}

TEST_F(Mpirun, ThreadsWorkWithinRanksAndChangeNoBit) {
  write_rows(1'000);
  // In f32, and with more parameters than one message takes.
  const std::string wide =
      "train " + columns + "--hidden 260,260 --trainer gd --epochs 1 --validation 0 ";
  expect_close(json_on_ranks(2, wide + "--threads 1 -o one"), json(wide), 1e-4);
  EXPECT_THAT(on_ranks(2, wide + "--threads 2 -o two").out, testing::ContainsRegex("2[ \n]+ranks"));
  EXPECT_TRUE(read("one") == read("two"));
}

TEST_F(Mpirun, MembersRestartsAndSizesRunInTurn) {
  expect_same_training(2,
                       train + "--epochs 3 --ensemble 3 --restarts 2 --validation 0.2 --threads 2");
  expect_same_training(2, "search " + columns + "--sizes 2,3 --folds 2 --epochs 3 --precision f64");
}

TEST_F(Mpirun, ClassifiersAgreeWithOneProcess) {
  write_clusters("classes.csv", {"x", "y", "z"});
  ok("convert classes.csv -o classes.table");
  expect_same_training(3, "train classes.table --hidden 4 --epochs 2 --precision f64");
  expect_close(json_on_ranks(4, "eval alone classes.table"), json("eval alone classes.csv"), 1e-12);
}

TEST_F(Mpirun, EvalAgreesAndFindsAFaultInAnyShare) {
  ok("train " + columns + "--hidden none --epochs 1 -o m");
  const std::string eval = "eval m rows.csv --weights w";
  expect_close(json_on_ranks(3, eval), json(eval), 1e-12);
  write("rows.csv", read("rows.csv") + "1e300,1,1,1,1\n");
  expect_failure(1, eval, "vecprop: rank 2: rows.csv, row 204 has no finite prediction");
}

TEST_F(Mpirun, RanksKeepOneClock) {
  for (const std::string name : {"adam --schedule cosine --ensemble 2", "lm"}) {
    const Json result = json_on_ranks(
        2, "train " + columns + "--hidden 20,20 --validation 0 --time 0.05 --trainer " + name);
    EXPECT_EQ(result["stop"], "time") << name;
  }
}

TEST_F(Mpirun, ASignalToOneRankStopsAllAndSaves) {
  const std::string endless = train + "--epochs 1000000000 --validation 0 --ensemble 2 -o m";
  for (const int signal : {SIGTERM, SIGUSR1}) {
    write("stdout", "");
    const Outcome outcome = signalled(signal, endless, [&] { return !read("stdout").empty(); });
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_EQ(occurrences(outcome.out, "interrupted"), 1) << outcome.out;
    EXPECT_TRUE(std::filesystem::remove(path("0/m")));
  }
}

TEST_F(Mpirun, ACheckpointSurvivesALostRank) {
  const std::string job = train + "--epochs 40 --validation 0 --ensemble 2 ";
  const std::string saving = job + "--checkpoint state --checkpoint-every 0 -o ";
  const auto saved = [&] { return std::filesystem::exists(path("0/state")); };
  // Nobody reads this pipe, so the run cannot end before the signal comes.
  ASSERT_EQ(::mkfifo(path("pipe").c_str(), 0600), 0);
  EXPECT_NE(signalled(SIGKILL, saving + "../pipe", saved).code, 0);
  EXPECT_THAT(on_ranks(2, saving + "m", apart).out, HasSubstr("Resumed"));
  EXPECT_EQ(on_ranks(2, job + "-o unbroken").code, 0);
  EXPECT_TRUE(read("0/m") == read("unbroken"));
}

TEST_F(Mpirun, OnlyRankZeroWrites) {
  EXPECT_EQ(occurrences(on_ranks(2, train + "--epochs 1 -o m", apart).out, "Saved"), 1);
  const Outcome outcome = on_ranks(2, "convert rows.csv -o t", apart);
  EXPECT_EQ(outcome.code, 0);
  EXPECT_EQ(occurrences(outcome.err, "rank 0 runs this command alone"), 1);
  for (const std::string name : {"m", "t"}) {
    EXPECT_TRUE(std::filesystem::exists(path("0/" + name)));
    EXPECT_FALSE(std::filesystem::exists(path("1/" + name)));
  }
}

TEST_F(Mpirun, AnErrorIsToldOnceWithItsCode) {
  expect_failure(2, train + "--trainer online", "cannot share the online trainer");
  expect_failure(1, train + "--trainer sgd --rate 1e6", "training diverged");
  expect_failure(1, train + "-o absent/m", "cannot write absent/m");
  expect_failure(2, "train -", "must be a regular file");
}

TEST_F(Mpirun, RanksThatDifferAreRefused) {
  expect_failure(2, train + "--seed $rank", "ranks 0 and 1 have different arguments");
  std::filesystem::create_directory(path("other"));
  const std::string astray = "[ $rank != 2 ] || cd other";
  expect_failure(1, train, "rank 2: cannot read rows.csv", astray);
  std::string rows = read("rows.csv");
  rows[rows.size() - 2] ^= 1;
  write("other/rows.csv", rows);
  expect_failure(1, train, "rows.csv differs between ranks 0 and 2", astray);
}

TEST_F(Mpirun, AProgramWithoutItsModuleRefuses) {
  std::filesystem::copy_file(VECPROP_PROGRAM, path("copy"));
  const Outcome outcome = on_ranks(2, "", "exec ./copy " + train);
  EXPECT_EQ(outcome.code, 2);
  EXPECT_THAT(outcome.err, HasSubstr("must be built with Open MPI"));
}

}  // namespace
}  // namespace vecprop
