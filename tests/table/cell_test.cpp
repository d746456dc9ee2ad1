#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <vector>

#include "engine/io/shortest.hpp"
#include "tests/table/support.hpp"

namespace vecprop {
namespace {

TEST(Cell, Quotes) {
  EXPECT_EQ(outcome("a,b\n\"x,\r\n\"\"y\"\"\",5'10\"\n"), "<a> <b> [x,\r\n\"y\"] [5'10\"] /");
  EXPECT_THAT(outcome("a,b\n1,2\n3,\"x\n4,5\n"), refused(", line 3, column 2", "quote"));
  EXPECT_THAT(outcome("a,b\n\"x\"y,2\n"), refused(", line 2, column 1", "quote"));
  EXPECT_THAT(outcome("a,\"b\n1,2\n"), refused(", line 1, column 2", "quote"));
}

TEST(Cell, WordsShareAValueOnlyIfTheyHaveOneText) {
  const Table table = parse("a\"\"b,red\n\"a\"\"b\", red \n", {.header = false});
  EXPECT_EQ(show(table), "[a\"\"b] [red] / [a\"b] [red] /");
  EXPECT_EQ(std::bit_cast<std::uint64_t>(table.numbers()(0, 1)),
            std::bit_cast<std::uint64_t>(table.numbers()(1, 1)));
  EXPECT_EQ(table.place(1, 1), "t.csv, line 2, column 2");
}

TEST(Cell, SpellingsOfNumbers) {
  EXPECT_EQ(outcome("+1,.5,-.5,5.,1E3,007,1e-999,\u22122\n"), "1 0.5 -0.5 5 1000 7 0 -2 /");
}

TEST(Cell, NothingElseIsANumber) {
  for (const std::string word :
       {"inf", "-inf", "1e999", "1e", "1.23456789e", "1.23456789e+-1", "-.2345678-", "0x10",
        "1.2.3", "--1", "+-1", "-", "+", ".", "1 000", "12%", "3kg", "2024-01-02", "none"}) {
    const Table table = parse("a,b\n1,2\n3," + word + "\n4,5\n");
    EXPECT_TRUE(std::isnan(table.numbers()(1, 1))) << word;
    EXPECT_EQ(table.text(1, 1), word);
    EXPECT_EQ(table.summary(1).words, 1) << word;
    EXPECT_EQ(table.summary(1).first_word_row, 1) << word;
  }
}

TEST(Cell, MissingMarkers) {
  const Table table = parse("a,b\n1,2\n1,\n1, NA\n1,n/a\n1,NaN\n1,NULL\n1,?\n1,#N/A\n1,\"\"\n");
  const ColumnSummary& summary = table.summary(1);
  EXPECT_EQ(summary.numbers, 1);
  EXPECT_EQ(summary.missing, 8);
  EXPECT_EQ(summary.first_missing_row, 1);
  EXPECT_EQ(summary.first_word_row, std::nullopt);
  for (std::size_t row = 1; row < 9; ++row) EXPECT_TRUE(std::isnan(table.numbers()(row, 1)));
}

TEST(Cell, NumbersHaveTheBitsThatStrtodGives) {
  std::mt19937 random(1);
  const auto digits = [&](std::size_t count) {
    std::string text;
    while (text.size() < count) text += static_cast<char>('0' + random() % 10);
    return text;
  };
  std::vector<std::string> cells;
  std::string text;
  for (int i = 0; i < 50'000; ++i) {
    std::string cell = random() % 2 == 0 ? "-" : "";
    cell += digits(1 + random() % 11);
    if (random() % 4 != 0) cell += "." + digits(random() % 20);
    if (random() % 4 == 0)
      cell += std::array{"e-", "e-0", "e+0", "E+", "e"}[random() % 5] + digits(1 + random() % 2);
    if (i % 8 == 0) {  // next to the midpoint of two doubles, where a short cut could round wrongly
      const long double midpoint = (random() * 0x1p21L + 0.5L) * 0x1p-53L;
      cell = fmt::format("{:.19f}", midpoint);
    }
    cells.push_back(cell);
    text += cell + (i % 5 == 4 ? "\n" : ",");
  }
  const Table table = parse(text);
  ASSERT_EQ(5 * table.rows(), cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    ASSERT_EQ(std::bit_cast<std::uint64_t>(table.numbers()(i / 5, i % 5)),
              std::bit_cast<std::uint64_t>(std::strtod(cells[i].c_str(), nullptr)))
        << cells[i];
  }
}

TEST(Cell, NumbersAreWrittenAsFmtWritesThem) {
  std::mt19937_64 random(1);
  std::vector<double> values = {0, -0.0, 1, 0.1, 1e-4, 1e15, 1e300, -2.2250738585072014e-308};
  for (int i = 0; i < 10'000; ++i) {
    const auto digits = static_cast<double>(random() >> random() % 64);
    const double round = digits / std::pow(10, random() % 22);
    values.insert(values.end(), {-round, std::nextafter(round, 0), std::nextafter(round, HUGE_VAL),
                                 std::ldexp(digits, -static_cast<int>(random() % 80))});
  }
  ShortestWriter writer(values);
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::array<char, number_room> text;
    const std::string right = fmt::format("{}", values[i]);
    ASSERT_EQ(std::string(text.data(), write_shortest(values[i], text.data())), right);
    if (i % 7 == 6) continue;  // a writer may be asked for only some
    ASSERT_EQ(std::string(text.data(), writer.write(i, text.data())), right);
  }
}

TEST(Cell, TheDecimalMarkMayFirstShowFarDown) {
  EXPECT_EQ(parse(repeat("1;2\n", 500) + "3;4,5\n").numbers()(500, 1), 4.5);
}

TEST(Cell, AMarkThatCouldGroupThousandsIsNotGuessed) {
  const std::string mixed = "a;b\n1,5;2\n3;1.234\n";
  EXPECT_THAT(outcome(mixed), refused(", line 3", "'1.234' has another decimal mark than '1,5'"));
  EXPECT_EQ(outcome(mixed, {.decimal = ','}), "<a> <b> 1.5 2 / 3 [1.234] /");
  EXPECT_THAT(outcome("a\tb\n8,227\t0.5\n"), refused(", line 2", "'8,227' has another"));
  EXPECT_THAT(outcome("a\tb\n1\t12,345\n"), refused(", line 2", "thousands"));
  EXPECT_THAT(outcome("a,b\n1,\"1,234\"\n"), refused(", line 2", "thousands"));
  EXPECT_EQ(outcome("a\tb\n1\t12,345\n", {.decimal = ','}), "<a> <b> 1 12.345 /");
  EXPECT_EQ(outcome("a\tb\n0,125\t12,345\n"), "<a> <b> 0.125 12.345 /");
  EXPECT_EQ(outcome("a;b\n1;12,345\n"), "<a> <b> 1 12.345 /");
}

TEST(Cell, RowsOfPlainNumbersReadAsPaddedOnesDo) {
  const std::string row = "-0,12345678,-1.234567,1234567.,5.,123456789,0.1234567,1e3,-0.0,007";
  for (const char* last :
       {"1,2,3,4,5,6,7,8,9,1x", "1,2,3,4,5,6,7,8,9,1,", "1,2", "1,2,3,4,5,6,7,8,9,-"}) {
    const std::string text = row + "\r\n" + row + "\n" + last;
    EXPECT_EQ(outcome(text), outcome(" " + text)) << last;
  }
  EXPECT_EQ(parse(row + "\n" + row).text(1, 9), "007");
}

TEST(Cell, TextAndPlaceOfEveryCellInAWideRow) {
  std::string text = "0";
  for (int column = 1; column < 20; ++column) text += fmt::format(", {}.50", column);
  const Table table = parse(text, {.header = false});
  for (std::size_t column = 1; column < 20; ++column) {
    EXPECT_EQ(table.text(0, column), fmt::format("{}.50", column));
  }
  EXPECT_EQ(table.place(0, 19), "t.csv, line 1, column 20");
  EXPECT_EQ(parse("# note\r\na,age\r\n\r\n\"x\ny\",2\r\n").place(0, 1),
            "t.csv, line 5, column 2 (age)");
}

}  // namespace
}  // namespace vecprop
