#include "tests/columns/support.hpp"

namespace vecprop {
namespace {

/// A table whose targets are `labels`, `repeats` times over.
std::string labelled(const Names& labels, int repeats = 1) {
  std::string text = "x,y\n";
  for (int repeat = 0; repeat < repeats; ++repeat) {
    for (const std::string& label : labels) text += "0.5," + label + "\n";
  }
  return text;
}

const std::string five = "a,b-c,d,\"e,f\",y\n1,2,3,4,5\n";

TEST(Columns, TheLastColumnWithValuesIsTheTarget) {
  const Dataset data = training("a,b,y,note\n1,2,3,\n");
  EXPECT_EQ(data.schema(), (Schema{{"a", "b"}, {"y"}, {}, true}));
  EXPECT_THAT(values(data.rows().targets), ElementsAre(3));
}

TEST(Columns, AreChosenByNameNumberAndRange) {
  const std::pair<Names, std::vector<double>> cases[] = {
      {{"d,a"}, {3, 1}},   {{"2-4"}, {2, 3, 4}},   {{"b-c"}, {2}},       {{"a-b-c"}, {1, 2}},
      {{"b-c-d"}, {2, 3}}, {{"e,f", "1"}, {4, 1}}, {{"3, 3,1"}, {3, 1}}, {{"4-"}, {4, 5}}};
  for (const auto& [lists, expected] : cases) {
    EXPECT_EQ(values(training(five, {.target = {"y"}, .inputs = lists}).rows().inputs), expected);
  }
  EXPECT_EQ(training(five, {.ignore = {"1,y"}}).schema(),
            (Schema{{"b-c", "d"}, {"e,f"}, {}, true}));
  EXPECT_THAT(training("x,1,y\n1,2,3\n", {.target = {"1"}}).schema().targets, ElementsAre("1"));
}

TEST(Columns, ANameWithACommaMayStandInAList) {
  const std::string text = "a,\"mass, kg\",mass,y\n1,2,3,4\n";
  EXPECT_THAT(training(text, {.inputs = {"a, mass, kg,mass"}}).schema().inputs,
              ElementsAre("a", "mass, kg", "mass"));
}

TEST(Columns, AWrongChoiceIsAUsageError) {
  const std::pair<ColumnOptions, const char*> cases[] = {
      {{.target = {"z"}}, "no column \"z\"; give a number from 1 to 5 or a name: a, b-c"},
      {{.target = {"0"}}, "no column \"0\""},
      {{.inputs = {"2-6"}}, "no column \"2-6\""},
      {{.ignore = {"3-1"}}, "backwards"},
      {{.target = {"y"}, .ignore = {"5"}}, "takes all that --target names"},
      {{.inputs = {"a,y"}}, "give a --target"},
      {{.weights = "1-2"}, "one column"}};
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { return training(five, entry.first); }, Refuses<UsageError>(entry.second));
  }
  EXPECT_THAT([] { return training("y\n1\n"); }, Refuses<DataError>("none left for inputs"));
}

TEST(Columns, NeighboursAreViewedAndOutliveTheTable) {
  const Table cells = table(five);
  EXPECT_EQ(Dataset::for_training(cells).rows().inputs.data, cells.numbers().data);
  EXPECT_THAT(values(training(five, {.target = {"1"}}).rows().inputs), ElementsAre(2, 3, 4, 5));
}

TEST(Columns, BadCellsAreNamedAndNeverReadAsZero) {
  const std::pair<const char*, const char*> cases[] = {
      {"a,y\n1,2\n3,4\noops,5\n", "line 4, column 1 (a): 'oops' is not a finite number"},
      {"a,y\n1,0\n3,1\n4,oops\n", "line 4, column 2 (y): 'oops' is not a finite number"},
      {"a,y\n1,2\n3,4\ninf,5\n", "'inf' is not a finite number"},
      {"a,y\nkg,s\n1,2\n3,4\n5,6\n", "line 2, column 1 (a): 'kg' is not a finite number. Remove"},
      {"a,y\n$1.5,2\n\"$1,200\",4\n",
       "line 2, column 1 (a): '$1.5' and others here look like numbers"},
      {"a,y\n1,5 kg\n2,12%\n", "Write them as plain numbers, or give --task classify"},
      {"a,y\np,1\nq,2\nTotal,3\n", "line 4, column 1 (a): this row holds the totals"}};
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { return training(entry.first); }, Refuses<DataError>(entry.second));
  }
  EXPECT_EQ(training("a,b,y\nred,1,2\n,3,4\n", {.ignore = {"a"}}).rows().rows(), 2);
}

TEST(Columns, RowWeightsAreNoInputAndNeverNegative) {
  const Dataset data = training("a,y,w\n1,2,0\n3,4,2\n", {.weights = "w"});
  EXPECT_THAT(data.schema().inputs, ElementsAre("a"));
  EXPECT_THAT(values(data.rows().weights), ElementsAre(0, 2));
  EXPECT_THAT(values(data.same_columns(table("w,a,y\n7,1,2\n")).rows().weights), ElementsAre(7));
  EXPECT_THAT(values(data.same_columns(table("1,2,8\n")).rows().weights), ElementsAre(8));
  EXPECT_THAT(data.same_columns(table("a,y\n1,2\n")).warnings(), ElementsAre(HasSubstr("weights")));
  EXPECT_THAT([] { return training("a,y,w\n1,2,1\n3,4,-2\n", {.weights = "w"}); },
              Refuses<DataError>("line 3", "negative"));
}

