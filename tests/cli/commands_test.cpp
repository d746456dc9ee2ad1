#include <set>

#include "tests/cli/program.hpp"
#include "tests/table/makers.hpp"
#include "vecprop/options.hpp"

namespace vecprop {
namespace {

const std::string published = " classic/sphere-published.json ";
const std::string identity =
    R"({"inputs": ["p"], "outputs": ["y"],
        "layers": [{"activation": "linear", "weights": [[1]], "bias": [0]}]})";

/// Every word of `text` that begins with two dashes and a letter.
std::set<std::string> options_in(const std::string& text) {
  std::set<std::string> options;
  for (std::size_t at = text.find("--"); at != text.npos; at = text.find("--", at + 2)) {
    const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-", at);
    if (end > at + 2 && text[at + 2] != '-') options.insert(text.substr(at, end - at));
  }
  return options;
}

TEST_F(Program, TheManualHasEveryOptionAndNoOther) {
  const std::string manual = read_file(VECPROP_SOURCE_DIR "/docs/command-line.md");
  const std::string overview = ok("--help");
  std::string help = overview;
  for (const auto& line : lines_of(overview.substr(overview.find("Commands:\n") + 10))) {
    if (line.empty()) break;
    const std::string command = line.substr(2, line.find(' ', 2) - 2);
    EXPECT_THAT(manual, HasSubstr("\n## " + command));
    help += ok(command + " --help");
    EXPECT_THAT(read("stdout"), HasSubstr("Examples:\n  vecprop " + command));
  }
  EXPECT_EQ(options_in(manual), options_in(help));
  for (const OptionInfo& info : train_options()) {
    EXPECT_THAT(options_in(help), testing::Contains(fmt::format("--{}", info.name)));
  }
}

TEST_F(Program, BadUsageExitsWithTwo) {
  const std::string train = "train classic/sphere-train.csv ";
  fails(2, "", "give a command");
  fails(2, "trian x", "\"trian\" is no command");
  fails(2, "train", "DATA is required");
  fails(2, train + "--epoch 3", "unknown option or argument \"--epoch\"");
  fails(2, train + "--epochs many", "many");
  fails(2, train + "--threads -1", "--threads");
  fails(2, train + "--activation cubic", "sigmoid");
  fails(2, train + "--backend gpu", "scalar");
  fails(2, train + "--validation 1.5", "--validation");
  fails(2, train + "--test 20%", "0.2");
  fails(2, train + "--validation none --patience 3", "needs validation rows");
  fails(2, train + "--hidden 0", "give none");
  fails(2, train + "--hidden none --activation tanh", "--output-activation");
  fails(2, train + "--trainer adam --eager-updates", "--eager-updates");
  fails(2, train + "--target z", "x1, x2, y");
  fails(2, train + "-o ''", "empty");
  fails(2, "predict" + published + "classic/sphere-test.csv --probabilities", "classifier");
  fails(2, "export" + published + "--format pickle", "json, c, onnx");
  fails(2, "compare" + published + "--layers 2,1", "excludes");
  fails(2, "bench --layers 8", "at least one layer");
  fails(2, "bench --rows 1000000000000", "--rows");
  fails(2, "bench --layers 8,0,1", "--layers");
  fails(2, "bench --layers 1000000,1000000", "parameters");
  write_clusters("d.csv", {"1", "2", "3"});
  fails(2, "train d.csv", "--task");
}

TEST_F(Program, BadFilesExitWithOneAndSpareTheOutput) {
  ok("import" + published + "-o m");
  write("cut", read("m").substr(0, read("m").size() - 1));
  write("out", "old");
  write("gap.csv", "x1,x2\n1,2\n3,\n");
  fails(1, "predict cut classic/sphere-test.csv -o out", "cut short");
  fails(1, "predict classic/sphere-test.csv m -o out", "neither a vecprop model");
  fails(1, "predict m absent.csv -o out", "absent.csv");
  fails(1, "predict m gap.csv -o out", "line 3");
  fails(1, "predict m classic/three-bits.csv -o out", "\"x1\"");
  fails(1, "import gap.csv -o out", "gap.csv");
  EXPECT_EQ(read("out"), "old");
}

