// Inputs that are expanded as they are read must act as a matrix of the same values does.

#include <fmt/core.h>

#include <fstream>

#include "tests/columns/support.hpp"
#include "vecprop/files.hpp"
#include "vecprop/train.hpp"

namespace vecprop {
namespace {

/// Every kind of column, and more neighbouring numbers than are transposed at once.
std::string every_kind(int rows, bool all_targets, int kinds = 5) {
  std::string text = "kind,stamp,day,n0,n1,n2,n3,n4,n5,n6,n7,n8,n9,y,side,w\n";
  for (int row = 0; row < rows; ++row) {
    const auto unless = [&](int gaps, const auto& cell) {
      return row % gaps == 0 ? "," : fmt::format("{},", cell);
    };
    text += unless(7, fmt::format("kind {}", row * row % 11 % kinds));
    text += fmt::format("{},", 1e9 + row % 13);
    text += unless(9, fmt::format("2024-03-{:02}", 1 + row % 28));
    for (int i = 0; i < 10; ++i) {
      text += i % 3 == 0 ? unless(4 + i, row * i % 17) : fmt::format("{},", row * i % 19 / 8.0);
    }
    text += all_targets ? fmt::format("{},", row % 23 / 7.0) : unless(6, row % 23 / 7.0);
    text += fmt::format("{},{}\n", row % 3 == 0 ? "left" : "right", row % 5 / 3.0);
  }
  return text;
}

const ColumnOptions every_role{.target = {"y"}, .weights = "w"};

class Expanded {
 public:
  explicit Expanded(const MatrixView& inputs) : values_(values(inputs)) {
    std::ranges::replace(values_, gap, std::nan(""));
    view = {values_.data(), inputs.rows, inputs.columns};
    view.gaps = inputs.gaps;
  }

  MatrixView view;

 private:
  std::vector<double> values_;
};

TEST(Assembly, TrainsToTheBytesOfAMatrix) {
  const std::vector<TrainOptions> runs = {
      {.hidden = {{3}}, .trainer = Trainer::adam, .batch = 40, .epochs = 2},
      {.hidden = {{3}}, .scale = Scale::none, .trainer = Trainer::adam, .epochs = 1},
      {.hidden = {{3}}, .scale = Scale::minmax, .trainer = Trainer::online, .epochs = 1},
      {.hidden = {{3}}, .precision = Precision::f64, .trainer = Trainer::lbfgs, .epochs = 2}};
  for (const bool all_targets : {true, false}) {
    const Dataset data = training(every_kind(300, all_targets), every_role);
    ASSERT_NE(data.rows().inputs.assembly, nullptr);
    const Expanded matrix(data.rows().inputs);
    RowSource same = data.rows();
    same.inputs = matrix.view;
    for (const TrainOptions& options : runs) {
      EXPECT_EQ(encode_model(train({data.rows(), data.schema()}, options).model),
                encode_model(train({same, data.schema()}, options).model));
    }
  }
}

TEST(Assembly, CountsUnseenCategoriesAlikeOnAnyThreads) {
  const Model model = model_of(training("c,y\ntea,0.5\nmilk,1.5\ntea,2.5\n"));
  std::string text = "c\n";
  for (int row = 0; row < 9000; ++row) text += row % 3 < 2 ? "tea\n" : fmt::format("new {}\n", row);
  for (const std::size_t threads : {1, 3}) {
    EXPECT_THAT(
        Dataset::for_prediction(Table::parse(text, "t", {.threads = threads}), model).notes(),
        ElementsAre(HasSubstr("c (3000, such as 'new 2')")));
  }
}

TEST(Assembly, PredictsTheBitsOfAMatrixOnEveryBackend) {
  const Dataset data = training(every_kind(60, true, 3), every_role);
  const Model trained = train({data.rows(), data.schema()}, {.hidden = {{5}}, .epochs = 1}).model;
  const Dataset later = Dataset::for_prediction(table(every_kind(300, true)), trained);
  ASSERT_THAT(later.notes().back(), HasSubstr("unseen categories"));
  const Expanded matrix(later.rows().inputs);
  for (const Backend backend : available_backends()) {
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      const Model model = trained.with_precision(precision);
      for (const std::size_t count : {1, 2, 17, 293}) {
        const MatrixView inputs = later.rows().inputs.slice(7, count);
        EXPECT_EQ(model.predict(inputs, {backend}),
                  model.predict(matrix.view.slice(7, count), {backend}));
        EXPECT_EQ(model.derivatives(inputs, {backend}),
                  model.derivatives(matrix.view.slice(7, count), {backend}));
      }
    }
  }
}

using ConvertedAssembly = FolderTest;

TEST_F(ConvertedAssembly, HasTheValuesOfItsTextAndCopiesNoNumbers) {
  const std::string text = every_kind(5000, true);
  TableReader reader(text, "t", {});
  std::string bytes;
  convert_table(reader, [&](std::string_view part) { bytes += part; });
  write("t.table", bytes);
  const Table mapped = Table::read(path("t.table"), {.threads = 3});
  for (const ColumnOptions& options :
       {every_role, ColumnOptions{.target = {"side"}}, ColumnOptions{.inputs = {"n2,stamp,n1"}}}) {
    const Dataset data = Dataset::for_training(mapped, options);
    const Dataset parsed = training(text, options);
    EXPECT_NE(data.rows().inputs.assembly, nullptr);
    EXPECT_EQ(data.schema(), parsed.schema());
    EXPECT_EQ(values(data.rows().inputs), values(parsed.rows().inputs));
    EXPECT_EQ(values(data.rows().targets), values(parsed.rows().targets));
  }
}

/// The most memory that the process has held since the last call.
std::size_t peak_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  std::size_t kib = 0;
  status >> kib;
  std::ofstream("/proc/self/clear_refs") << 5;
  return kib * 1024;
}

TEST(Assembly, TakesNoMemoryForEachCategoryOfEachRow) {
  constexpr std::size_t rows = 16'000;
  std::string text = "shop,y\n";
  for (std::size_t row = 0; row < rows; ++row) {
    text += fmt::format("s{},{}.5\n", row % max_categories, row % 50);
  }
  const Table cells = Table::parse(text, "t.csv", {.threads = 1});
  static_cast<void>(peak_bytes());
  const std::size_t before = peak_bytes();
  ASSERT_GT(before, 0);
  const Dataset data = Dataset::for_training(cells);
  ASSERT_EQ(data.schema().inputs.size(), max_categories);
  const TrainOptions options{
      .hidden = {{1}}, .scale = Scale::standard, .trainer = Trainer::adam, .epochs = 1};
  EXPECT_GT(train({data.rows(), data.schema()}, options, {.threads = 1}).loss, 0);
  // A matrix of the inputs would take 8 bytes for each.
  EXPECT_LT(peak_bytes(), before + 2 * rows * max_categories);
}

}  // namespace
}  // namespace vecprop
