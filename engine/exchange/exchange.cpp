#include "vecprop/exchange.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <fstream>
#include <system_error>

#include "engine/exchange/formats.hpp"
#include "engine/io/plain_files.hpp"
#include "engine/options/text.hpp"
#include "vecprop/error.hpp"
#include "vecprop/files.hpp"

namespace vecprop {

namespace exchange {
namespace {

namespace fs = std::filesystem;

/// Programs on Windows write W.TXT and w.txt alike, so a file is found in any letter case.
TextFiles<fs::path> text_files_in(const fs::path& folder) {
  std::error_code error;
  TextFiles<fs::path> paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    for (std::size_t i = 0; i < paths.size(); ++i) {
      if (normal_word(entry.path().filename().string()) != text_file_names[i]) continue;
      if (!paths[i].empty()) {
        throw DataError(fmt::format("both {} and {} exist; remove one", paths[i].string(),
                                    entry.path().string()));
      }
      paths[i] = entry.path();
    }
  }
  if (error) throw DataError(fmt::format("cannot list {}: {}", folder.string(), error.message()));
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (paths[i].empty()) paths[i] = folder / text_file_names[i];
  }
  return paths;
}

/// The folder may hold the program that reads the files, so it is never replaced as a whole.
/// Instead all five are on the disk before the first takes its name.
void write_text_files(const TextFiles<std::string>& texts, const fs::path& folder,
                      std::span<const fs::path> inputs) {
  std::error_code error;
  const bool made = fs::create_directory(folder, error);
  if (error) {
    throw DataError(fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
  }
  try {
    std::deque<OutputFile> files;
    for (const fs::path& path : text_files_in(folder)) {
      const std::string& text = texts[files.size()];
      files.emplace_back(path, inputs).write(text);
      files.back().sync();
    }
    for (OutputFile& file : files) file.commit();
  } catch (...) {
    if (made) fs::remove(folder, error);
    throw;
  }
}

Imported read_text_files(const fs::path& folder) {
  const TextFiles<fs::path> paths = text_files_in(folder);
  TextFiles<std::ifstream> streams;
  TextFiles<NamedStream> files;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    files[i].name = paths[i].string();
    streams[i].open(paths[i], std::ios::binary);
    streams[i].peek();  // A folder opens, and fails only when it is read.
    if (streams[i]) {
      files[i].stream = &streams[i];
    } else if (errno != ENOENT) {
      cannot_read(files[i].name);
    }
  }
  Imported imported = from_text_files(files);
  imported.files.assign(paths.begin(), paths.end());
  return imported;
}

Imported read_file(const fs::path& path) {
  if (std::ranges::contains(text_file_names, normal_word(path.filename().string()))) {
    throw UsageError(
        fmt::format("{} is only a part of the text weights; import its folder", path.string()));
  }
  // A pipe is left to load_model unopened, since it cannot be read twice.
  if (std::error_code absent; fs::is_regular_file(path, absent)) {
    std::ifstream stream(path, std::ios::binary);
    std::string start(fann_signature.size() + 3, ' ');  // with room for a byte-order mark
    stream.read(start.data(), std::ssize(start));
    if (start.contains(fann_signature)) {
      stream.clear();
      return from_fann(stream.seekg(0), path.string());
    }
  }
  return {load_model(path)};
}

ExportFormat format_for(const fs::path& path) {
  const std::string ending = normal_word(path.extension().string());
  if (ending.empty() || ending == ".json") return ExportFormat::json;
  if (ending == ".c" || ending == ".h" || ending == ".cpp") return ExportFormat::c;
  if (ending == ".onnx") return ExportFormat::onnx;
  if (ending == ".m") return ExportFormat::matlab;
  throw UsageError(fmt::format(
      "the ending of {} tells no format: use .c, .onnx, .m or .json, or name the format",
      path.string()));
}

}  // namespace
}  // namespace exchange

std::vector<std::string> export_model(const Model& given, const std::filesystem::path& path,
                                      const ExportOptions& options) {
  using namespace exchange;
  const Model model = given.with_precision(options.precision.value_or(given.network().precision()));
  const ExportFormat format = options.format ? *options.format : format_for(path);
  std::vector<std::string> notes;
  if (format == ExportFormat::text) {
    if (path == "-") throw UsageError("the format text is a folder of files; name it with -o");
    write_text_files(to_text_files(model, notes), path, options.inputs);
    return notes;
  }
  OutputFile file(path, options.inputs);
  const std::string stem = file.is_stream() ? "model" : path.stem().string();
  if (format == ExportFormat::json) file.write(to_weights_json(model));
  if (format == ExportFormat::c) file.write(to_c(model, stem));
  if (format == ExportFormat::onnx) {
    file.write(to_onnx(model, options.precision == Precision::f64, notes));
  }
  if (format == ExportFormat::matlab) file.write(to_matlab(model, stem));
  file.commit();
  return notes;
}

Imported import_model(const std::filesystem::path& path) {
  if (std::error_code absent; std::filesystem::is_directory(path, absent)) {
    return exchange::read_text_files(path);
  }
  Imported imported = exchange::read_file(path);
  imported.files = {path};
  return imported;
}

}  // namespace vecprop