TEST_F(Program, AFullDiskIsAFailure) {
  if (!std::filesystem::exists("/dev/full")) GTEST_SKIP() << "this system has no /dev/full";
  fails(1, "info >/dev/full", "standard output");
  fails(1, "predict" + published + "classic/sphere-test.csv >/dev/full", "No space left");
}

TEST_F(Program, PredictMatchesColumnsByName) {
  write("plain.csv", "x1,x2\n1,2\n");
  write("mixed.csv", "\xEF\xBB\xBFx2,note,x1\r\n2,hello,1\r\n");
  write("bare.csv", "1 2\n");
  write("renamed.csv", "b,a\n2,1\n");
  const std::string expected = ok("predict" + published + "plain.csv");
  for (const char* data :
       {"mixed.csv", "bare.csv", "- <bare.csv", "--inputs a --inputs b renamed.csv"}) {
    EXPECT_EQ(ok("predict" + published + data), expected) << data;
  }
  EXPECT_EQ(ok("predict" + published + "plain.csv -o out"), "");
  EXPECT_EQ(read("out"), expected);
  ok("predict" + published + "plain.csv -o /dev/stdout >>out");
  EXPECT_EQ(read("out"), expected + expected);
}

TEST_F(Program, AFileWithoutNamesIsReadAsInTraining) {
  write("d.txt", "0.5 77 1\n1.5 78 2\n2.5 79 3\n");
  write("inputs.txt", "1\n2\n3\n");
  ok("train d.txt --target 1 --ignore 2 --epochs 2 -o m");
  EXPECT_EQ(ok("predict m d.txt"), ok("predict m inputs.txt"));
}

TEST_F(Program, TheModelTakesTheRawFileAndSaysWhatItDid) {
  write("d.csv", "id,size,kind,y\n1,2.5,a,1.5\n2,-9,b,2.5\n3,4,a,\n4,1,b,0.5\n");
  const std::string summary = ok("train d.csv --missing -9 --epochs 2 -o m");
  for (const char* part :
       {"id (an identifier)", "1 row without a target", "size (1)", "kind (one of 2)"}) {
    EXPECT_THAT(summary, HasSubstr(part));
  }
  write("new.csv", "KIND;ID; Size\nb;x7;-9\nb;x8;\nc;x9;1,5\n");
  const auto lines = lines_of(ok("predict m new.csv --keep id"));
  EXPECT_THAT(read("stderr"), testing::AllOf(HasSubstr("size (2)"), HasSubstr("such as 'c'")));
  ASSERT_EQ(lines.size(), 4);
  EXPECT_EQ(lines[0], "ID,y");
  EXPECT_EQ("x8" + lines[1].substr(2), lines[2]);
  fails(2, "predict m new.csv -o new.XLSX", "writes no workbooks");
  EXPECT_EQ(json("eval m d.csv")["rows"], 3);
  EXPECT_EQ(json("compare m d.csv --backend auto")["agree"], true);
}

TEST_F(Program, AConvertedTableGivesTheSameModelAndPredictions) {
  write("d.csv", "y,size,kind\nup,2.5,a\ndown,,b\n,4,a\nup,1,b\n");
  EXPECT_THAT(ok("convert - -o d.table <d.csv"), HasSubstr("4 rows, 3 columns"));
  ok("train d.csv --target y --epochs 2 -o m");
  ok("train d.table --target y --epochs 2 -o m2");
  EXPECT_EQ(read("m"), read("m2"));
  const std::string expected = ok("predict m d.csv --keep kind --probabilities");
  for (const std::string data : {"d.table", "- <d.table"}) {
    EXPECT_EQ(ok("predict m --keep kind --probabilities " + data), expected);
  }
  fails(2, "convert d.csv -o d.csv", "also the input");
}

TEST_F(Program, ReadingOptionsOverruleTheGuess) {
  write("m", identity);
  write("d.csv", "1,5\n2,5\n");
  EXPECT_EQ(ok("predict m d.csv --separator tab --decimal ,"), "y\n1.5\n2.5\n");
  EXPECT_EQ(ok("predict m d.csv --separator , --header --inputs 1"), "y\n2\n");
  write("d.csv", "a,b\nc,1\n");
  fails(1, "predict m d.csv --no-header --inputs 2", "line 1");
  fails(2, "predict m d.csv --separator ab", "one character");
}

