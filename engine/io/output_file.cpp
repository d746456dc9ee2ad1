#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <future>
#include <system_error>
#include <utility>

#include "engine/io/plain_files.hpp"
#include "engine/parallel/ranks.hpp"
#include "vecprop/error.hpp"
#include "vecprop/files.hpp"

namespace vecprop {
namespace {

namespace fs = std::filesystem;

/// The N of /dev/fd/N, which /dev/stdout links to, or -1. Opening such a path anew would lose the
/// shell's position in the file, and renaming over it would leave the shell with the old file.
int descriptor_named(const fs::path& path) {
  std::error_code absent;
  int descriptor = -1;
  if (fs::equivalent(path.parent_path(), "/dev/fd", absent)) {
    const std::string name = path.filename();
    std::from_chars(name.data(), name.data() + name.size(), descriptor);
  }
  return descriptor;
}

/// Where the links lead, even if nothing is there yet. The chain must have no loop.
fs::path follow_links(fs::path path) {
  while (descriptor_named(path) < 0 && fs::is_symlink(path)) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

void refuse_inputs(const fs::path& output, std::span<const fs::path> inputs) {
  for (const fs::path& input : inputs) {
    std::error_code absent;
    if (fs::equivalent(output, input == "-" ? "/dev/stdin" : input, absent)) {
      throw UsageError(fmt::format("the output {} is also the input {}; choose another name",
                                   output.string(), input.string()));
    }
  }
}

/// Calls `create(name)` with hidden names beside `target` until one is free. Empty, with errno set,
/// if that fails for another cause.
template <class Create>
fs::path create_hidden(const fs::path& target, const Create& create) {
  static std::atomic<unsigned> serial = 0;
  for (fs::path name;;) {
    name = target.parent_path() / fmt::format(".vecprop-{}-{}.tmp", ::getpid(), serial++);
    if (create(name.c_str()) >= 0) return name;
    if (errno != EEXIST) return {};
  }
}

/// The only way to give a name to an open file that has none.
constexpr const char* open_files = "/proc/self/fd/";

}  // namespace

/// Syncs a growing file from a thread that only waits, so that little is left for the last sync.
/// Merely starting the writes would leave them all in the drive's own cache until then.
class OutputFile::EarlySync {
 public:
  explicit EarlySync(int descriptor) : descriptor_(descriptor) {}

  /// A file that is written at one go starts no thread.
  void before_write(std::size_t bytes) {
    constexpr std::size_t step = std::size_t{2} << 20;
    if (unsynced_ >= step && !busy() && finish() == 0) {
      unsynced_ = 0;
      pending_ = std::async([file = descriptor_] { return ::fdatasync(file) == 0 ? 0 : errno; });
    }
    unsynced_ += bytes;
  }

  /// The errno of a sync that failed, or 0. Linux reports a failure only once.
  int finish() {
    if (pending_.valid()) error_ = pending_.get();
    return error_;
  }

 private:
  [[nodiscard]] bool busy() const {
    using namespace std::chrono_literals;
    return pending_.valid() && pending_.wait_for(0s) != std::future_status::ready;
  }

  int descriptor_;
  int error_ = 0;
  std::size_t unsynced_ = 0;
  std::future<int> pending_;
};

OutputFile::OutputFile(fs::path path, std::span<const fs::path> inputs) : path_(std::move(path)) {
  if (path_.empty()) throw UsageError("the name of the output file is empty");
  if (path_ == "-") path_ = "/dev/stdout";
  if (ranks().own() > 0) path_ = "/dev/null";  // Rank 0 writes for all.
  struct stat old{};
  const bool exists = ::stat(path_.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) fail(errno);
  if (S_ISDIR(old.st_mode)) fail(EISDIR);
  if (S_ISREG(old.st_mode)) refuse_inputs(path_, inputs);

  const fs::path end = follow_links(path_);
  inherited_ = descriptor_named(end);
  if (inherited_ >= 0) {
    if (!exists) fail(EBADF);
    return;
  }
  // A rename would replace a read-only file too, against its owner's wish.
  if (exists && ::access(path_.c_str(), W_OK) != 0) fail(errno);
  if (exists && !S_ISREG(old.st_mode)) return;
  target_ = end;
  open();  // Only a trial tells whether the folder takes a new file.
  discard();
}

OutputFile::~OutputFile() { discard(); }

void OutputFile::open() {
  if (is_stream()) {
    descriptor_ = inherited_ >= 0 ? ::dup(inherited_) : ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail(errno);
    return;
  }
  // A file without a name is gone even after SIGKILL. Some file systems, such as NFS, have none.
  if (::access(open_files, F_OK) == 0) {
    descriptor_ =
        ::open((target_.parent_path() / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) {
    temporary_ = create_hidden(target_, [&](const char* name) {
      return descriptor_ = ::open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    });
    if (temporary_.empty()) fail(errno);
  }
  // A private file stays private. File systems without modes refuse, which does no harm.
  if (struct stat old{}; ::stat(target_.c_str(), &old) == 0) {
    ::fchmod(descriptor_, old.st_mode & 0777);
  }
  early_sync_ = std::make_unique<EarlySync>(descriptor_);
}

void OutputFile::write(std::string_view bytes) {
  if (descriptor_ < 0) open();
  if (early_sync_) early_sync_->before_write(bytes.size());
  if (!write_all(descriptor_, bytes)) fail(errno);
}

void OutputFile::sync() {
  if (descriptor_ < 0) open();
  if (is_stream()) return;
  // Without the sync, a power cut could leave the new name on a file that has no content yet.
  if (const int error = early_sync_->finish(); error != 0) fail(error);
  if (::fsync(descriptor_) != 0) fail(errno);
}

void OutputFile::commit() {
  sync();
  if (!is_stream() && temporary_.empty()) {
    const std::string file = open_files + std::to_string(descriptor_);
    temporary_ = create_hidden(target_, [&](const char* name) {
      return ::linkat(AT_FDCWD, file.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW);
    });
    if (temporary_.empty()) fail(errno);
  }
  if (::close(std::exchange(descriptor_, -1)) != 0) fail(errno);
  if (!is_stream() && ::rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
  temporary_.clear();
}

void OutputFile::discard() noexcept {
  early_sync_.reset();
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
  temporary_.clear();
}

void OutputFile::fail(int error) const {
  throw DataError(fmt::format(
      "cannot write {}: {}", path_.string(),
      error == ENOENT ? "its folder does not exist" : std::generic_category().message(error)));
}

}  // namespace vecprop
