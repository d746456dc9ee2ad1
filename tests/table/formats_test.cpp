#include <sys/resource.h>

#include <cstdint>

#include "engine/data/random.hpp"
#include "engine/table/cells.hpp"
#include "engine/table/memory.hpp"
#include "tests/io/folder.hpp"
#include "tests/table/makers.hpp"
#include "tests/table/support.hpp"

namespace vecprop {
namespace {

using testing::HasSubstr;

constexpr double gap = std::numeric_limits<double>::quiet_NaN();

TEST(Fann, RowsStandOnTwoLinesOrOne) {
  for (const char* text : {"2 2 1\n1 2\n3\n4 5\n6\n", "2 2 1 \r\n1 2 \r\n3 \r\n\r\n4\t5\r\n6",
                           "2 2 1\n1 2 3\n4 5 6\n"}) {
    EXPECT_EQ(outcome(text), "1 2 3 / 4 5 6 /") << text;
  }
  EXPECT_EQ(outcome("1 3 3\n1 2 3\n4 5 6\n"), "1 2 3 4 5 6 /");
  EXPECT_EQ(parse("2 2 1\n1 2\n3\n4 x\n6\n").place(1, 1), "t.csv, line 4, column 2");
}

TEST(Fann, ATableOfThreeWholeNumbersIsNone) {
  EXPECT_EQ(outcome("5 2 1\n1 2 3\n4 5 6\n"), "5 2 1 / 1 2 3 / 4 5 6 /");
  EXPECT_EQ(outcome("1 2 1\n1 2 3\n", {.separator = ' '}), "1 2 1 / 1 2 3 /");
}

TEST(Fann, TheFirstLineMustBeTrue) {
  EXPECT_THAT(outcome("3 2 1\n1 2\n3\n"), refused("", "has 1 rows, but its first line says 3"));
  EXPECT_THAT(outcome("1 2 1\n1 2\n3\n4 5\n6\n"), refused("", "has more rows"));
  EXPECT_THAT(outcome("3 2 1\n1 2\n3\n4\n6\n7 8\n9\n"), refused(", line 4", "2 inputs"));
}

TEST(Npy, EveryPlainTypeOrderAndShape) {
  const std::string right = "1 2 / 3 -4 /";
  EXPECT_EQ(outcome(npy_of<double>("<f8", "(2, 2)", {1, 2, 3, -4})), right);
  EXPECT_EQ(outcome(npy_of<float>("<f4", "(2, 1, 2)", {1, 2, 3, -4})), right);
  EXPECT_EQ(outcome(npy_of<double>("<f8", "(2, 2)", {1, 3, 2, -4}, true)), right);
  EXPECT_EQ(outcome(npy_of<std::int64_t>("<i8", "(2L, 2L)", {1, 2, 3, -4})), right);
  EXPECT_EQ(outcome(npy_of<std::uint16_t>(">i2", "(2,2)", {0x100, 0x200, 0x300, 0xFCFF})), right);
  EXPECT_EQ(outcome(npy_of<std::uint8_t>("|u1", "(2,)", {255, 0})), "255 / 0 /");
}

TEST(Npy, NanIsMissingAndInfinityAWord) {
  const std::string file = npy_of<double>("<f8", "(4,)", {-gap, HUGE_VAL, -999, 1});
  EXPECT_EQ(parse(file).summary(0).missing, 1);
  EXPECT_EQ(parse(file).summary(0).first_word_row, 1);
  EXPECT_EQ(parse(file).place(1, 0), "t.csv, row 2, column 1");
  EXPECT_EQ(outcome(file, {.missing = {"-999"}}), "[] / inf / [] / 1 /");
}

TEST(Npy, WhatCannotBeRead) {
  const std::vector<double> four = {1, 2, 3, 4};
  EXPECT_THAT(outcome(npy_of("<f8", "(3, 2)", four)), refused("", "cut short"));
  EXPECT_THAT(outcome(npy_of("<f8", "(2305843009213693954, 2)", four)), refused("", "cut short"));
  EXPECT_THAT(outcome(npy_of("<f8", "(1, 2)", four)), refused("", "more follows"));
  EXPECT_THAT(outcome(npy_of("<c16", "(2,)", four)), refused("", "astype"));
  EXPECT_THAT(outcome(npy_of("<f8", "(1, 2000, 2000)", four)), refused("", "1000000 columns"));
  EXPECT_THAT(outcome(npy_of("<f8", "(1, 2, 2)", four, true)), refused("", "reshape"));
  EXPECT_THAT(outcome(npy_of<double>("<f8", "(0, 2)", {})), refused("", "is empty"));
}

TEST(Converted, KeepsNamesWordsGapsAndPrecision) {
  const std::string file = converted("a,b\n0.1,\"x,y\"\n-,z\n3,\"x,y\"\n", {.missing = {"-"}});
  EXPECT_EQ(outcome(file), "<a> <b> 0.1 [x,y] / [-] [z] / 3 [x,y] /");
  EXPECT_EQ(outcome(file, {.missing = {"z", "3"}}), "<a> <b> 0.1 [x,y] / [-] [z] / [3] [x,y] /");
  EXPECT_EQ(parse(file, {.missing = {"z", "3"}}).summary(0).missing, 2);
  EXPECT_EQ(converted(file), file);
  EXPECT_EQ(parse(converted(npy_of<float>("<f4", "(1,)", {2}))).numbers().precision,
            Precision::f32);
  EXPECT_THAT(outcome(file.substr(0, file.size() - 1)), refused("", "cut short"));
  EXPECT_THAT(outcome(file.substr(0, 64) + file.substr(72)), refused("", "damaged"));
}

TEST(Converted, KeepsTheSpellingOfEveryCell) {
  const std::vector<std::string> odd = {"007",
                                        "01",
                                        "12345678901234567891",
                                        "+5",
                                        ".5",
                                        "5.",
                                        "-0",
                                        "-0.00",
                                        "1e3",
                                        "1e-05",
                                        "0.00001",
                                        "0.0001",
                                        "1.5",
                                        "1.50",
                                        "1.500",
                                        "100",
                                        "12345678",
                                        "123456789",
                                        "012345678",
                                        "12345678.50",
                                        "12345678.1234567",
                                        "99999999.99999999",
                                        "0.123456780",
                                        "2.50e0",
                                        "2.50 kg",
                                        " 2.50 ",
                                        "\"2.50\"",
                                        "NA",
                                        "",
                                        "x",
                                        "0.10000000000000001",
                                        "0.30000000000000004",
                                        "1000000000000000",
                                        "10000000000000000"};
  Random random(1);
  std::string text = "a;b;c;d\n";
  for (int row = 0; row < 600; ++row) {
    const auto cell = [&](const std::string& usual) {
      const bool plain = row < 260 || row / 50 == 9 || random.bits() % 4 != 0;
      return plain ? usual : odd[random.bits() % odd.size()];
    };
    text += fmt::format("{};{};{};{}\n", cell(std::to_string(row)), cell("2.50"), cell("3.0"),
                        cell(fmt::format("{}", random.uniform(-1, 1))));
  }
  std::string commas = text;
  std::ranges::replace(commas, '.', ',');
  for (const std::string& bytes : {text, commas, std::string("2 2 1\n01 1.0\n+1\n2 2.50\n?\n"),
                                   std::string("a,b\n\"1,5\",2\n3,4\n5,06\n")}) {
    const Table table = parse(bytes);
    const Table copy = parse(converted(converted(bytes, {}, 300), {}, 300));
    for (std::size_t row = 0; row < table.rows(); ++row) {
      for (std::size_t column = 0; column < table.columns(); ++column) {
        ASSERT_EQ(copy.text(row, column), table.text(row, column)) << row << ' ' << column;
      }
    }
  }
}

TEST(Converted, KeepsLongNumbersThatAreNotTheShortest) {
  Random random(1);
  std::string text = "1\n";
  for (int i = 0; i < 2000; ++i) {
    const double value = random.uniform(-1, 1) * std::pow(10, i % 22 - 5);
    std::string near = fmt::format("{}", value);
    near.back() = static_cast<char>('0' + i % 10);
    text +=
        fmt::format("{0}\n{0:.15g}\n{0:.16g}\n{0:.17g}\n{0:.19f}\n{0:.18e}\n{1}\n", value, near);
  }
  const Table table = parse(text);
  const Table copy = parse(converted(text));
  for (std::size_t row = 0; row < table.rows(); ++row) {
    ASSERT_EQ(copy.text(row, 0), table.text(row, 0));
  }
}

TEST(Converted, NumbersThatAreWrittenAlikeTakeNoRoomForTheirSpelling) {
  const std::string row = "12;1,50;3,0;0,30000000000000004;\n-7;0,00;3,25;1e-07;\n";
  EXPECT_EQ(converted(repeat(row, 11)).size() - converted(row).size(), 20 * 4 * sizeof(double));
  EXPECT_EQ(parse(converted(row)).cells().empty_columns, 1);
}

TEST(Converted, EachRunOfRowsHasItsOwnTexts) {
  std::string text;
  for (int row = 0; row < 40; ++row)
    text += repeat("1,", 2000) + fmt::format("w{},0{}\n", row % 7, row);
  const Table table = parse(converted(text, {.header = false}));
  for (int row = 0; row < 40; ++row) {
    EXPECT_EQ(table.text(row, 2000), fmt::format("w{}", row % 7));
    EXPECT_EQ(table.text(row, 2001), fmt::format("0{}", row));
  }
}

TEST(Converted, AWordOfAnEarlierPieceIsNotStoredAgain) {
  const auto file_of = [](std::size_t rows) {
    return converted("a,b\n" + repeat("red,1\n", rows), {}, 1000);
  };
  EXPECT_EQ(file_of(1000).size() - file_of(500).size(), 500 * 2 * sizeof(double));
  EXPECT_EQ(parse(file_of(1000)).text(999, 0), "red");
}

TEST(Converted, KeepsIdentifiers) {
  std::string text = "id,y\n";
  for (int row = 0; row < 600; ++row) text += fmt::format("no. {},1\n", row % 400);
  EXPECT_EQ(outcome(converted(text)), outcome(text));
}

TEST(Converted, TextsBeyondMemoryGoThroughAFile) {
  std::string text = "id,y\n";
  for (int row = 0; row < 300; ++row) text += fmt::format("{:x<10000},1\n", row);
  const Table table = parse(converted(text));
  for (const int row : {0, 150, 299}) EXPECT_EQ(table.text(row, 0), fmt::format("{:x<10000}", row));
}

TEST(Converted, AColumnThatStartsLateIsNotLost) {
  EXPECT_THAT([] { return converted(repeat("1,2,\n", 500) + "3,4,5\n", {}, 64); },
              Refuses<DataError>("column 3 has no name"));
}

const std::string two_rows =
    R"(<row r="3"><c r="B3" t="s"><v>0</v></c><c t="s"><v>1</v></c></row>)"
    R"(<row><c r="B4"><v>0.10000000000000001</v></c><c r="C4"><f>1+1</f><v>2</v></c></row>)";
const std::string note = R"(<row><c t="inlineStr"><is><t>see "S2"</t></is></c></row>)";

TEST(Workbook, CellsKeepTheirPlaces) {
  const Table table = parse(zip_of(workbook_of({note + two_rows})));
  EXPECT_EQ(show(table), "<> <a> <b c> [] 0.1 2 /");
  EXPECT_EQ(table.place(0, 1), "t.csv (S1), line 4, column 2 (a)");
}

TEST(Workbook, DatesTimesAndOtherTypes) {
  const std::string row =
      R"(<row><c s="1"><v>45322</v></c><c s="2"><v>0.75</v></c><c s="3"><v>45322.5</v></c>)"
      R"(<c s="4"><v>3</v></c><c t="b"><v>1</v></c><c t="e"><v>#DIV/0!</v></c></row>)";
  EXPECT_EQ(outcome(zip_of(workbook_of({row})), {.header = false}),
            "[2024-01-31] [18:00:00.000] [2024-01-31 12:00:00.000] 3 [TRUE] [#DIV/0!] /");
  EXPECT_THAT(outcome(zip_of(workbook_of({row}, R"(date1904="true")")), {.header = false}),
              testing::StartsWith("[2028-02-01]"));
}

TEST(Workbook, TheSheetIsTheOnlyOneWithDataOrElseNamed) {
  EXPECT_EQ(parse(zip_of(workbook_of({note, two_rows, "", note}))).source(), "t.csv (S2)");
  const std::string book = zip_of(workbook_of({two_rows, note, two_rows}));
  EXPECT_THAT([&] { return parse(book); },
              Refuses<UsageError>(R"("S1" (2 rows of 3 columns), "S3")", "--sheet"));
  EXPECT_EQ(parse(book, {.sheet = "S3"}).source(), "t.csv (S3)");
  EXPECT_EQ(parse(book, {.sheet = "1"}).source(), "t.csv (S1)");
  EXPECT_THAT([&] { return parse(book, {.sheet = "S9"}); }, Refuses<UsageError>("S1, S2, S3"));
}

TEST(Workbook, ALargeSheetIsReadInRunsOfRows) {
  std::string rows;
  for (int row = 0; row < 3000; ++row) {
    rows += fmt::format("<x:row><x:c><x:v>{}</x:v></x:c><x:c><x:v>0.5</x:v></x:c></x:row>", row);
  }
  Parts parts = workbook_of({"", ""});
  parts["xl/S1.xml"] = "<x:w><x:sheetData\n>" + rows + "</x:sheetData><a:row>7</a:row>" +
                       repeat("<m/>", 40'000) + "</x:w>";
  parts["xl/S2.xml"] = "<w><sheetData/></w>";
  std::string book = zip_of(parts);
  const Table table = parse(book);
  ASSERT_EQ(table.rows(), 3000);
  for (std::size_t row = 0; row < table.rows(); ++row) ASSERT_EQ(table.numbers()(row, 0), row);
  book[book.find(">2999<") + 1] = '3';
  EXPECT_THAT(outcome(book), HasSubstr("xl/S1.xml is damaged"));
  parts["xl/S1.xml"].resize(100'000);
  EXPECT_THAT(outcome(zip_of(parts)), HasSubstr("xl/S1.xml has no whole sheetData"));
}

TEST(Workbook, MayHaveItsSizesInZip64Fields) {
  EXPECT_EQ(outcome(zip_of(workbook_of({two_rows}), 0, true)),
            outcome(zip_of(workbook_of({two_rows}))));
}

TEST(Workbook, WhatCannotBeRead) {
  const std::string book = zip_of(workbook_of({two_rows}));
  std::string altered = book;
  altered[book.find("0.1000")] = '7';
  EXPECT_THAT(outcome(altered), HasSubstr("xl/S1.xml is damaged"));
  EXPECT_THAT(outcome(book.substr(0, 500)), HasSubstr("cut short"));
  EXPECT_THAT(outcome(zip_of({{"a.csv", "1"}})), HasSubstr("no .xlsx workbook"));
  EXPECT_THAT(outcome("\xD0\xCF\x11\xE0"), HasSubstr(".xls"));
  EXPECT_THAT(outcome(zip_of(workbook_of({"<row><c><v>1</v></c><c><f>A1</f></c></row>"}))),
              HasSubstr("row 1, column 2 of \"S1\" has no stored value"));
}

TEST(Limits, AreRefusedBeforeTheMemoryIsTaken) {
  EXPECT_THAT(outcome(zip_of(workbook_of({two_rows}), 1 << 30)), HasSubstr("more than 512 MiB"));
  const std::string sparse =
      R"(<row><c r="XFD1"><v>1</v></c></row>)" + repeat("<row><c><v>1</v></c></row>", 33'000);
  EXPECT_THAT(outcome(zip_of(workbook_of({sparse}))), HasSubstr("512 MiB of text"));
  EXPECT_THAT(outcome("a,b\n1," + std::string((1 << 20) + 1, 'x')),
              refused(", line 2, column 2", "longer than 1 MiB"));
}

TEST(Markers, AreWordsOrValues) {
  EXPECT_EQ(outcome("-,-9.0\n1,-9\n2,3\n", {.missing = {"-", "-9"}}),
            "[-] [-9.0] / 1 [-9] / 2 3 /");
  EXPECT_EQ(parse("1 1 1\n-\n-9\n", {.missing = {"-", "-9"}}).summary(1).missing, 1);
}

/// As `outcome`, from pieces of so many bytes.
std::string in_pieces(const std::string& bytes, std::size_t size, const ReadOptions& options = {}) {
  try {
    TableReader reader(bytes, "t.csv", options, size);
    std::string shown = show(reader.next().value());
    std::size_t pieces = 1;
    for (; const std::optional<Table> piece = reader.next(); ++pieces) {
      const std::string more = show(*piece);
      shown += ' ' + more.substr(piece->has_header() ? more.rfind("> ") + 2 : 0);
    }
    EXPECT_GT(pieces, 1);
    return shown;
  } catch (const DataError& error) {
    return std::string("error: ") + error.what();
  }
}

TEST(Pieces, GiveTheRowsAndTheFaultsOfTheWholeFile) {
  const std::string quoted = "a;b\r\n" + repeat("1,5;\"x\r\n\"\"\n2;y\"\r\n\r\n2;é\r", 80);
  const std::string fann = "300 2 1\n" + repeat("1 2.5\r\n3\r\n", 299);
  const std::string chinese = "a,b\n" + repeat("1,\xCA\xC7\xB7\xF1\n", 300);
  for (const std::size_t size : {1, 7, 100}) {
    for (const std::string& bytes :
         {quoted, quoted + "3\n", quoted + "3;\"open\n4;5\n", quoted + "3;\xFF", fann + "4 5\n6",
          fann + "4\n6\n", converted(quoted), npy_of("<i4", "(50,)", std::vector<int>(50, 3))}) {
      EXPECT_EQ(in_pieces(bytes, size), outcome(bytes));
    }
    for (const std::string& bytes : {chinese, chinese + "2,\xCA"}) {
      EXPECT_EQ(in_pieces(bytes, size, {.encoding = "gbk"}), outcome(bytes, {.encoding = "gbk"}));
    }
  }
}

TEST(Pieces, TheFirstFractionSettlesTheDecimalMark) {
  const std::string text = repeat("1;2\n", 500) + "3;4,5\n";
  EXPECT_EQ(in_pieces(text, 64), outcome(text));
  EXPECT_THAT(in_pieces("1;2.5\n" + text, 64), refused(", line 502", "than '2.5' on line 1"));
  EXPECT_THAT(in_pieces(repeat("1\t2\n", 500) + "3\t4,500\n", 64),
              refused(", line 501", "thousands"));
  EXPECT_EQ(in_pieces(text, 64, {.decimal = ','}), outcome(text));
}

TEST(Pieces, OnlyTheWholeLengthTellsFannsDataFromThreeColumns) {
  const std::string rows = repeat("4 5 6\n", 500);
  for (const char* first : {"1700000000 2 1\n", "499 2 1\n", "501 2 1\n", "251 3 3\n"}) {
    EXPECT_EQ(in_pieces(first + rows, 64), outcome(first + rows, {.separator = ' '})) << first;
  }
  EXPECT_EQ(in_pieces("500 2 1\n" + rows, 64), outcome(rows));
}

using Memory = FolderTest;

TEST_F(Memory, IsTheLeastThatTheMachineAndItsControlGroupsHaveLeft) {
  for (const char* folder : {"proc/self", "sys/fs/cgroup/a/b", "sys/fs/cgroup/memory"}) {
    std::filesystem::create_directories(path(folder));
  }
  write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n");
  EXPECT_EQ(table::available_memory(path("")), 8'192'000);
  write("proc/self/cgroup", "0::/a/b\n");
  write("sys/fs/cgroup/a/b/memory.max", "max\n");
  write("sys/fs/cgroup/a/memory.max", "5000\n");
  write("sys/fs/cgroup/a/memory.stat", "anon 1000\nfile 3000\n");
  EXPECT_EQ(table::available_memory(path("")), 4000);
  write("proc/self/cgroup", "4:memory:/docker/x\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "3000\n");
  EXPECT_EQ(table::available_memory(path("")), 3000);
}

TEST_F(Memory, IsNoMoreThanAUlimitLeaves) {
  std::filesystem::create_directories(path("proc/self"));
  write("proc/meminfo", "MemAvailable: 8000 kB\n");
  write("proc/self/status", fmt::format("VmData: {} kB\n", (std::size_t{1} << 40) - 3));
  rlimit old{};
  ASSERT_EQ(getrlimit(RLIMIT_DATA, &old), 0);
  const rlimit lower{rlim_t{1} << 50, old.rlim_max};  // far above what a sanitizer reserves
  setrlimit(RLIMIT_DATA, &lower);
  rlimit now{};
  ASSERT_EQ(getrlimit(RLIMIT_DATA, &now), 0);
  if (now.rlim_cur != lower.rlim_cur) GTEST_SKIP() << "a hard limit or an emulator keeps the limit";
  EXPECT_EQ(table::available_memory(path("")), 3 * 1024);
  setrlimit(RLIMIT_DATA, &old);
}

TEST_F(Memory, ALargeCopyOfAMappedTableLiesInAFileWithoutAName) {
  constexpr std::size_t bytes = 33 << 20;
  ASSERT_EQ(setenv("TMPDIR", path("room").c_str(), 1), 0);
  EXPECT_THAT([] { return table::make_room(bytes, true); }, Refuses<DataError>("Set TMPDIR"));
  EXPECT_NE(table::make_room(bytes, false), nullptr);
  std::filesystem::create_directory(path("room"));
  const std::shared_ptr<void> room = table::make_room(bytes, true);
  EXPECT_THAT(read_file("/proc/self/maps"), HasSubstr("/room/vecprop-"));
  EXPECT_TRUE(std::filesystem::is_empty(path("room")));
  unsetenv("TMPDIR");
}

}  // namespace
}  // namespace vecprop