TEST_F(Program, PredictGivesProbabilitiesAndLayers) {
  write("gbk.csv", "x,\xBA\xC3\n1,\xCA\xC7\n2,\xB7\xF1\n");
  ok("train gbk.csv --encoding gbk --hidden 3 --epochs 1 -o m");
  EXPECT_EQ(lines_of(ok("predict m gbk.csv --encoding gbk --probabilities")).at(0), "好,p_否,p_是");
  const std::string values = lines_of(ok("predict m gbk.csv --encoding gbk --layer 1")).at(1);
  EXPECT_EQ(Json::parse("[" + values + "]").size(), 3);
}

TEST_F(Program, EvalGivesKnownMetricsAndShowsUndefinedOnes) {
  write("m", identity);
  write("d.csv", "y,p\n2.1,2.9\n3.2,2.7\n5.3,5.0\n7.1,7.2\n11.9,11.1\n");
  const Json metrics = json("eval m d.csv");
  EXPECT_EQ(metrics["rows"], 5);
  EXPECT_NEAR(metrics["r2"], 0.972618, 1e-6);
  EXPECT_NEAR(metrics["rmse"], 0.570964, 1e-6);
  EXPECT_NEAR(metrics["mae"], 0.5, 1e-12);
  EXPECT_NEAR(metrics["mape"], 13.50235, 1e-5);
  EXPECT_NEAR(metrics["max_error"], 0.8, 1e-12);
  EXPECT_THAT(ok("eval m d.csv"), testing::ContainsRegex("5 +0.57096 +0.5 +13.502% +0.97262"));

  write("d.csv", "y,p\n0,1\n0,2\n");
  for (const char* key : {"r2", "r", "mape"}) EXPECT_TRUE(json("eval m d.csv").at(key).is_null());
  EXPECT_THAT(ok("eval m d.csv"), HasSubstr("undefined"));
}

TEST_F(Program, SeveralOutputsAndClassesAreShownOneByOne) {
  ok("train classic/sphere-train.csv --target x2,y --epochs 1 -o m");
  EXPECT_THAT(read("stdout"), HasSubstr("\n  x2 "));
  EXPECT_EQ(json("eval m classic/sphere-test.csv")["by_output"][1]["name"], "y");
  write_clusters("d.csv", {"ant", "bee"});
  EXPECT_THAT(ok("train d.csv --hidden 8 -o m"), HasSubstr("Confusion"));
  EXPECT_EQ(json("eval m d.csv")["confusion"].dump(), "[[40,0],[0,40]]");
}

TEST_F(Program, ExportAndImportKeepTheModel) {
  write_clusters("d.csv", {"ant", "bee"});
  ok("train d.csv --hidden 3 --epochs 1 -o m");
  ok("export m --format json -o m.json");
  ok("import m.json --precision f32 -o again");
  EXPECT_EQ(read("m"), read("again"));
  ok("import m.json -o again");
  EXPECT_EQ(json("info again")["precision"], "f64");
  for (const char* part : {"2-3-2", "17 parameters in f32", "ant, bee", "--epochs 1"}) {
    EXPECT_THAT(ok("info m"), HasSubstr(part));
  }
  EXPECT_THAT(ok("info"), HasSubstr("scalar"));
}

TEST_F(Program, CompareAgreesOnEveryBackEnd) {
  write_clusters("d.csv", {"ant", "bee"});
  ok("train d.csv --epochs 3 --hidden 20,20 --ensemble 3 -o m");
  for (const std::string backend : json("info").value("backends", Json())) {
    for (const char* what : {"--layers 5,17,3 --activation silu --loss huber --rows 99", "m d.csv",
                             "m --precision f64"}) {
      const Json result = json(fmt::format("compare {} --backend {}", what, backend));
      EXPECT_EQ(result["agree"], true) << what;
      EXPECT_EQ(result["backend"], backend);
      EXPECT_GT(result["speedup"], 0);
      EXPECT_LE(result["gradient"]["share_of_bound"], 1);
    }
  }
  EXPECT_THAT(ok("compare"), testing::ContainsRegex("8-32-32-1.*gradient.*yes"));
}

