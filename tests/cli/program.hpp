#pragma once

#include <fmt/core.h>
#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "engine/data/random.hpp"
#include "tests/io/folder.hpp"

namespace vecprop {

using Json = nlohmann::json;
using testing::HasSubstr;

inline std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// Runs the real program through a shell, in a folder where `classic` links to the classic data.
class Program : public FolderTest {
 protected:
  struct Outcome {
    int code;
    std::string out;
    std::string err;
  };

  void SetUp() override {
    FolderTest::SetUp();
    std::filesystem::create_symlink(VECPROP_SOURCE_DIR "/data/classic", path("classic"));
  }

  [[nodiscard]] std::string shell_line(const std::string& words) const {
    return fmt::format("cd '{}' && exec '{}' {}", path("").string(), VECPROP_PROGRAM, words);
  }

  /// Redirections among `words` overrule the capture.
  Outcome run(const std::string& words) const {
    const int status = std::system(shell_line("</dev/null >stdout 2>stderr " + words).c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("stdout"), read("stderr")};
  }

  /// The standard output of a run that must succeed.
  std::string ok(const std::string& words) const {
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.code, 0) << words << '\n' << outcome.err;
    return outcome.out;
  }

  Json json(const std::string& words) const { return Json::parse(ok(words + " --json")); }

  void fails(int code, const std::string& words, const std::string& message) const {
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.code, code) << words;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << words;
  }

  /// Columns a, b and y, where y is `labels[k]` in a cluster around a = k.
  void write_clusters(const std::string& name, const std::vector<std::string>& labels,
                      std::size_t rows_each = 40) const {
    Random random(1);
    std::string text = "a,b,y\n";
    for (std::size_t row = 0; row < labels.size() * rows_each; ++row) {
      const std::size_t label = row / rows_each;
      const double a = static_cast<double>(label) + random.uniform(-0.2, 0.2);
      text += fmt::format("{},{},{}\n", a, random.uniform(0, 1), labels[label]);
    }
    write(name, text);
  }
};

}  // namespace vecprop
