#include "engine/data/random.hpp"
#include "tests/io/folder.hpp"
#include "tests/table/makers.hpp"
#include "vecprop/columns.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

std::string csv_of(const Model& model, const std::string& file,
                   const PredictionOptions& options = {}, std::size_t threads = 0,
                   std::vector<std::string>* notes = nullptr) {
  TableReader reader(file, "t.csv", {.threads = threads}, 600'000);
  std::string csv;
  const std::vector<std::string> said =
      write_predictions(model, reader, {}, options, {.threads = threads},
                        [&](std::string_view text) { csv += text; });
  if (notes != nullptr) *notes = said;
  return csv;
}

/// Says the first class for a large input, and the second for a small one.
Model two_classes(std::vector<std::string> targets, std::vector<std::string> classes) {
  Network network({1, {{1, Activation::relu}, {2, Activation::softmax}}}, Precision::f32);
  network.set_weight(0, 0, 0, 1);
  network.set_weight(1, 0, 0, 2000);
  network.set_bias(1, 1, 1000);
  return Model({{network}, {{"x"}, std::move(targets), std::move(classes)}});
}

const std::string large_small = "1.5\n-1\n";

TEST(Predictions, GiveDerivativesByTheColumnsThatAreNoCategories) {
  Schema schema{.inputs = {}, .targets = {"u", "v"}, .classes = {}};
  schema.set_columns({{"kind", ColumnKind::category, {"a", "b"}},
                      {"mass", ColumnKind::number, {}, true},
                      {"day", ColumnKind::date},
                      {"same"}});
  Network network({6, {{2}}}, Precision::f64);
  for (std::size_t input = 0; input < 6; ++input) {
    network.set_weight(0, 0, input, static_cast<double>(input));
    network.set_weight(0, 1, input, -1);
  }
  const Model model(
      {{network}, schema, {std::vector(6, 0.0), {1, 1, 4, 1, 1, 0}, std::vector(6, 0.0)}});
  EXPECT_EQ(csv_of(model, "kind,mass,day,same\na,4,1970-01-02,7\nb,,1970-01-03,7\n",
                   {.derivatives = true}),
            "u,v,du/dmass,du/dday,du/dsame,dv/dmass,dv/dday,dv/dsame\n"
            "6,-3,0.5,4,0,-0.25,-1,0\n"
            "12,-4,,4,0,,-1,0\n");

  const Model classes = two_classes({"y"}, {"a", "b"});
  EXPECT_EQ(csv_of(classes, "0.5\n", {.derivatives = true}), "y,dp_a/dx,dp_b/dx\na,500,-500\n");
  EXPECT_EQ(csv_of(classes, large_small, {.layer = 1, .derivatives = true}),
            "h1,dh1/dx\n1.5,1\n0,0\n");

  schema.set_columns({{"kind", ColumnKind::category, {"a", "b"}}});
  const Model only_categories({{Network({2, {{2}}}, Precision::f32)}, schema});
  EXPECT_THROW(csv_of(only_categories, "kind\na\n", {.derivatives = true}), UsageError);
}

TEST(Predictions, ReadBackExactlyAndInOrderAtAnyThreadCount) {
  constexpr std::size_t rows = 40'001;  // two pieces, of more blocks than one thread holds
  Random random(1);
  std::vector<double> inputs(2 * rows);
  for (double& input : inputs) input = random.uniform(-1, 1);
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    const Model model(
        {.networks = {Network::random({2, {{3, Activation::tanh}, {2}}}, precision, {}, 1)},
         .output_scaling = {{0, 1e9}, {1e-9, 0.1}}});
    const MatrixView view(inputs.data(), rows, 2);
    const std::string file = npy_of("<f8", "(40001, 2)", inputs);
    const std::string csv = csv_of(model, file, {}, 1);
    EXPECT_TRUE(csv == csv_of(model, file, {}, 2));
    const Table read = Table::parse(csv, "csv");
    ASSERT_EQ(read.rows(), rows);
    const std::vector<double> expected = model.predict(view);
    for (std::size_t at = 0; at < expected.size(); ++at) {
      ASSERT_EQ(read.numbers()(at / 2, at % 2), expected[at]);
    }
  }
}

