#include "engine/table/mapped_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "engine/io/plain_files.hpp"
#include "engine/table/memory.hpp"
#include "vecprop/error.hpp"

namespace vecprop::table {

std::shared_ptr<void> map_file(int file, std::size_t bytes, bool writable) {
  void* start = mmap(nullptr, bytes, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, file, 0);
  if (start == MAP_FAILED) return nullptr;
  // Shuffled rows miss the TLB less in large pages, where a file system has them. But a file that
  // does not fit in memory would be read megabytes at a time for the sake of a few rows.
  if (bytes > small_bytes && bytes < available_memory() / 2) madvise(start, bytes, MADV_HUGEPAGE);
  return {start, [bytes](void* mapping) { munmap(mapping, bytes); }};
}

TemporaryFile::TemporaryFile() {
  const char* chosen = std::getenv("TMPDIR");
  folder_ = chosen != nullptr && *chosen != 0 ? chosen : "/var/tmp";
  std::string name = folder_ + "/vecprop-XXXXXX";
  file_ = mkostemp(name.data(), O_CLOEXEC);
  if (file_ < 0) fail(errno);
  unlink(name.c_str());
}

TemporaryFile::~TemporaryFile() { close(file_); }

void TemporaryFile::append(std::string_view bytes) {
  if (!write_all(file_, bytes)) fail(errno);
}

std::FILE* TemporaryFile::read_back() {
  if (lseek(file_, 0, SEEK_SET) != 0) fail(errno);
  return fdopen(dup(file_), "rb");
}

std::shared_ptr<void> TemporaryFile::map(std::size_t bytes) {
  // A full disk must show now: a write through the mapping could only die of SIGBUS.
  if (const int error = posix_fallocate(file_, 0, static_cast<off_t>(bytes))) fail(error);
  std::shared_ptr<void> mapping = map_file(file_, bytes, true);
  if (!mapping) fail(errno);
  return mapping;
}

void TemporaryFile::fail(int error) const {
  throw DataError(
      fmt::format("cannot write a temporary file in {}: {}. Set TMPDIR to a folder with room",
                  folder_, std::generic_category().message(error)));
}

}  // namespace vecprop::table
