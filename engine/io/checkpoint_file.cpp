#include "engine/io/checkpoint_file.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <cstring>
#include <system_error>

#include "engine/io/plain_files.hpp"
#include "engine/parallel/ranks.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

constexpr std::string_view opening = "vecprop checkpoint\n";
/// Rises with any change in what a `visit` lists, or in what training makes of it.
constexpr std::uint32_t checkpoint_version = 1;
constexpr std::size_t number_bytes = sizeof(std::uint32_t);

std::uint32_t crc_of(std::string_view bytes) {
  return static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::uint32_t number_at(std::string_view bytes, std::size_t at) {
  std::uint32_t number = 0;
  std::memcpy(&number, &bytes[at], number_bytes);
  return number;
}

bool begins_as_checkpoint(std::string_view bytes) { return bytes.starts_with(opening); }

}  // namespace

std::string encode_checkpoint(const Archive::Visit& visit) {
  std::string bytes(opening);
  Archive::save(bytes, [&](Archive& archive) {
    archive.same(checkpoint_version);
    visit(archive);
    archive.same(crc_of(bytes));
  });
  return bytes;
}

bool load_checkpoint(const std::filesystem::path& path, const Archive::Visit& visit) {
  // Only rank 0 writes the file, and the others may not see its disk.
  std::error_code error;
  const bool reading = ranks().own() == 0 && (std::filesystem::exists(path, error) || error);
  const std::string bytes = ranks().first(reading ? read_if(path, begins_as_checkpoint) : "");
  if (bytes.empty()) return false;
  const std::string name = path.string();
  if (!begins_as_checkpoint(bytes)) {
    throw DataError(
        fmt::format("{} is not a vecprop checkpoint; give the checkpoint another name", name));
  }
  const std::string damaged = fmt::format(
      "the checkpoint {} is damaged; restore it from a copy, or remove it to start anew", name);
  const std::size_t begin = opening.size() + number_bytes;
  if (bytes.size() < begin + number_bytes) throw DataError(damaged);
  if (const std::uint32_t version = number_at(bytes, opening.size());
      version != checkpoint_version) {
    throw DataError(fmt::format(
        "the checkpoint {} has format version {}, and this program reads {}; resume "
        "with the {} vecprop that wrote it, or remove it to start anew",
        name, version, checkpoint_version, version > checkpoint_version ? "newer" : "older"));
  }
  const std::string_view summed(bytes.data(), bytes.size() - number_bytes);
  if (crc_of(summed) != number_at(bytes, summed.size())) throw DataError(damaged);
  Archive::load(summed.substr(begin), damaged, visit);
  return true;
}

}  // namespace vecprop
