#include "engine/table/buffer.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <new>

#include "vecprop/error.hpp"

namespace vecprop::table {

void require_memory(std::size_t bytes, const std::string& source) {
  static const auto memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
                             static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (bytes <= memory) return;
  throw DataError(
      fmt::format("{} is too large: it needs about {} MB of memory, and this machine has {} MB",
                  source, bytes / 1'000'000, memory / 1'000'000));
}

void* allocate(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t alignment = bytes < huge_page ? 64 : huge_page;
  const std::size_t size = (bytes / alignment + 1) * alignment;
  void* memory = std::aligned_alloc(alignment, size);
  if (memory == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (alignment == huge_page) madvise(memory, size, MADV_HUGEPAGE);
#endif
  return memory;
}

}  // namespace vecprop::table
