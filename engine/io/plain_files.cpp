#include "engine/io/plain_files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "vecprop/error.hpp"

namespace vecprop {

void cannot_read(std::string_view name) {
  const std::string cause = std::generic_category().message(errno);
  throw DataError(fmt::format("cannot read {}: {}", name, cause));
}

std::string read_if(const std::filesystem::path& path, bool (*begins_well)(std::string_view)) {
  constexpr std::size_t block = 1 << 16;
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  while (file) {
    const std::size_t size = bytes.size();
    bytes.resize(size + block);
    file.read(&bytes[size], block);
    bytes.resize(size + static_cast<std::size_t>(file.gcount()));
    if (file.eof()) return bytes;
    if (file && size == 0) {
      if (!begins_well(bytes)) return bytes;
      std::error_code pipe;
      if (const auto total = std::filesystem::file_size(path, pipe); !pipe)
        bytes.reserve(total + block);
    }
  }
  cannot_read(path.native());
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

}  // namespace vecprop
