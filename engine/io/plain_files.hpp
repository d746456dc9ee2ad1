#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// Reading and writing bytes, whatever they mean.

namespace vecprop {

/// Throws DataError with the cause that errno gives.
[[noreturn]] void cannot_read(std::string_view name);

/// All of a file or pipe if its first block `begins_well`, and else only that block: a large table
/// that is given by mistake then costs nothing.
[[nodiscard]] std::string read_if(const std::filesystem::path& path,
                                  bool (*begins_well)(std::string_view));

/// False, with errno set, if that fails.
[[nodiscard]] bool write_all(int descriptor, std::string_view bytes);

}  // namespace vecprop
