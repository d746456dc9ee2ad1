#include "tools/cli/mpirun.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <system_error>
#include <thread>

#include "engine/io/plain_files.hpp"
#include "engine/parallel/ranks.hpp"
#include "tools/cli/files.hpp"
#include "vecprop/error.hpp"

namespace vecprop::cli {
namespace {

namespace fs = std::filesystem;

/// Of the variables that Open MPI's mpirun sets.
std::size_t ranks_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::max(1UL, std::strtoul(value, nullptr, 10)) : 1;
}

std::unique_ptr<Link> open_link() {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path built = folder / "vecprop-mpi.so";
  const fs::path path =
      fs::exists(built) ? built : folder / VECPROP_LIB_FROM_BIN / "vecprop" / built.filename();
  void* module = ::dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* open = module != nullptr ? ::dlsym(module, "vecprop_open_link") : nullptr;
  if (open == nullptr) {
    throw UsageError(
        fmt::format("to run under mpirun, vecprop must be built with Open MPI: {}", ::dlerror()));
  }
  return std::unique_ptr<Link>(reinterpret_cast<decltype(&vecprop_open_link)>(open)());
}

std::uint64_t extended(std::uint64_t digest, std::string_view bytes) {
  return digest * 0x9E3779B97F4A7C15 + std::hash<std::string_view>{}(bytes);
}

std::uint64_t digest_of_file(const std::string& path) {
  std::error_code absent;
  if (path == "-" || fs::is_other(path, absent)) {
    throw UsageError(fmt::format("under mpirun every rank reads {}, so it must be a regular file",
                                 path == "-" ? "the input" : path));
  }
  std::ifstream file(path, std::ios::binary);
  std::string block(1 << 17, 0);
  std::uint64_t digest = 0;
  while (file) {
    file.read(block.data(), std::ssize(block));
    digest = extended(digest, {block.data(), static_cast<std::size_t>(file.gcount())});
  }
  if (!file.eof()) cannot_read(path);
  return digest;
}

void check_same_inputs(const Arguments& arguments) {
  // Back ends round differently, so the ranks' weights would drift apart.
  const Backend backend = resolve_backend(arguments.execution.backend);
  if (const auto rank = ranks().dissenter(static_cast<std::uint64_t>(backend))) {
    throw UsageError(fmt::format(
        "ranks 0 and {} have different back ends; give a --backend that both can run", *rank));
  }
  for (const std::string& path :
       {arguments.model, arguments.data, arguments.validation_file, arguments.test_file}) {
    if (path.empty()) continue;
    if (const auto rank = ranks().dissenter(digest_of_file(path))) {
      throw DataError(fmt::format(
          "{} differs between ranks 0 and {}; every rank needs the whole, same file", path, *rank));
    }
  }
}

/// mpirun may leave all cores open to each of the ranks on a machine.
std::size_t threads_of_a_rank() {
  return std::clamp<std::size_t>(
      std::thread::hardware_concurrency() / ranks_in("OMPI_COMM_WORLD_LOCAL_SIZE"), 1,
      resolve_threads(0));
}

}  // namespace

void join_ranks(std::span<char*> words) {
  if (ranks_in("OMPI_COMM_WORLD_SIZE") == 1) return;
  ranks().join(open_link());
  if (ranks().own() > 0 && std::freopen("/dev/null", "w", stdout) == nullptr) {
    throw Error("cannot open /dev/null");
  }
  std::uint64_t digest = extended(0, VECPROP_VERSION);
  for (const char* word : words.subspan(1)) digest = extended(digest, word);
  if (const auto rank = ranks().dissenter(digest)) {
    throw UsageError(fmt::format(
        "ranks 0 and {} have different arguments or versions; give all the same command", *rank));
  }
}

bool take_part(Arguments& arguments) {
  if (ranks().alone()) return true;
  const bool first = ranks().own() == 0;
  if (!first) arguments.quiet = true;
  const auto command = arguments.command;
  if (command != run_train && command != run_search && command != run_eval) {
    warn(arguments, "ranks share only train, search and eval; rank 0 runs this command alone");
    ranks().leave();
    return first;
  }
  check_same_inputs(arguments);
  if (arguments.execution.threads == 0) arguments.execution.threads = threads_of_a_rank();
  return true;
}

}  // namespace vecprop::cli
