// A safetensors file is the length of its header as 8 little-endian bytes, the header in JSON, and
// the tensors' values, row-major and without gaps. Metadata can hold only strings.

#include "engine/io/model_file.hpp"

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

#include "engine/io/description.hpp"
#include "vecprop/files.hpp"
#include "vecprop/names.hpp"

namespace vecprop {
namespace {

static_assert(std::endian::native == std::endian::little, "values are copied as they lie");

constexpr unsigned format_version = 1;
constexpr std::size_t length_bytes = 8;
constexpr std::string_view checksum_opening = R"("crc32":")";
constexpr std::string_view blank_checksum = "00000000";

std::size_t value_bytes(Precision precision) { return precision == Precision::f32 ? 4 : 8; }

/// What the names of a network's tensors begin with.
std::string prefix_of(std::size_t member, std::size_t members) {
  return members == 1 ? "layers" : fmt::format("members.{}.layers", member);
}

std::string tensor_name(std::string_view prefix, std::size_t layer, std::string_view part) {
  return fmt::format("{}.{}.{}", prefix, layer, part);
}

/// The header's entries for the tensors: member by member, each layer's weights, then its biases.
Json tensors_of(const Shape& shape, Precision precision, std::size_t members) {
  Json tensors = Json::object();
  std::size_t end = 0;
  const auto add = [&](const std::string& name, Json sizes, std::size_t count) {
    const std::size_t begin = std::exchange(end, end + count * value_bytes(precision));
    tensors[name] = {{"dtype", precision == Precision::f32 ? "F32" : "F64"},
                     {"shape", std::move(sizes)},
                     {"data_offsets", {begin, end}}};
  };
  for (std::size_t member = 0; member < members; ++member) {
    const std::string prefix = prefix_of(member, members);
    for (std::size_t layer = 0; layer < shape.layers.size(); ++layer) {
      const std::size_t units = shape.layers[layer].units;
      const std::size_t inputs = shape.inputs_of(layer);
      add(tensor_name(prefix, layer, "weight"), Json::array({units, inputs}), units * inputs);
      add(tensor_name(prefix, layer, "bias"), Json::array({units}), units);
    }
  }
  return tensors;
}

/// Calls `visit(position in Network::parameters)` in the order of the file, whose matrices are
/// the transposes of the network's.
template <class Visit>
void in_file_order(const Shape& shape, const Visit& visit) {
  for (std::size_t layer = 0; layer < shape.layers.size(); ++layer) {
    const std::size_t biases = shape.offset_of(layer);
    const std::size_t units = shape.layers[layer].units;
    const std::size_t inputs = shape.inputs_of(layer);
    for (std::size_t unit = 0; unit < units; ++unit) {
      for (std::size_t input = 0; input < inputs; ++input) {
        visit(biases + (1 + input) * units + unit);
      }
    }
    for (std::size_t unit = 0; unit < units; ++unit) visit(biases + unit);
  }
}

template <Real T>
void append_values(const Network& network, std::string& bytes) {
  const std::span<const T> values = network.parameters<T>();
  bytes.resize(bytes.size() + values.size_bytes());
  char* to = bytes.data() + bytes.size() - values.size_bytes();
  in_file_order(network.shape(), [&](std::size_t position) {
    std::memcpy(to, &values[position], sizeof(T));
    to += sizeof(T);
  });
}

template <Real T>
void read_values(const char* bytes, Network& network) {
  const std::span<T> values = network.parameters<T>();
  in_file_order(network.shape(), [&](std::size_t position) {
    std::memcpy(&values[position], bytes, sizeof(T));
    bytes += sizeof(T);
  });
}

[[noreturn]] void damaged(std::string_view sign) {
  throw DataError(fmt::format("the file is damaged ({}); restore it from a copy", sign));
}

/// Where the checksum's digits stand. Quotes within names are escaped, so no name can match.
std::size_t checksum_position(std::string_view file) {
  const std::size_t at = file.find(checksum_opening, length_bytes);
  const std::size_t digits = at + checksum_opening.size();
  if (at == file.npos || digits + blank_checksum.size() > file.size())
    damaged("it has no checksum");
  return digits;
}

/// Of the whole file, with zeros in place of the checksum's own digits.
std::string checksum_of(std::string_view file) {
  const std::size_t digits = checksum_position(file);
  uLong crc = 0;
  for (const std::string_view part :
       {file.substr(0, digits), blank_checksum, file.substr(digits + blank_checksum.size())}) {
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(part.data()), part.size());
  }
  return fmt::format("{:08x}", crc);
}