TEST(Predictions, LabelsAreQuotedWhereTheyMustBe) {
  const Model model = two_classes({"kind, fine"}, {"6\" nail", "是"});
  EXPECT_EQ(csv_of(model, large_small), "\"kind, fine\"\n\"6\"\" nail\"\n是\n");
}

TEST(Predictions, ProbabilitiesFollowTheLabel) {
  const Table read = Table::parse(
      csv_of(two_classes({"a", "b"}, {"a", "b"}), large_small, {.probabilities = true}), "csv");
  EXPECT_THAT(read.names(), testing::ElementsAre("class", "p_a", "p_b"));
  EXPECT_EQ(read.text(1, 0), "b");
  EXPECT_NEAR(read.numbers()(1, 1), 0, 1e-30);
  EXPECT_EQ(read.numbers()(1, 2), 1);
}

TEST(Predictions, AHiddenLayerGivesItsValues) {
  const Model model = two_classes({"y"}, {"a", "b"});
  EXPECT_THAT(csv_of(model, large_small, {.layer = 1}), testing::EndsWith("\n1.5\n0\n"));
  EXPECT_THROW(csv_of(model, large_small, {.layer = 3}), UsageError);
  EXPECT_THROW(csv_of(model, large_small, {.probabilities = true, .layer = 1}), UsageError);
}

TEST(Predictions, KeptColumnsComeFirstAsTheyWereWritten) {
  EXPECT_EQ(csv_of(two_classes({"y"}, {"a", "b"}), "x,y,id\n1.5,b,007\n-1,,\"p,q\"\n",
                   {.keep = {"id,y"}}),
            "id,y,predicted_y\n007,b,a\n\"p,q\",,b\n");
}

TEST(Predictions, NoTextBecomesAFormula) {
  const Model model = two_classes({"@y"}, {"=1+1", "-"});
  const std::string file = "x,id\n1.5,-2\n-1,+cmd\n";
  std::vector<std::string> notes;
  EXPECT_EQ(csv_of(model, file, {.keep = {"id"}}, 1, &notes), "id,'@y\n-2,'=1+1\n'+cmd,-\n");
  EXPECT_THAT(notes, testing::ElementsAre(testing::HasSubstr("--verbatim")));
  EXPECT_EQ(csv_of(model, file, {.keep = {"id"}, .verbatim = true}), "id,@y\n-2,=1+1\n+cmd,-\n");
}

TEST(Evaluation, OfPiecesEqualsThatOfTheWholeTable) {
  Random random(2);
  std::string text = "x,c,w,y,k\n";
  // Whole pieces have no targets, and others no weight.
  for (int row = 0; row < 900; ++row) {
    const bool labelled = row > 300;
    text += fmt::format(
        "{},{},{},{},{}\n", row % 100 == 0 ? "" : std::to_string(random.uniform(0, 1)),
        "pq"[row % 2], row / 100 == 5 ? 0 : 1 + row % 3,
        labelled ? std::to_string(random.uniform(1, 2)) : "", labelled ? "ab"[row % 3 / 2] : '?');
  }
  for (const char* target : {"y", "k"}) {
    const ColumnOptions columns{.target = {target}, .inputs = {"x,c"}, .weights = "w"};
    const Dataset data = Dataset::for_training(Table::parse(text, "t"), columns);
    const Model model({{Network::random({4, {{data.schema().outputs()}}}, Precision::f64, {}, 1)},
                       data.schema(),
                       {{}, {}, {0.5, 0, 0.5, 0.5}}});
    const Metrics whole = evaluate(model, data.rows());
    TableReader reader(text, "t", {}, 500);
    const auto [metrics, source, notes] = evaluate(model, reader, columns);
    const auto error = [](const Metrics& of) {
      return of.regression ? of.regression->r2.value() : of.classification.value().log_loss;
    };
    EXPECT_EQ(metrics.rows, 499);
    EXPECT_NEAR(error(metrics), error(whole), 1e-10);
    EXPECT_EQ(notes, data.notes());
  }
}

TEST(Predictions, AnOverflowIsAnErrorAndNoLabel) {
  EXPECT_THAT([&] { return csv_of(two_classes({"y"}, {"a", "b"}), "1\n1e300\n"); },
              Refuses<DataError>("row 2"));
}

}  // namespace
}  // namespace vecprop
