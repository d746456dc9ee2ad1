#include <fmt/core.h>

#include "tests/columns/support.hpp"
#include "vecprop/files.hpp"
#include "vecprop/train.hpp"

namespace vecprop {
namespace {

/// Twelve rows in which the column called `name` holds `cell(row)`.
template <class Cell>
std::string beside_x(const std::string& name, const Cell& cell) {
  std::string text = name + ",x,y\n";
  for (int row = 0; row < 12; ++row) text += fmt::format("{},0.5,{}.5\n", cell(row), row);
  return text;
}

TEST(Identifiers, NeedBothTheirHeaderAndTheirValues) {
  const auto counting = [](int row) { return row + 1; };
  for (const std::string name : {"ID", "user_id", "PassengerId", "No.", "Unnamed: 0", "编号", ""}) {
    const Dataset data = training(beside_x(name, counting));
    EXPECT_THAT(data.schema().inputs, ElementsAre("x")) << name;
    EXPECT_THAT(data.notes(), ElementsAre(HasSubstr("(an identifier)")));
  }
  for (const std::string name : {"day", "acid", "heat index"}) {
    const Dataset data = training(beside_x(name, counting));
    EXPECT_THAT(data.schema().inputs, ElementsAre(name, "x"));
    EXPECT_THAT(data.warnings(), ElementsAre(HasSubstr("--ignore 1")));
  }
  EXPECT_THAT(training(beside_x("shop_id", [](int row) { return row % 3; })).warnings(),
              ElementsAre(HasSubstr("--categories 1")));
  EXPECT_THAT(training(beside_x("id", counting), {.inputs = {"id,x"}}).schema().left_out,
              IsEmpty());
  EXPECT_THAT(training(beside_x("id", counting), {.ignore = {"x"}}).schema().left_out, IsEmpty());
}

TEST(Inputs, TextInFewRowsDrawsAWarningUnlessItIsAskedFor) {
  const std::string text = beside_x("note", [](int row) { return row == 5 ? "cracked" : ""; });
  EXPECT_THAT(training(text).warnings(), ElementsAre(HasSubstr("only 1 of 12 rows")));
  EXPECT_THAT(training(text, {.categories = {"note"}}).warnings(), IsEmpty());
}

TEST(Identifiers, TextThatHardlyRepeatsIsLeftOutUnlessItIsAskedFor) {
  const std::string text = beside_x("who", [](int row) { return fmt::format("Ann{}", row); });
  EXPECT_THAT(training(text).schema().left_out, ElementsAre("who"));
  EXPECT_EQ(training(text, {.inputs = {"who"}}).schema().inputs.size(), 12);
  EXPECT_THAT([&] { return training(text, {.ignore = {"x"}}); }, Refuses<DataError>("free text"));

  std::string many = "c,x,y\n";
  for (int row = 0; row < 3003; ++row) many += fmt::format("c{},1,0.5\n", row % 1001);
  EXPECT_THAT(training(many).notes(), ElementsAre(HasSubstr("c (more than 1000")));
  EXPECT_THAT([&] { return training(many, {.categories = {"c"}}); }, Refuses<DataError>("limit"));
}

const std::string mixed = "n,c,y\n1,red,5\n,blue,6\n3,?,7\n4,red,\n";

TEST(Inputs, TextBecomesCategoriesAndGapsGetAnIndicator) {
  const Dataset data = training(mixed);
  EXPECT_THAT(data.schema().inputs, ElementsAre("n", "n missing", "c=blue", "c=red", "c missing"));
  EXPECT_THAT(values(data.rows().inputs),
              ElementsAre(1, 0, 0, 1, 0, gap, 1, 1, 0, 0, 3, 0, gap, gap, 1));
  EXPECT_THAT(values(data.rows().targets), ElementsAre(5, 6, 7));
  EXPECT_THAT(data.notes(),
              ElementsAre("left out 1 row without a target", HasSubstr("n (1), c (1)")));
  EXPECT_THAT(training("n,y\n2,1\n1,1\n2.0,1\n", {.categories = {"n"}}).schema().inputs,
              ElementsAre("n=1", "n=2"));
}

TEST(Inputs, TheGapsOfARowWithoutATargetCountForNothing) {
  const Dataset data =
      training("c,a,b,w,y\nu,1,2,1,0.5\nv,3,,2,1.5\nu,5,6,1,2.5\nu,,,,\n,7,,,\n", {.weights = "w"});
  EXPECT_EQ(data.rows().inputs.columns, 5);
  EXPECT_THAT(data.notes(), ElementsAre("left out 2 rows without a target",
                                        testing::EndsWith("training rows: b (1)")));
}

TEST(Inputs, AFrequentMarkerDoesNotMakeCategories) {
  std::string text = "a,y\n";
  for (int row = 0; row < 30; ++row) text += row % 3 == 0 ? fmt::format("{},1\n", row) : "-,1\n";
  EXPECT_THAT([&] { return training(text); }, Refuses<DataError>("line 3", "--missing"));
  const Model model = model_of(Dataset::for_training(Table::parse(text, "t", {.missing = {"-"}})));
  EXPECT_THAT([&] { return Dataset::for_prediction(table(text), model); },
              Refuses<UsageError>("reading_for"));
  EXPECT_THAT(values(Dataset::for_prediction(Table::parse("a\n-\n", "t", reading_for(model)), model)
                         .rows()
                         .inputs),
              ElementsAre(gap, 1));
}

TEST(Inputs, NewGapsAndUnseenCategoriesAreFilledAndCounted) {
  const Dataset data = training("n,c,y\n1,Café,5\n2,Cafe\u0301,6\n3,tea,7\n");
  const Dataset other =
      Dataset::for_prediction(table("n,c\nNA,CAFÉ\n2,milk\n3,\n"), model_of(data));
  EXPECT_THAT(values(other.rows().inputs), ElementsAre(gap, 1, 0, 2, gap, gap, 3, gap, gap));
  EXPECT_THAT(other.notes(),
              ElementsAre(HasSubstr("2 missing values"), HasSubstr("c (1, such as 'milk')")));
  const Model bare({{Network({1, {{1}}}, Precision::f32)}});
  EXPECT_THAT([&] { return Dataset::for_prediction(table("1\nNA\n"), bare); },
              Refuses<DataError>("line 2", "none to fill in"));
}

TEST(Inputs, AnUnseenCategoryIsRefusedByAModelThatCannotFillIt) {
  ModelParts parts = model_of(training("c,y\ntea,5\nmilk,6\ntea,7\n")).parts();
  parts.input_scaling = {};
  EXPECT_THAT([&] { return Dataset::for_prediction(table("c\ntea\nale\n"), Model(parts)); },
              Refuses<DataError>("line 3", "no category 'ale'"));
}

TEST(Inputs, ZeroIsOneCategoryWithEitherSign) {
  const Dataset data = training("n,y\n0,1\n-0.0,1\n1,1\n", {.categories = {"n"}});
  EXPECT_THAT(values(data.rows().inputs), ElementsAre(1, 0, 1, 0, 0, 1));
}

TEST(Inputs, LetterCaseKeepsCategoriesApartWithAWarning) {
  const Dataset data = training("gene,y\nAa,1\naa,2\nAa,3\n");
  EXPECT_THAT(values(data.rows().inputs), ElementsAre(1, 0, 0, 1, 1, 0));
  EXPECT_THAT(data.warnings(), ElementsAre(HasSubstr("'Aa' and 'aa'")));
}

TEST(Inputs, FillsComeFromTheTrainingRowsAndRareCategoriesStaySmall) {
  std::string text = "n,c,y\n,rare,0.5\n";
  for (int row = 1; row < 100; ++row) text += fmt::format("{},usual,{}\n", row, row);
  const Dataset data = training(text);
  const auto fit = [&](double test) {
    return train({data.rows(), data.schema()}, {.hidden = {{2}},
                                                .scale = Scale::standard,
                                                .epochs = 1,
                                                .validation = 0,
                                                .test = test})
        .model;
  };
  const Model model = fit(0);
  const Scaling& scaling = model.parts().input_scaling;
  const auto near = [](double value) { return testing::DoubleNear(value, 1e-12); };
  EXPECT_THAT(scaling.fill, ElementsAre(near(50), near(0.01), near(0.01), near(0.99)));
  EXPECT_THAT(scaling.spread, ElementsAre(testing::Gt(28), 1, 1, 1));
  EXPECT_THAT(fit(0.5).parts().input_scaling.fill[0], testing::Not(near(50)));
  for (const Model& copy :
       {decode_model(encode_model(model)), from_weights_json(to_weights_json(model))}) {
    EXPECT_EQ(copy.schema(), data.schema());
    EXPECT_EQ(copy.parts().input_scaling, scaling);
  }
}

TEST(Inputs, ACategoryOfNoTrainingRowHasNoEffect) {
  std::string text = "c,y\nnew,\n";
  for (int row = 0; row < 20; ++row) text += row % 2 == 0 ? "a,0.5\n" : "b,1.5\n";
  const Dataset data = training(text, {.task = Task::regress});
  ASSERT_THAT(data.schema().inputs, ElementsAre("c=a", "c=b", "c=new"));
  const Model model = train({data.rows(), data.schema()}, {.hidden = {{4}}, .epochs = 3}).model;
  const std::vector<double> inputs = {0, 0, 0, 0, 0, 1};
  const std::vector<double> outputs = model.predict(MatrixView{inputs.data(), 2, 3});
  EXPECT_EQ(outputs[0], outputs[1]);
}

TEST(Inputs, FortranExponentsAndShortMonthsAreNotTakenForFreeText) {
  const std::string powers = beside_x("t", [](int row) { return fmt::format("1.{}D+01", row); });
  EXPECT_THAT([&] { return training(powers); }, Refuses<DataError>("line 2", "Fortran's D"));
  const std::string months = beside_x("d", [](int row) { return fmt::format("Jan-{}", 10 + row); });
  EXPECT_THAT([&] { return training(months); }, Refuses<DataError>("line 2", "four digits"));
  EXPECT_EQ(training(months, {.categories = {"d"}}).schema().inputs.size(), 13);
}

TEST(Targets, ALastColumnThatIsMostlyEmptyMustBeAskedFor) {
  const std::string text = "x,y,extra\n1,2,\n3,4,0.5\n5,6,\n";
  EXPECT_THAT([&] { return training(text); }, Refuses<UsageError>("2 of 3 rows", "--target"));
  EXPECT_EQ(training(text, {.target = {"extra"}}).rows().rows(), 1);
}

TEST(Targets, TheNoteNamesAMarkerThatCouldBeAClass) {
  EXPECT_THAT(training("x,region\n1,EU\n2,\n3,NA\n4,APAC\n5,EU\n6,APAC\n").notes(),
              ElementsAre(HasSubstr("2 rows without a target ('NA' marks")));
}

std::vector<double> days(const Names& cells, const ColumnOptions& options = {}) {
  std::string text = "d\ty\n";
  for (const std::string& cell : cells) text += cell + "\t0.5\n";
  return values(training(text, options).rows().inputs);
}

TEST(Dates, EverySpellingGivesTheSameDays) {
  for (const Names& cells :
       std::vector<Names>{{"2024-02-01", "2024-01-31"},
                          {"2024/2/1", "2024年1月31日"},
                          {"01/02/2024", "31/01/2024"},
                          {"2/1/2024", "1/31/2024"},
                          {"01.02.2024", "31.01.2024"},
                          {"1 Feb 2024", "31-JAN-24"},
                          {"Thursday, February 1st, 2024", "Jan. 31, 2024"},
                          {"2024-02", "2024-01-31 12:00 AM"},
                          {"2024-02-01T01:30:00+01:30", "2024-01-31T00:00:00.000Z"}}) {
    EXPECT_THAT(days(cells), ElementsAre(19'754, 19'753)) << cells[0];
  }
  EXPECT_THAT(days({"6:00\u202Fpm", "06:00:00"}), ElementsAre(0.75, 0.25));
  EXPECT_THAT(days({"1969-12-31 18:00"}), ElementsAre(-0.25));
}

TEST(Dates, AnOpenOrderIsAskedForAndThenKept) {
  EXPECT_THAT([] { return days({"01/02/2024"}); }, Refuses<UsageError>("line 2", "--dates"));
  EXPECT_THAT([] { return days({"31/01/24"}); }, Refuses<UsageError>("--dates"));
  EXPECT_THAT(days({"24/02/01"}, {.dates = DateOrder::ymd}), ElementsAre(19'754));
  EXPECT_THAT([] { return days({"31/01/2024", "01/31/2024"}); },
              Refuses<DataError>("line 3", "order dmy"));
  EXPECT_THAT([] { return days({"2024-01-01", "2024-01-02", "2023-02-29"}); },
              Refuses<DataError>("line 4", "no date"));

  const Model model = decode_model(encode_model(model_of(training("d,y\n1/31/2024,0.5\n"))));
  const auto read = [&](const std::string& cells) {
    return values(Dataset::for_prediction(table("d\n" + cells), model).rows().inputs);
  };
  EXPECT_THAT(read("2/1/2024\n"), ElementsAre(19'754));
  EXPECT_THAT(read("1/2/2024\n31/1/2024\n"), ElementsAre(19'754, 19'753));
  EXPECT_THAT([&] { return read("45322\n"); }, Refuses<DataError>("line 2", "no date"));
}

}  // namespace
}  // namespace vecprop
