#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "vecprop/model.hpp"

namespace vecprop {

// Every function here throws DataError, with the file's name, for what it cannot read or write.

/// Writes one safetensors file through an OutputFile.
void save_model(const Model& model, const std::filesystem::path& path);
/// Reads a model file or a weights JSON, whichever `path` holds.
[[nodiscard]] Model load_model(const std::filesystem::path& path);

/// The bytes of a model file. Equal models give equal bytes.
[[nodiscard]] std::string encode_model(const Model& model);
/// Gives back every bit that was encoded. `source` names the bytes in messages.
[[nodiscard]] Model decode_model(std::string_view bytes, std::string_view source = "the model");

/// The model as text for people and other tools.
[[nodiscard]] std::string to_weights_json(const Model& model);
/// The network is f64.
[[nodiscard]] Model from_weights_json(std::string_view text, std::string_view source = "the JSON");

/// A file that appears whole or not at all: it is written beside its name, and `commit` renames it.
/// A symbolic link is followed and kept. Pipes, devices, /dev/stdout and "-" are written directly.
class OutputFile {
 public:
  /// Creates nothing that stays, so it can come before long work. Throws DataError if the file
  /// could not be written, and UsageError if it is one of `inputs`.
  explicit OutputFile(std::filesystem::path path,
                      std::span<const std::filesystem::path> inputs = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Without a `commit`, leaves the old file as it was.
  ~OutputFile();

  [[nodiscard]] bool is_standard_output() const { return inherited_ == 1; }
  /// True if bytes reach the reader as they are written, and not at `commit`.
  [[nodiscard]] bool is_stream() const { return target_.empty(); }
  /// The file that `commit` replaces, with links followed. Empty for a stream.
  [[nodiscard]] const std::filesystem::path& target() const { return target_; }

  void write(std::string_view bytes);
  /// Brings the bytes to the disk, as `commit` does first. For several files that belong together.
  void sync();
  void commit();

 private:
  class EarlySync;

  void open();
  void discard() noexcept;
  [[noreturn]] void fail(int error) const;

  std::filesystem::path path_;       ///< as given
  std::filesystem::path target_;     ///< the regular file to replace, if it is one
  std::filesystem::path temporary_;  ///< while it exists
  int inherited_ = -1;               ///< the open descriptor that the path stands for, if any
  int descriptor_ = -1;
  std::unique_ptr<EarlySync> early_sync_;  ///< while a regular file is open
};

}  // namespace vecprop
