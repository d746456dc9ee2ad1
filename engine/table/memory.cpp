#include "engine/table/memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <new>
#include <optional>

#include "engine/table/mapped_files.hpp"
#include "vecprop/error.hpp"

namespace vecprop::table {
namespace {

namespace fs = std::filesystem;

/// The number after the word `key` in a file, or the one that it starts with.
std::optional<std::size_t> number_in(const fs::path& path, std::string_view key = "") {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  std::size_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

/// The least that a control group and its parents have left. Cached files do not count, since the
/// kernel drops them first.
std::size_t left_in_group(const fs::path& mount, fs::path group, const char* limit_file,
                          std::string_view used_key) {
  std::size_t left = std::numeric_limits<std::size_t>::max();
  for (group = group.relative_path();; group = group.parent_path()) {
    if (const auto limit = number_in(mount / group / limit_file)) {
      const std::size_t used = number_in(mount / group / "memory.stat", used_key).value_or(0);
      left = std::min(left, *limit - std::min(used, *limit));
    }
    if (group.empty()) return left;
  }
}

void* checked(void* memory) {
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

}  // namespace

std::size_t available_memory(const fs::path& root) {
  const auto kilobytes = number_in(root / "proc/meminfo", "MemAvailable:");
  std::size_t left = kilobytes ? *kilobytes * 1024
                               : static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
                                     static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  // `ulimit -v` and `-d`, beside what the process has taken of each.
  for (const auto& [resource, key] : {std::pair{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    const std::size_t used = number_in(root / "proc/self/status", key).value_or(0) * 1024;
    left =
        std::min<std::size_t>(left, limit.rlim_cur - std::min<std::size_t>(used, limit.rlim_cur));
  }
  const fs::path mount = root / "sys/fs/cgroup";
  std::ifstream groups(root / "proc/self/cgroup");
  // Lines are `0::/path` for version 2 of control groups, and `4:memory:/path` for version 1.
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::")) {
      left = std::min(left, left_in_group(mount, line.substr(3), "memory.max", "anon"));
    } else if (const std::size_t at = line.find(":memory:"); at != line.npos) {
      left = std::min(left, left_in_group(mount / "memory", line.substr(at + 8),
                                          "memory.limit_in_bytes", "total_rss"));
    }
  }
  return left;
}

void require_memory(std::size_t bytes, const std::string& source) {
  if (bytes <= small_bytes) return;
  const std::size_t usable = available_memory() / 8 * 7;  // training needs some too
  if (bytes <= usable) return;
  throw DataError(fmt::format(
      "{} is too large to hold: it needs about {} MB more memory, and {} MB can be spared. "
      "`vecprop convert` makes a file of it that is mapped, not loaded",
      source, bytes / 1'000'000, usable / 1'000'000));
}

void* allocate(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (bytes < huge_page) return checked(std::malloc(bytes + 1));
  // Blocks of the size of a stream's pieces come from the heap. Only if they are of a few sizes,
  // and not aligned, does each fit where an earlier one was.
  const std::size_t size = (bytes / huge_page + 1) * huge_page;
  void* memory =
      checked(size > small_bytes ? std::aligned_alloc(huge_page, size) : std::malloc(size));
  void* pages = memory;
  std::size_t room = size;
  std::align(huge_page, 1, pages, room);
  madvise(pages, room / huge_page * huge_page, MADV_HUGEPAGE);
  return memory;
}

std::shared_ptr<void> make_room(std::size_t bytes, bool mapped) {
  if (bytes > small_bytes && (mapped || bytes > available_memory() / 2)) {
    return TemporaryFile().map(bytes);
  }
  return {allocate(bytes), std::free};
}

}  // namespace vecprop::table