TEST(Task, AClassForNearlyEveryRowDrawsAWarning) {
  std::string rows;
  for (int row = 0; row < 30; ++row) rows += "1,name" + std::to_string(row) + "\n";
  EXPECT_THAT(training("a,y\n" + rows).warnings(), ElementsAre(HasSubstr("30 classes in 30 rows")));
  EXPECT_THAT(training("a,y\n" + rows + rows).warnings(), IsEmpty());
}

TEST(Task, TextAndTwoValuesAreClassesSpeltAsGiven) {
  for (const Names& labels : {Names{"0", "1"}, Names{"-1", "+1"}, Names{"0.10", "0.90"},
                              Names{"1", "cat", "dog"}, Names{"否", "是"}}) {
    const Dataset data = training(labelled({labels.rbegin(), labels.rend()}));
    EXPECT_EQ(data.schema().classes, labels);
    EXPECT_EQ(data.rows().targets(0, 0), labels.size() - 1);
  }
}

TEST(Task, AFewRepeatedWholeValuesAskForIt) {
  const std::string grades = labelled({"10", "9", "30"}, 3);
  EXPECT_THAT([&] { return training(grades); }, Refuses<UsageError>("--task classify"));
  EXPECT_THAT(training(grades, {.task = Task::classify}).schema().classes,
              ElementsAre("9", "10", "30"));
  EXPECT_THAT(training(grades, {.task = Task::regress}).schema().classes, IsEmpty());
  EXPECT_THAT(training(labelled({"0", "1", "4", "9"})).schema().classes, IsEmpty());
  EXPECT_THAT(training(labelled({"0.5", "1", "2"}, 9)).schema().classes, IsEmpty());
}

TEST(Task, EqualNumbersAreOneClass) {
  const Dataset data = training(labelled({"1.0", "2", "1", "2e0"}));
  EXPECT_THAT(data.schema().classes, ElementsAre("1.0", "2"));
  EXPECT_THAT(values(data.rows().targets), ElementsAre(0, 1, 0, 1));
}

TEST(Task, OneHotColumnsAreClassesExceptInAnAutoencoder) {
  const std::string hot = "x,p,q\n5,0,1\n6,1,0\n";
  const Dataset data = training(hot, {.target = {"p-q"}});
  EXPECT_THAT(data.schema().classes, ElementsAre("p", "q"));
  EXPECT_THAT(values(data.rows().targets), ElementsAre(1, 0));
  EXPECT_EQ(training(hot, {.target = {"p-q"}, .inputs = {"p-q"}}).schema().task(), Task::regress);
  EXPECT_EQ(training(hot + "7,1,1\n", {.target = {"p-q"}}).schema().task(), Task::regress);
  EXPECT_THAT([&] { return data.same_columns(table(hot + "7,1,1\n")); },
              Refuses<DataError>("line 4", "one-hot"));
}

TEST(Task, OneClassAndTooManyAreRefused) {
  EXPECT_THAT([] { return training(labelled({"a", "a"})); }, Refuses<DataError>("two classes"));
  Names many;
  for (std::size_t label = 0; label <= max_classes; ++label) many.push_back(std::to_string(label));
  EXPECT_THAT([&] { return training(labelled(many), {.task = Task::classify}); },
              Refuses<DataError>("more than 4096"));
}

TEST(Matching, GoesByNameInAnyOrder) {
  const Model model = model_of(training("a,b,y\n1,2,3\n"));
  const Table other = table("note,y,b,a\nhello,3,2,1\n");
  EXPECT_THAT(values(Dataset::for_model(other, model).rows().inputs), ElementsAre(1, 2));
  EXPECT_THAT(values(Dataset::for_model(other, model, {.inputs = {"b,a"}}).rows().inputs),
              ElementsAre(1, 2));
  EXPECT_THAT(values(Dataset::for_prediction(table("b,y,a\n2,,1\n"), model).rows().inputs),
              ElementsAre(1, 2));
  EXPECT_THAT(values(Dataset::for_prediction(table(" B_ ,Ａ\n2,1\n"), model).rows().inputs),
              ElementsAre(1, 2));

  const Table renamed = table("Q,P\n2,1\n");
  EXPECT_THAT([&] { return Dataset::for_prediction(renamed, model); },
              Refuses<DataError>("called \"a\"", "--inputs"));
  EXPECT_THAT(values(Dataset::for_prediction(renamed, model, {.inputs = {"P,Q"}}).rows().inputs),
              ElementsAre(1, 2));
  EXPECT_THAT([&] { return Dataset::for_prediction(renamed, model, {.inputs = {"P"}}); },
              Refuses<UsageError>("the model has 2"));
  EXPECT_THAT([&] { return Dataset::for_prediction(table("a,b,a\n1,2,3\n"), model); },
              Refuses<DataError>("several"));
  EXPECT_THAT([&] { return Dataset::for_model(other, model, {.task = Task::classify}); },
              Refuses<UsageError>("--task"));
}

