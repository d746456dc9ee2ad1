#include "vecprop/files.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "engine/io/model_file.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

[[noreturn]] void cannot_read(const std::string& name) {
  throw DataError(fmt::format("cannot read {}: {}", name, std::generic_category().message(errno)));
}

/// Returns false at the end of the file.
bool read_more(std::FILE* file, const std::string& name, std::string& bytes) {
  constexpr std::size_t block = 1 << 16;
  const std::size_t size = bytes.size();
  bytes.resize(size + block);
  bytes.resize(size + std::fread(bytes.data() + size, 1, block, file));
  if (std::ferror(file) != 0) cannot_read(name);
  return bytes.size() == size + block;
}

bool begins_as_json(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n\xEF\xBB\xBF");  // and a byte-order mark
  return first != text.npos && text[first] == '{';
}

}  // namespace

void save_model(const Model& model, const std::filesystem::path& path) {
  OutputFile file(path);
  file.write(encode_model(model));
  file.commit();
}

Model load_model(const std::filesystem::path& path) {
  const std::string name = path == "-" ? "/dev/stdin" : path.string();
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(name.c_str(), "rb"));
  if (!file) cannot_read(name);

  // The first block tells the kind, so a large table given by mistake is refused at once.
  std::string bytes;
  bool more = read_more(file.get(), name, bytes);
  const bool binary = begins_as_safetensors(bytes);
  if (!binary && !begins_as_json(bytes)) {
    throw DataError(fmt::format(
        "{} is {}", name,
        bytes.empty() ? "empty, and so no model" : "neither a vecprop model nor a weights JSON"));
  }
  while (more) more = read_more(file.get(), name, bytes);
  return binary ? decode_model(bytes, name) : from_weights_json(bytes, name);
}

}  // namespace vecprop
