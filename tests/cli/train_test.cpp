#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <utility>

#include "tests/cli/program.hpp"

namespace vecprop {
namespace {

const std::string train = "train classic/sphere-train.csv ";
const std::string brief = train + "--hidden 8 --epochs 5 ";

TEST_F(Program, TrainSaysWhatItReadChoseAndFound) {
  const Outcome outcome = run(train + "--epochs 5 --test 0.1 --validation 0.2");
  for (const char* part :
       {"100 rows", "x1, x2", "regress", "--trainer ", "--rate ", "5 epochs", "used up", "\ntrain ",
        "\nvalidation ", "\ntest ", "nothing was saved"}) {
    EXPECT_THAT(outcome.out, HasSubstr(part));
  }
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(files(), testing::UnorderedElementsAre("classic", "stdout", "stderr"));
}

TEST_F(Program, QuietPrintsNothingAndJsonOneObject) {
  const Outcome quiet = run(brief + "--quiet -o m");
  EXPECT_EQ(quiet.out + quiet.err, "");
  const Json result = json(brief + "--validation 0.2");
  EXPECT_THAT(read("stderr"), HasSubstr("nothing was saved"));
  EXPECT_EQ(result["epochs"], 5);
  EXPECT_EQ(result["stop"], "epochs");
  EXPECT_GT(result["loss"], 0);
  EXPECT_GT(result["seconds"], 0);
  EXPECT_EQ(result["metrics"]["train"]["rows"], 80);
  EXPECT_EQ(result["metrics"]["validation"]["rows"], 20);
  EXPECT_TRUE(result["metrics"].at("test").is_null());
}

TEST_F(Program, TheLastOfARepeatedOptionCounts) {
  EXPECT_EQ(json(brief + "--epochs 2")["epochs"], 2);
}

TEST_F(Program, MetricsOfTrainingRowsAloneComeWithANote) {
  EXPECT_THAT(ok(brief + "--validation 0"), HasSubstr("no rows were held out"));
  EXPECT_THAT(ok(brief + "--test 0.2"), testing::Not(HasSubstr("held out")));
}

TEST_F(Program, ChineseNamesFillALineAsOthersDo) {
  // Each takes two cells of a terminal, and three bytes.
  const std::string name = "混凝土立方体抗压强度的第一次测量";
  write("d.csv", fmt::format("{0}1,{0}2,y\n1,2,0.5\n3,1,0.7\n2,5,0.1\n", name));
  EXPECT_THAT(ok("train d.csv --hidden 2 --epochs 1"),
              HasSubstr(fmt::format("Inputs    {0}1, {0}2\n          (2 in all)\n", name)));
}

TEST_F(Program, AnEnsemblesEpochsAreARange) {
  EXPECT_THAT(ok(train + "--ensemble 4 --patience 1"),
              testing::ContainsRegex("Trained +[0-9]+ to [0-9]+ epochs.*epochs [0-9]+ to [0-9]+,"));
}

TEST_F(Program, EachStopIsPutIntoWords) {
  EXPECT_THAT(ok(train + "--goal 10"), HasSubstr("reached the goal"));
  EXPECT_THAT(ok(train + "--time 1e-9"), HasSubstr("time was used up"));
  EXPECT_THAT(ok(train + "--patience 1"), HasSubstr("no longer fell"));
  write("flat.csv", "x,y\n1,5\n1,5\n");
  EXPECT_THAT(ok("train flat.csv --trainer online"), HasSubstr("no longer changed"));
}

TEST_F(Program, AStopWithinTheFirstEpochIsNotCalledNoTraining) {
  std::string rows = "x,y\n";
  for (int row = 0; row < 4000; ++row) rows += fmt::format("{},{}.5\n", row % 50, row % 7);
  write("d.csv", rows);
  EXPECT_THAT(ok("train d.csv --trainer adam --hidden 200,200 --time 1e-9"),
              HasSubstr("Trained   part of an epoch in"));
}

TEST_F(Program, AMissedGoalIsSaidAndIsNoFailure) {
  EXPECT_THAT(ok(brief + "--goal 1e-12"), HasSubstr("was not reached"));
}

TEST_F(Program, TargetsThatTheOutputsCannotReachDrawAWarning) {
  for (const std::string output : {"sigmoid", "tanh"}) {
    const std::string words = brief + "--output-activation " + output;
    EXPECT_THAT(run(words).err, testing::Not(HasSubstr("reach")));
    EXPECT_THAT(run(words + " --scale none").err, HasSubstr("beyond the reach of " + output));
  }
  EXPECT_THAT(run(brief + "--output-activation relu --scale none").err,
              testing::Not(HasSubstr("reach")));
  write("below.csv", "x,y\n1,-1\n2,0\n3,1\n");
  EXPECT_THAT(run("train below.csv --epochs 1 --output-activation relu --scale none").err,
              HasSubstr("-1 to 1"));
}

TEST_F(Program, GoingOnToAWorseFitDrawsAWarning) {
  ok(train + "--hidden 8 --epochs 500 -o m");
  EXPECT_THAT(run(train + "--from m --epochs 2 --rate 0.5").err, HasSubstr("loss rose from"));
  const Outcome gentle = run(train + "--from m --epochs 2 --rate 1e-6");
  EXPECT_EQ(gentle.err, "");
  EXPECT_THAT(gentle.out, HasSubstr("the old model may have trained on"));
}

TEST_F(Program, TheOptionsThatItPrintsRepeatTheRun) {
  const Json first = json(train + "--epochs 5 -o first");
  std::string words = train + "-o second";
  for (const auto& item : first["options"].items()) {
    const std::string value = item.value();
    words += fmt::format(" --{} {}", item.key(), value == "true" ? "" : value);
  }
  ok(words);
  EXPECT_EQ(read("first"), read("second"));
}

TEST_F(Program, SearchSavesTheBestSizeAndAnEnsembleHasASpread) {
  write("rows.csv", read("classic/sphere-train.csv"));
  const std::string search =
      "search rows.csv --trainer lm --sizes 1,6 --folds 3 --epochs 20 --ensemble 2";
  const auto result = json(search + " -o best.model");
  EXPECT_EQ(result["folds"], 3);
  EXPECT_EQ(result["ranking"][0]["network"], "2-6-1");
  EXPECT_LT(result["ranking"][0]["rmse"], result["ranking"][1]["rmse"]);
  EXPECT_EQ(json("info best.model")["network"], "2-6-1");
  EXPECT_THAT(run(search).out, testing::ContainsRegex("3 folds.*2-6-1 +25 .*2-1-1 +5 "));
  EXPECT_THAT(run("predict best.model rows.csv --spread").out, testing::StartsWith("y,sd_y\n"));
  EXPECT_EQ(run("predict best.model rows.csv --spread --layer 1").code, 2);
}

TEST_F(Program, OnlyTheSeedChangesTheBytes) {
  ok(brief + "--threads 1 -o one");
  write("copy.csv", read("classic/sphere-train.csv"));
  for (const int threads : {2, 3, 8}) {
    ok(fmt::format("train - --hidden 8 --epochs 5 --threads {} -o other <copy.csv", threads));
    EXPECT_EQ(read("one"), read("other"));
  }
  ok(brief + "--seed 1 -o other");
  EXPECT_NE(read("one"), read("other"));
}

TEST_F(Program, ValidationAndTestTakeFiles) {
  const Json result =
      json(brief + "--validation classic/sphere-test.csv --test classic/sphere-train.csv -o m");
  EXPECT_EQ(result["metrics"]["train"]["rows"], 100);
  EXPECT_EQ(result["metrics"]["validation"], json("eval m classic/sphere-test.csv"));
  EXPECT_EQ(result["metrics"]["test"], json("eval m classic/sphere-train.csv"));
}

TEST_F(Program, LabelsComeBackAsGiven) {
  using Labels = std::vector<std::string>;
  for (const Labels& labels :
       {Labels{"0", "1"}, Labels{"2", "1"}, Labels{"-1", "1"}, Labels{"10", "20", "30"},
        Labels{"\"x, y\"", "z"}, Labels{"是", "否"}}) {
    write_clusters("d.csv", labels);
    for (const char* options :
         {"--ensemble 2 --hidden 16",
          "--trainer online --hidden 16 --scale minmax --precision f64 --test 0.2"}) {
      ok(fmt::format("train d.csv --task classify --epochs 100 -o m {}", options));
      const auto lines = lines_of(ok("predict m d.csv"));
      ASSERT_EQ(lines.size(), 1 + 40 * labels.size());
      for (std::size_t label = 0; label < labels.size(); ++label) {
        const auto first = lines.begin() + static_cast<std::ptrdiff_t>(1 + 40 * label);
        EXPECT_GE(std::count(first, first + 40, labels[label]), 36) << labels[label] << options;
      }
    }
  }
}

TEST_F(Program, ASortedFileIsSplitByClassAndALoneRowIsTrained) {
  write_clusters("d.csv", {"a", "b"}, 50);
  write("d.csv", read("d.csv") + "9,9,lone\n");
  const Json metrics = json("train d.csv --epochs 2 --validation 0.2")["metrics"];
  const auto rows_of = [&](const char* split, std::size_t label) {
    int rows = 0;
    for (const int count : metrics[split]["confusion"][label]) rows += count;
    return rows;
  };
  EXPECT_EQ(rows_of("validation", 0), 10);
  EXPECT_EQ(rows_of("validation", 1), 10);
  EXPECT_EQ(rows_of("train", 2), 1);
}

TEST_F(Program, DefaultsFitASquareAtAnyScale) {
  for (const double unit : {1e-6, 1.0, 1e6}) {
    std::string text = "x,y\n";
    for (int x = 0; x < 10; ++x) text += fmt::format("{},{}\n", x, x * x * unit);
    write("d.csv", text);
    EXPECT_GT(json("train d.csv")["metrics"]["train"]["r2"], 0.99) << unit;
  }
}

TEST_F(Program, ATimeStampKeepsItsNoiseAndAConstantColumnIsIgnored) {
  Random random(1);
  std::string text = "stamp,constant,y\n";
  for (int row = 0; row < 1000; ++row) {
    const double noise = random.uniform(-1, 1);
    text += fmt::format("{},14.62,{}\n", 1e9 + noise, noise);
  }
  write("d.csv", text);
  EXPECT_GT(json("train d.csv --epochs 30 -o m")["metrics"]["train"]["r2"], 0.99);
  write("new.csv", "stamp,constant\n1e9,14.62\n1e9,-500\n");
  const auto lines = lines_of(ok("predict m new.csv"));
  EXPECT_EQ(lines.at(1), lines.at(2));
}

TEST_F(Program, WeightTwoIsTheRowTwiceAndWeightZeroNone) {
  write("weighted.csv", "x,w,y\n1,2,1.5\n2,1,4\n3,1,9.5\n50,0,-70\n");
  write("plain.csv", "x,y\n1,1.5\n1,1.5\n2,4\n3,9.5\n");
  const std::string how = " --hidden 4 --trainer sgd --batch 4 --epochs 20 --precision f64";
  const Json weighted = json("train weighted.csv --weights w -o m" + how);
  const Json plain = json("train plain.csv" + how);
  EXPECT_NEAR(weighted["loss"], plain["loss"], 1e-9);
  EXPECT_NEAR(json("eval m weighted.csv --weights w")["rmse"], plain["metrics"]["train"]["rmse"],
              1e-9);
}

TEST_F(Program, FromKeepsTheColumnsAndRefusesAnUnseenClass) {
  write_clusters("d.csv", {"ant", "bee"});
  const Json first = json("train d.csv --ignore b --hidden 5 --epochs 1 --validation 0 -o m");
  const Json second = json("train d.csv --from m --epochs 50 --validation 0");
  EXPECT_EQ(second["network"], "1-5-2");
  EXPECT_LT(second["loss"], first["loss"]);
  write_clusters("new.csv", {"ant", "yak"});
  for (const char* words :
       {"train new.csv --from m", "train d.csv --test new.csv", "eval m new.csv"}) {
    fails(1, words, "\"yak\"");
  }
}

TEST_F(Program, AFailedRunLeavesTheOldModelWhole) {
  write("m", "old");
  write("bad.csv", "x,y\n1,2\n2,3\noops,4\n");
  fails(1, train + "--trainer sgd --activation relu --rate 1e9 -o m", "diverged");
  EXPECT_THAT(read("stderr"), HasSubstr("epoch"));
  fails(1, "train bad.csv -o m", "line 4");
  EXPECT_EQ(read("m"), "old");
  EXPECT_THAT(files(),
              testing::UnorderedElementsAre("classic", "stdout", "stderr", "m", "bad.csv"));
}

TEST_F(Program, ABadOutputIsRefusedBeforeTheDataIsRead) {
  fails(1, "train absent.csv -o no/m", "cannot write no/m");
  write("d.csv", "not read");
  for (const char* words :
       {"train d.csv -o d.csv", "train - -o d.csv <d.csv", "train x --test d.csv -o d.csv",
        "train x --from d.csv -o d.csv", "predict m d.csv -o d.csv", "predict m d.csv >>d.csv",
        "import d.csv -o d.csv", "export d.csv -o d.csv"}) {
    fails(2, words, "also the input");
  }
  EXPECT_EQ(read("d.csv"), "not read");
}

TEST_F(Program, AModelOnStandardOutputStandsAlone) {
  ok(brief + "-o m");
  EXPECT_EQ(ok(brief + "-o /dev/stdout"), read("m"));
  EXPECT_THAT(read("stderr"), HasSubstr("100 rows"));
  fails(2, brief + "-o - --json", "standard output");
}

/// Shows the program a terminal as its standard error.
class OnTerminal : public Program {
 protected:
  void SetUp() override {
    Program::SetUp();
    terminal_ = ::posix_openpt(O_RDWR | O_NOCTTY);
    ASSERT_TRUE(terminal_ >= 0 && ::grantpt(terminal_) == 0 && ::unlockpt(terminal_) == 0);
  }
  void TearDown() override {
    ::close(terminal_);
    Program::TearDown();
  }