TEST(Matching, GoesByTheTrainingFilesPositionsWithoutNames) {
  for (const std::string header : {"", "y,a,skip,b,more\n"}) {
    const Model model =
        model_of(training(header + "1,2,3,4,5\n", {.target = {"1"}, .inputs = {"4,2"}}));
    for (const char* row : {"1,2,3,4,5\n", "2,3,4,5\n", "1,2,4\n", "2,4\n", "2,4,,,,\n"}) {
      EXPECT_THAT(values(Dataset::for_prediction(table(row), model).rows().inputs),
                  ElementsAre(4, 2))
          << row;
    }
    EXPECT_THAT(values(Dataset::for_model(table("1,2,4\n"), model).rows().targets), ElementsAre(1));
    EXPECT_THAT([&] { return Dataset::for_prediction(table("0,1,2,3,4,5\n"), model); },
                Refuses<DataError>("by position", "inputs 4,2, target 1"));
    EXPECT_THROW(static_cast<void>(Dataset::for_model(table("2,4\n"), model)), DataError);
    EXPECT_THAT([&] { return Dataset::for_model(table("1,2,4\n"), model, {.target = {"3"}}); },
                Refuses<UsageError>("both input and target"));
  }
}

TEST(Matching, AWidthThatFitsTwoLayoutsIsRefused) {
  const Model model = model_of(training("1,2,3\n", {.ignore = {"1"}}));
  EXPECT_THAT([&] { return Dataset::for_prediction(table("1,2\n"), model); },
              Refuses<DataError>("cannot tell"));
}

TEST(Matching, WithoutNamesNoRowIsLostOrShifted) {
  const Model words = model_of(training("red,1.5\nblue,2.5\nred,3.5\n"));
  EXPECT_THAT([&] { return Dataset::for_prediction(table("red\nblue\n"), words); },
              Refuses<DataError>("--no-header"));
  const Model numbers = model_of(training("1,2,3\n", {.target = {"1"}}));
  EXPECT_THAT([&] { return Dataset::for_prediction(table("1,2,\n"), numbers); },
              Refuses<DataError>("write NA"));
}

TEST(Columns, NotesBesideTheTableAndLateTotalsAreNoData) {
  const Dataset data = training("a,y,\n1,2.5,7\n2,3.5,\n3,4.5,\n");
  EXPECT_THAT(data.schema().targets, ElementsAre("y"));
  EXPECT_THAT(data.warnings(), ElementsAre(HasSubstr("column 3")));
  std::string rows = "k,y\n";
  for (int i = 0; i < 200; ++i) rows += "p,1.5\nq,2\n";
  TableReader reader(rows + "Total,700.00000000000000000000\n", "t", {}, rows.size());
  const Dataset first = Dataset::for_training(reader.next().value());
  EXPECT_THAT([&] { return first.next_piece(reader.next().value()); },
              Refuses<DataError>("totals"));
}

using ConvertedColumns = FolderTest;

TEST_F(ConvertedColumns, TotalsAreRefusedWithoutAHeaderToo) {
  TableReader reader("p,1.5\nq,2\np,3\nTotal,6.5\n", "t", {});
  std::string bytes;
  convert_table(reader, [&](std::string_view part) { bytes += part; });
  write("t.table", bytes);
  EXPECT_THAT([&] { return Dataset::for_training(Table::read(path("t.table"))); },
              Refuses<DataError>("totals"));
}

TEST(Columns, LiteralCopiesNoTableThatItLeavesAsItIs) {
  const Table once = table("k,y\np,1\n,2\nNA,3\n").with_literal({0});
  EXPECT_EQ(once.summary(0).words, 2);
  EXPECT_EQ(once.with_literal({0}).numbers().data, once.numbers().data);
}

TEST(Matching, RepeatedNamesFallBackOnPositions) {
  const Dataset data = training("a,a,y\n1,2,3\n");
  EXPECT_THAT(data.warnings(), ElementsAre(HasSubstr("by position")));
  EXPECT_THAT(values(Dataset::for_model(table("a,a,y\n4,5,6\n"), model_of(data)).rows().inputs),
              ElementsAre(4, 5));
  EXPECT_THAT([] { return training("a,a,y\n1,2,3\n", {.ignore = {"a"}}); },
              Refuses<UsageError>("several columns"));
}

TEST(Matching, ClassesKeepTheirNumbersAndAnUnseenOneIsNamed) {
  const Model model = model_of(training(labelled({"ant", "bee", "cat"})));
  EXPECT_THAT(values(Dataset::for_model(table(labelled({"cat", "bee"})), model).rows().targets),
              ElementsAre(2, 1));
  EXPECT_THAT([&] { return Dataset::for_model(table(labelled({"cat", "yak"})), model); },
              Refuses<DataError>("line 3", "\"yak\"", "ant, bee, cat"));
}

}  // namespace
}  // namespace vecprop
