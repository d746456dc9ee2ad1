#include <random>

#include "tests/table/support.hpp"

namespace vecprop {
namespace {

TEST(Blocks, QuotedLineBreaksAndBlankLinesAtAnyThreadCount) {
  constexpr std::size_t rows = 40'000;
  // Notes whose lines look like rows, ragged rows and open quotes; one is longer than a block.
  const auto note = [](std::size_t row) {
    return "x" + repeat("\n7,8,9\n,\n1", row == 20'000 ? 60'000 : row % 5);
  };
  std::string text = "id,note,value\r\n";
  for (std::size_t row = 0; row < rows; ++row) {
    const char* value = row % 9'000 == 8'999 ? "NA" : row == 30'000 ? "5\"" : "0.5";
    text += fmt::format("{},\"{}\n\",{}\r\n{}", row, note(row), value, row % 7 == 0 ? "\r\n" : "");
  }
  for (const std::size_t threads : {1, 2, 3, 8}) {
    const Table table = parse(text, {.threads = threads});
    ASSERT_EQ(table.rows(), rows);
    for (std::size_t row = 0; row < rows; ++row) {
      ASSERT_EQ(table.numbers()(row, 0), row);
      ASSERT_EQ(table.text(row, 1), note(row) + "\n");
    }
    const ColumnSummary& summary = table.summary(2);
    EXPECT_EQ(summary.numbers, rows - 5);
    EXPECT_EQ(summary.missing, 4);
    EXPECT_EQ(summary.first_missing_row, 8'999);
    EXPECT_EQ(summary.first_word_row, 30'000);
  }
}

TEST(Blocks, TheFirstFaultIsTheOneReported) {
  const std::string good = repeat("1.5,2.5\n", 50'000);
  const std::string text = good + "3\n" + good + "4\n";
  for (const std::size_t threads : {1, 8}) {
    EXPECT_THAT(outcome(text, {.threads = threads}), refused(", line 50001", "1 cell"));
  }
}

TEST(Blocks, BlankLinesUnderAWideRowTakeLittleMemory) {
  const Table table = parse(repeat("1,", 49'999) + "1" + std::string(1'000'000, '\n'));
  EXPECT_EQ(table.rows(), 1);
  EXPECT_EQ(table.columns(), 50'000);
}

TEST(Blocks, AnyShortTextIsRefusedOrAccountsForEveryCell) {
  const std::string letters = "0112a,,;;\t |\"#.-\n\n\r";
  std::mt19937 random(2);
  int tables = 0;
  for (int i = 0; i < 20'000; ++i) {
    std::string text(random() % 24, ' ');
    for (char& c : text) c = letters[random() % letters.size()];
    if (outcome(text).starts_with("error: t.csv")) continue;
    ++tables;
    const Table table = parse(text);
    for (std::size_t column = 0; column < table.columns(); ++column) {
      std::size_t numbers = 0;
      for (std::size_t row = 0; row < table.rows(); ++row) {
        if (std::isnan(table.numbers()(row, column))) continue;
        ++numbers;
        ASSERT_THAT(table.text(row, column), testing::ContainsRegex("[012]")) << text;
      }
      ASSERT_EQ(table.summary(column).numbers, numbers) << text;
    }
  }
  EXPECT_GT(tables, 1'000);
}

}  // namespace
}  // namespace vecprop
