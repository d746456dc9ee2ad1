#include "engine/table/input.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "engine/io/plain_files.hpp"
#include "engine/table/mapped_files.hpp"
#include "engine/table/memory.hpp"
#include "vecprop/error.hpp"

namespace vecprop::table {
namespace {

constexpr std::size_t magic_bytes = 8;
constexpr std::size_t held_pipe_bytes = std::size_t{8} << 20;

}  // namespace

void Input::Close::operator()(std::FILE* file) const {
  if (file != stdin) std::fclose(file);
}

Input::Input(const std::filesystem::path& path)
    : Input(path == "-" ? stdin : std::fopen(path.c_str(), "rb"),
            path == "-" ? "standard input" : path.string()) {}

Input::Input(std::FILE* file, std::string source)
    : source_(std::move(source)), held_(magic_bytes, 0), file_(file) {
  struct stat status{};
  if (!file_ || fstat(fileno(file_.get()), &status) != 0) cannot_read(source_);
  if (S_ISDIR(status.st_mode)) throw DataError(source_ + " is a directory, not a file");
  held_.resize(read_stream(held_.data(), held_.size()));
  if (S_ISREG(status.st_mode) && status.st_size > 0) {
    offset_ = static_cast<std::size_t>(ftello(file_.get()));
    size_ = std::max(offset_, static_cast<std::size_t>(status.st_size));
  }
}

Input::Input(std::string bytes, std::string source)
    : source_(std::move(source)), held_(std::move(bytes)), size_(0) {}

std::optional<std::size_t> Input::left() const {
  if (!size_) return {};
  return held_.size() - held_given_ + *size_ - offset_;
}

std::size_t Input::read(char* to, std::size_t count, Workers& workers) {
  const std::size_t held = held_.copy(to, count, held_given_);
  held_given_ += held;
  return held + (size_ ? read_file(to + held, count - held, workers)
                       : read_stream(to + held, count - held));
}

std::size_t Input::read_stream(char* to, std::size_t count) {
  const std::size_t got = std::fread(to, 1, count, file_.get());
  if (std::ferror(file_.get()) != 0) cannot_read(source_);
  return got;
}

std::size_t Input::read_file(char* to, std::size_t count, Workers& workers) {
  count = std::min(count, *size_ - offset_);
  // Small shares even out the threads. With a huge page each, two seldom wait for the same one.
  const std::size_t share_bytes = count > small_bytes ? 2 << 20 : 256 << 10;
  workers.for_each((count + share_bytes - 1) / share_bytes, [&](std::size_t share, std::size_t) {
    const std::size_t end = std::min((share + 1) * share_bytes, count);
    for (std::size_t at = share * share_bytes; at < end;) {
      const ssize_t got =
          pread(fileno(file_.get()), to + at, end - at, static_cast<off_t>(offset_ + at));
      if (got < 0) cannot_read(source_);
      if (got == 0) throw DataError(source_ + " became shorter while it was read");
      at += static_cast<std::size_t>(got);
    }
  });
  offset_ += count;
  return count;
}

Bytes Input::whole(Workers& workers) {
  if (file_ && file_.get() != stdin && size_) {
    Bytes bytes{map_file(fileno(file_.get()), *size_, false), *size_, true};
    if (!bytes.owner) cannot_read(source_);
    return bytes;
  }
  if (const auto size = left()) {
    Bytes bytes{make_room(*size, false), *size};
    read(static_cast<char*>(bytes.owner.get()), *size, workers);
    return bytes;
  }
  // What comes through a pipe could be of any size, so all but a little goes to the disk.
  Bytes bytes{make_room(held_pipe_bytes, false)};
  char* const start = static_cast<char*>(bytes.owner.get());
  bytes.size = read(start, held_pipe_bytes, workers);
  if (bytes.size < held_pipe_bytes) return bytes;
  TemporaryFile copy;
  std::size_t total = 0;
  for (std::size_t got = bytes.size; got > 0; got = read(start, bytes.size, workers)) {
    copy.append({start, got});
    total += got;
  }
  return {copy.map(total), total, true};
}

}  // namespace vecprop::table
