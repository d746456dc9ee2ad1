#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>

#include "tests/io/folder.hpp"
#include "vecprop/error.hpp"
#include "vecprop/files.hpp"

namespace {
bool as_on_nfs = false;
std::atomic<bool> next_sync_fails = false;
}  // namespace

// The linker sends the library's calls of `open` here.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __wrap_open(const char* name, int flags, mode_t mode) {
  if (!as_on_nfs || (flags & O_TMPFILE) != O_TMPFILE) return ::openat(AT_FDCWD, name, flags, mode);
  errno = EOPNOTSUPP;
  return -1;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __wrap_fdatasync(int descriptor) {
  if (!next_sync_fails.exchange(false)) return ::fsync(descriptor);
  errno = EIO;
  return -1;
}

namespace vecprop {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using OutputFiles = FolderTest;

void put(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

TEST_F(OutputFiles, TheOldFileStaysUntilTheCommit) {
  write("out", "old");
  OutputFile file(path("out"));
  EXPECT_THAT(files(), ElementsAre("out"));
  file.write("ne");
  file.write("w");
  EXPECT_EQ(read("out"), "old");
  file.commit();
  EXPECT_EQ(read("out"), "new");
  EXPECT_THAT(files(), ElementsAre("out"));
}

TEST_F(OutputFiles, WithoutACommitNothingChanges) {
  write("out", "old");
  OutputFile(path("out")).write("new");
  OutputFile(path("other")).write("new");
  EXPECT_EQ(read("out"), "old");
  EXPECT_THAT(files(), ElementsAre("out"));
}

TEST_F(OutputFiles, AKillWouldLeaveNothingBehind) {
  const int trial = ::open(path("").c_str(), O_WRONLY | O_TMPFILE, 0600);
  if (trial < 0) GTEST_SKIP() << "this file system has no files without a name";
  ::close(trial);
  OutputFile file(path("out"));
  file.write("half");
  EXPECT_THAT(files(), testing::IsEmpty());
}

TEST_F(OutputFiles, WhereEveryFileNeedsANameItIsAHiddenOne) {
  write("out", "old");
  as_on_nfs = true;
  OutputFile(path("out")).write("dropped");
  OutputFile file(path("out"));
  EXPECT_THAT(files(), ElementsAre("out"));
  file.write("new");
  as_on_nfs = false;
  EXPECT_THAT(files(), testing::UnorderedElementsAre("out", testing::StartsWith(".vecprop-")));
  EXPECT_EQ(read("out"), "old");
  file.commit();
  EXPECT_EQ(read("out"), "new");
  EXPECT_THAT(files(), ElementsAre("out"));
}

TEST_F(OutputFiles, ADiskErrorWhileALargeFileGrowsLeavesTheOldOne) {
  const std::string piece(1 << 20, 'x');
  const auto put_pieces = [&](int count) {
    OutputFile file(path("out"));
    for (int i = 0; i < count; ++i) file.write(piece);
    file.commit();
  };
  put_pieces(5);
  next_sync_fails = true;
  EXPECT_THAT([&] { put_pieces(9); },
              testing::ThrowsMessage<DataError>(testing::HasSubstr("Input/output error")));
  EXPECT_EQ(fs::file_size(path("out")), 5 * piece.size());
  EXPECT_THAT(files(), ElementsAre("out"));
}

TEST_F(OutputFiles, APrivateFileStaysPrivate) {
  write("out", "old");
  const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path("out"), mode);
  put(path("out"), "new");
  EXPECT_EQ(fs::status(path("out")).permissions(), mode);
}

TEST_F(OutputFiles, LinksAreFollowedAndKept) {
  fs::create_directory(path("store"));
  fs::create_symlink("store/real", path("near"));
  fs::create_symlink("near", path("far"));
  for (const char* bytes : {"while the link dangles", "and afterwards"}) {
    put(path("far"), bytes);
    EXPECT_EQ(read("store/real"), bytes);
    EXPECT_TRUE(fs::is_symlink(path("far")) && fs::is_symlink(path("near")));
  }
}

TEST_F(OutputFiles, ANamedPipeIsWrittenAndKept) {
  ASSERT_EQ(::mkfifo(path("pipe").c_str(), 0600), 0);
  const int reader = ::open(path("pipe").c_str(), O_RDONLY | O_NONBLOCK);
  put(path("pipe"), "abc");
  std::array<char, 8> bytes{};
  EXPECT_EQ(::read(reader, bytes.data(), bytes.size()), 3);
  ::close(reader);
  EXPECT_STREQ(bytes.data(), "abc");
  EXPECT_TRUE(fs::is_fifo(path("pipe")));
}

TEST_F(OutputFiles, AnOpenDescriptorIsWrittenWhereItStands) {
  write("log", "first ");
  const int log = ::open(path("log").c_str(), O_WRONLY | O_APPEND);
  put("/dev/fd/" + std::to_string(log), "second");
  EXPECT_EQ(::close(log), 0);
  EXPECT_EQ(read("log"), "first second");
}

TEST_F(OutputFiles, WhatCannotBeWrittenIsRefusedAtOnce) {
  write("file", "");
  fs::create_symlink("loop", path("loop"));
  EXPECT_THAT([&] { OutputFile{path("no/out")}; }, Refuses<DataError>("no/out", "does not exist"));
  EXPECT_THAT([&] { OutputFile{path("")}; }, Refuses<DataError>("Is a directory"));
  EXPECT_THAT([&] { OutputFile{path("file/out")}; }, Refuses<DataError>("Not a directory"));
  EXPECT_THAT([&] { OutputFile{path("loop")}; }, Refuses<DataError>("symbolic links"));
  EXPECT_THAT([&] { OutputFile{""}; }, Refuses<UsageError>("empty"));
}

TEST_F(OutputFiles, AReadOnlyFileIsNotReplaced) {
  if (::geteuid() == 0) GTEST_SKIP() << "root may write any file";
  write("out", "old");
  fs::permissions(path("out"), fs::perms::owner_read);
  EXPECT_THAT([&] { OutputFile{path("out")}; }, Refuses<DataError>("Permission denied"));
}

TEST_F(OutputFiles, AnInputIsRefusedUnderAnyName) {
  write("data", "rows");
  fs::create_symlink("data", path("soft"));
  fs::create_hard_link(path("data"), path("hard"));
  const std::array inputs = {path("absent"), path("data")};
  for (const char* name : {"data", "./data", "soft", "hard"}) {
    EXPECT_THAT([&] { OutputFile(path(name), inputs); }, Refuses<UsageError>("also the input"));
  }
}

}  // namespace
}  // namespace vecprop