  /// Runs the program, with Ctrl-C once it has drawn the bar thrice, and returns all that it
  /// showed.
  std::string watch(const std::string& words) const {
    const std::string line =
        shell_line(fmt::format("{} >stdout 2>{}", words, ::ptsname(terminal_)));
    std::FILE* child = ::popen(("echo $$; " + line).c_str(), "r");
    int process = 0;
    EXPECT_EQ(std::fscanf(child, "%d", &process), 1);
    std::string shown;
    std::array<char, 256> bytes{};
    for (ssize_t count = 0; (count = ::read(terminal_, bytes.data(), bytes.size())) > 0;) {
      shown.append(bytes.data(), static_cast<std::size_t>(count));
      if (process > 0 && std::count(shown.begin(), shown.end(), '%') >= 3)
        ::kill(std::exchange(process, 0), SIGINT);
    }
    EXPECT_EQ(::pclose(child), 0);
    return shown;
  }

 private:
  int terminal_ = -1;
};

TEST_F(OnTerminal, CtrlCSavesTheBestValidatedWeights) {
  // What training teaches is wrong for these rows, so the best epoch is an early one.
  write("v.csv", "x1,x2,y\n0,0,200\n9,9,0\n-9,9,0\n9,-9,0\n");
  const std::string shown = watch(
      train + "--validation v.csv --epochs 100000000 --patience 100000000 --time 60 --json -o m");
  for (const char* status : {"Kreading the rows\r", "Kpreparing\r", "validation", "Kstopping"}) {
    EXPECT_THAT(shown, HasSubstr(status));
  }
  EXPECT_THAT(shown, HasSubstr("\r\033[Kvecprop: warning: on the validation rows"));
  const Json result = Json::parse(read("stdout"));
  EXPECT_EQ(result["stop"], "interrupted");
  EXPECT_LT(result["best_epoch"], result["epochs"]);
  EXPECT_EQ(json("eval m v.csv"), result["metrics"]["validation"]);
}

TEST_F(OnTerminal, EvalSaysThatItIsAtWork) {
  ok(brief + "-o m");
  EXPECT_EQ(watch("eval m classic/sphere-test.csv"), "\r\033[Kreading the rows\r\033[K");
}

TEST_F(OnTerminal, ConvertSaysThatItIsAtWork) {
  EXPECT_EQ(watch("convert classic/sphere-test.csv -o t"), "\r\033[Kwriting the rows\r\033[K");
}

TEST_F(OnTerminal, QuietShowsNoBar) { EXPECT_EQ(watch(brief + "--quiet"), ""); }

}  // namespace
}  // namespace vecprop