/// The version comes before the checksum, since a later format may sum in another way.
void check_format(const Json& header) {
  const auto metadata = header.find("__metadata__");
  if (metadata == header.end() || !metadata->contains("format") ||
      metadata->at("format") != "vecprop") {
    throw DataError("a safetensors file, but no vecprop model; import its weights as JSON");
  }
  const std::string version = word(member(*metadata, "version", "the metadata"), "the version");
  if (version != std::to_string(format_version)) {
    throw DataError(
        fmt::format("the file has format version {} and this vecprop reads version {}; "
                    "use a newer vecprop",
                    version, format_version));
  }
}

Json metadata_value(const Json& metadata, std::string_view key) {
  return Json::parse(word(member(metadata, key, "the metadata"), key));
}

std::size_t members_of(const Json& header) {
  std::size_t members = 0;
  while (header.contains(tensor_name(prefix_of(members, max_members), 0, "bias"))) ++members;
  return std::max<std::size_t>(members, 1);
}

std::vector<Network> networks_of(const Json& header, std::string_view data) {
  const std::size_t members = members_of(header);
  const Json activations = metadata_value(header.at("__metadata__"), "activations");
  Shape shape;
  Precision precision = Precision::f32;
  for (const Json& activation : list(activations, "activations")) {
    const Json& weights = member(
        header, tensor_name(prefix_of(0, members), shape.layers.size(), "weight"), "the header");
    if (shape.layers.empty()) shape.inputs = weights.at("shape").at(1).get<std::size_t>();
    if (weights.at("dtype") == "F64") precision = Precision::f64;
    shape.layers.push_back({weights.at("shape").at(0).get<std::size_t>(),
                            parse_name<Activation>(word(activation, "an activation"))});
  }
  shape.check();
  if (header.size() <= 2 * members * shape.layers.size()) damaged("tensors are missing");
  const Json expected = tensors_of(shape, precision, members);
  for (const auto& tensor : expected.items()) {
    if (member(header, tensor.key(), "the header") != tensor.value()) {
      damaged(tensor.key() + " does not fit the other tensors");
    }
  }
  const std::size_t each = shape.parameter_count() * value_bytes(precision);
  const std::size_t size = members * each;
  if (data.size() != size) {
    damaged(fmt::format("{}: {} bytes of weights in place of {}",
                        data.size() < size ? "cut short" : "too long", data.size(), size));
  }
  std::vector<Network> networks;
  for (std::size_t i = 0; i < members; ++i) {
    (precision == Precision::f32
         ? read_values<float>
         : read_values<double>)(&data[i * each], networks.emplace_back(shape, precision));
  }
  return networks;
}

Model decode(std::string_view bytes) {
  if (!begins_as_safetensors(bytes)) throw DataError("not a vecprop model");
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), length_bytes);
  if (length > bytes.size() - length_bytes) damaged("cut short within its header");
  const Json header = Json::parse(bytes.substr(length_bytes, length), nullptr, false);
  if (header.is_discarded()) damaged("its header is no JSON");
  check_format(header);

  std::vector<Network> networks = networks_of(header, bytes.substr(length_bytes + length));
  if (bytes.substr(checksum_position(bytes), blank_checksum.size()) != checksum_of(bytes)) {
    damaged("its checksum does not match");
  }
  const Json& metadata = header.at("__metadata__");
  Json description = Json::object();
  for (const std::string_view key : description_keys) {
    if (metadata.contains(key)) description[std::string(key)] = metadata_value(metadata, key);
  }
  return described_model(std::move(networks), description);
}

std::string header_of(const Model& model) {
  const Shape& shape = model.network().shape();
  Json activations = Json::array();
  for (const Layer& layer : shape.layers) activations.push_back(name_of(layer.activation));
  Json metadata = {{"format", "vecprop"},
                   {"version", std::to_string(format_version)},
                   {"crc32", blank_checksum},
                   {"activations", activations.dump()}};
  const Json description = description_of(model);
  for (const auto& item : description.items()) metadata[item.key()] = item.value().dump();

  Json header = tensors_of(shape, model.network().precision(), model.members());
  header["__metadata__"] = std::move(metadata);
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');  // so that readers which map the file are aligned
  return text;
}

}  // namespace

std::string encode_model(const Model& model) {
  const std::string header = blaming("cannot save the model", [&] { return header_of(model); });
  const std::uint64_t length = header.size();
  std::string bytes = std::string(reinterpret_cast<const char*>(&length), length_bytes) + header;
  for (const Network& network : model.parts().networks) {
    (network.precision() == Precision::f32 ? append_values<float> : append_values<double>)(network,
                                                                                           bytes);
  }
  bytes.replace(checksum_position(bytes), blank_checksum.size(), checksum_of(bytes));
  return bytes;
}

Model decode_model(std::string_view bytes, std::string_view source) {
  return blaming(source, [&] { return decode(bytes); });
}

}  // namespace vecprop
