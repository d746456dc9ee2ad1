#pragma once

#include <string_view>

namespace vecprop {

/// Whether `bytes` start as safetensors does: a header length of 8 bytes below 2³², then "{".
/// Text has no zero bytes, so it never does.
[[nodiscard]] inline bool begins_as_safetensors(std::string_view bytes) {
  return bytes.size() > 8 && bytes.substr(4, 5) == std::string_view("\0\0\0\0{", 5);
}

}  // namespace vecprop