TEST_F(Program, BenchCoversEachJobOnEachBackEndAndCountsItsArithmetic) {
  const Json results = json("bench --layers 3,5,2 --threads 1 --rows 64 --time 0")["results"];
  EXPECT_EQ(results.size(), 4 * json("info")["backends"].size());
  for (const Json& result : results) {
    const bool forward = result["job"] == "predict" || result["job"] == "error";
    const double gflops = result["gflops"];
    EXPECT_NEAR(1e9 * gflops / double(result["rows_per_second"]), forward ? 50 : 120, 1e-6);
    EXPECT_DOUBLE_EQ(result["share_of_peak"], gflops / double(result["peak_gflops"]));
    EXPECT_EQ(result["rows"], 64);
  }
  write_clusters("d.csv", {"ant", "bee"});
  ok("train d.csv --epochs 1 -o m");
  EXPECT_THAT(ok("bench m --backend scalar --batch 8 --rows 64 --time 0"),
              testing::ContainsRegex("8 a step.*GFLOP/s.*scalar +1 +train"));
}

TEST_F(Program, AConvertedFileKeepsIdsAndLabelsAsTheyWereSpelt) {
  std::string text = "id,zip,x,y\n";
  for (int row = 0; row < 40; ++row) {
    text += fmt::format("{}12345678901234567,0{},{}.50,0{}\n", row, row % 3, row, row % 2);
  }
  write("t.csv", text);
  ok("convert t.csv -o t.table");
  const std::string options = " --ignore id --categories zip --hidden 2 --epochs 2 -o ";
  ok("train t.csv" + options + "m");
  ok("train t.table" + options + "n");
  EXPECT_TRUE(read("m") == read("n"));
  const std::string kept = ok("predict m t.table --keep 1-4");
  EXPECT_EQ(kept, ok("predict m t.csv --keep 1-4"));
  EXPECT_THAT(kept, HasSubstr("\n012345678901234567,00,0.50,00,0"));
}

TEST_F(Program, LiteralColumnsKeepNaAsAClassOrCategory) {
  std::string text = "x,from,to\n";
  for (int row = 0; row < 10; ++row) text += "NA,NA,EU\n1,EU,NA\n2,?,NA\n2,?,\n";
  write("t.csv", text);
  ok("convert t.csv -o t.table");
  for (const std::string file : {"t.csv", "t.table"}) {
    ok("train " + file + " --literal from,to --missing '?' --hidden none --trainer lbfgs -o m");
    const Json model = json("info m");
    EXPECT_EQ(model["classes"], Json({"EU", "NA"}));
    EXPECT_EQ(model["inputs"], Json({"x", "x missing", "from=EU", "from=NA", "from missing"}));
    const Json metrics = json("eval m " + file);
    EXPECT_EQ(metrics["rows"], 30);
    EXPECT_EQ(metrics["accuracy"], 1);
  }
  write("new.csv", "x,from\n1,NA\n");
  EXPECT_EQ(run("predict m new.csv").err, "");
  fails(2, "train t.csv --from m --literal to", "--literal is for a new model");
  write_clusters("three.csv", {"AS", "EU", "NA"});
  EXPECT_THAT(ok("train three.csv --hidden none --epochs 1"), HasSubstr("--literal 3"));
}

TEST_F(Program, ASheetNeedsAWorkbook) {
  write_clusters("t.csv", {"p", "q"});
  ok("train t.csv --hidden 2 --epochs 1 -o m");
  for (const std::string command :
       {"train --test t.csv", "predict m", "eval m", "compare m", "convert -o out"}) {
    fails(2, command + " t.csv --sheet 1", "--sheet: t.csv is no workbook");
  }
  write(
      "t.xlsx",
      zip_of(workbook_of(
          {R"(<row><c><v>1</v></c><c><v>2</v></c><c t="inlineStr"><is><t>p</t></is></c></row>)"})));
  EXPECT_THAT(ok("train t.csv --test t.xlsx --sheet 1 --hidden 2 --epochs 1"),
              testing::ContainsRegex("Read +t.csv[^\n]*\n +no workbook, so --sheet is ignored"));
}

TEST_F(Program, EvalNamesTheFileAndRowOfAnOverflow) {
  write_clusters("t.csv", {"0", "1"});
  write("far.csv", "a,b,y\n1,1,\n1,1,0\n1,1,\n1e300,-1e300,1\n1,1,\n");
  for (const std::string task : {"regress", "classify"}) {
    ok("train t.csv --hidden none --epochs 1 --precision f32 -o m --task " + task);
    fails(1, "eval m far.csv", "far.csv, row 4 has no finite prediction");
  }
}

}  // namespace
}  // namespace vecprop
