// Files of each format version, which every later release must open. They are never made again.

#include "tests/cli/program.hpp"

namespace vecprop {
namespace {

class Stored : public Program {
 protected:
  void SetUp() override {
    Program::SetUp();
    std::filesystem::copy(VECPROP_SOURCE_DIR "/tests/stored/version-1", path(""));
  }
};

TEST_F(Stored, AModelPredictsAsItDid) {
  const auto found = lines_of(ok("predict mixed.model mixed.csv"));
  const auto expected = lines_of(read("mixed-predictions.csv"));
  ASSERT_EQ(found.size(), expected.size());
  EXPECT_EQ(found[0], expected[0]);
  for (std::size_t line = 1; line < found.size(); ++line) {
    EXPECT_NEAR(std::stod(found[line]), std::stod(expected[line]), 1e-4) << "line " << line;
  }
}

TEST_F(Stored, AConvertedTableHasEveryCellOfItsText) {
  const std::string predict = "predict mixed.model --keep 1-6 ";
  const std::string found = ok(predict + "cells.table");
  EXPECT_EQ(found, ok(predict + "cells.csv --missing -999"));
  EXPECT_EQ(lines_of(found).size(), lines_of(read("cells.csv")).size());
}

TEST_F(Stored, ACheckpointResumesToTheLossOfItsRun) {
  for (const auto& [trainer, loss] :
       {std::pair{"adam", 0.7021013607}, std::pair{"lbfgs", 0.01890581721}}) {
    const Json run =
        json(fmt::format("train mixed.csv --trainer {0} --hidden 2 --epochs 30 "
                         "--precision f64 --backend scalar --checkpoint {0}.state",
                         trainer));
    EXPECT_EQ(run["resumed"], true);
    EXPECT_EQ(run["epochs"], 30);
    EXPECT_NEAR(run["loss"].get<double>() / loss, 1, 1e-6) << trainer;
  }
}

}  // namespace
}  // namespace vecprop
