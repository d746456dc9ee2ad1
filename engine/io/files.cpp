#include "vecprop/files.hpp"

#include <fmt/core.h>

#include "engine/io/model_file.hpp"
#include "engine/io/plain_files.hpp"
#include "vecprop/error.hpp"

namespace vecprop {
namespace {

bool begins_as_json(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n\xEF\xBB\xBF");  // and a byte-order mark
  return first != text.npos && text[first] == '{';
}

bool begins_as_model(std::string_view bytes) {
  return begins_as_safetensors(bytes) || begins_as_json(bytes);
}

}  // namespace

void save_model(const Model& model, const std::filesystem::path& path) {
  OutputFile file(path);
  file.write(encode_model(model));
  file.commit();
}

Model load_model(const std::filesystem::path& path) {
  const std::string name = path == "-" ? "/dev/stdin" : path.string();
  const std::string bytes = read_if(name, begins_as_model);
  if (!begins_as_model(bytes)) {
    throw DataError(fmt::format(
        "{} is {}", name,
        bytes.empty() ? "empty, and so no model" : "neither a vecprop model nor a weights JSON"));
  }
  return begins_as_safetensors(bytes) ? decode_model(bytes, name) : from_weights_json(bytes, name);
}

}  // namespace vecprop
