#include "engine/train/checkpoint/identity.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cstring>

#include "engine/backend.hpp"
#include "engine/data/random.hpp"
#include "engine/data/raw_rows.hpp"
#include "engine/network/layout.hpp"
#include "vecprop/files.hpp"
#include "vecprop/names.hpp"

namespace vecprop {
namespace {

constexpr std::size_t rows_of_a_piece = 1 << 14;

/// A fingerprint is the sum of these over all values. A change of one value always changes it, and
/// a sum is the same however threads share it out. `first` is the place of the first value.
template <class Value>
std::uint64_t sum_of_marks(const Value* values, std::size_t count, std::uint64_t first) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < count; ++i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, values + i, sizeof(Value));
    sum += mix(bits + (first + i + 1) * 0x9e3779b97f4a7c15);
  }
  return sum;
}

std::string describe(const MatrixView& view, Workers& workers) {
  std::atomic<std::uint64_t> total = 0;
  with_precision(view.precision, [&]<class T>(T) {
    workers.for_each(divide_up(view.rows, rows_of_a_piece), [&](std::size_t piece, std::size_t) {
      const std::size_t end = std::min(view.rows, (piece + 1) * rows_of_a_piece);
      std::uint64_t sum = 0;
      RawRows<T> rows(view);
      for (std::size_t row = piece * rows_of_a_piece; row < end; ++row) {
        sum += sum_of_marks(rows[row], view.columns, row * view.columns);
      }
      total += sum;
    });
  });
  return fmt::format("{} by {} values with fingerprint {:016x}", view.rows, view.columns,
                     total.load());
}

std::string fingerprint(std::string_view bytes) {
  return fmt::format("fingerprint {:016x}", sum_of_marks(bytes.data(), bytes.size(), 0));
}

std::string describe(const std::vector<std::string>& names) {
  return fmt::format("{} with {}", names.size(),
                     fingerprint(fmt::format("{}", fmt::join(names, "\x1f"))));
}

/// Calls `differ(name, saved value, present value)`, with `absent` for one that is not there.
template <class Differ>
void compare(const std::map<std::string, std::string>& saved,
             const std::map<std::string, std::string>& present, const std::string& absent,
             const Differ& differ) {
  for (const auto& [name, value] : saved) {
    if (!present.contains(name)) differ(name, value, absent);
  }
  for (const auto& [name, value] : present) {
    const std::string& old = saved.contains(name) ? saved.at(name) : absent;
    if (old != value) differ(name, old, value);
  }
}

}  // namespace

Identity identity_of(const TrainData& data, const TrainOptions& options, Backend backend,
                     Workers& workers) {
  Identity identity{settings_of(options), {}};
  identity.settings["backend"] = name_of(resolve_backend(backend));
  const auto add = [&](const std::string& name, const RowSource& rows) {
    identity.data[name + " inputs"] = describe(rows.inputs, workers);
    identity.data[name + " targets"] = describe(rows.targets, workers);
    if (rows.weights.data != nullptr) {
      identity.data[name + " row weights"] = describe(rows.weights, workers);
    }
  };
  add("training", data.rows);
  if (data.validation) add("validation", *data.validation);
  if (data.test) add("test", *data.test);
  identity.data["input names"] = describe(data.schema.inputs);
  identity.data["target names"] = describe(data.schema.targets);
  identity.data["classes"] = describe(data.schema.classes);
  if (data.from) identity.data["model to go on from"] = fingerprint(encode_model(*data.from));
  return identity;
}

std::string differences(const Identity& saved, const Identity& present) {
  std::vector<std::string> found;
  compare(saved.settings, present.settings, "not given",
          [&](const std::string& name, const std::string& old, const std::string& now) {
            found.push_back(fmt::format("--{} was {}, and is now {}", name, old, now));
          });
  compare(saved.data, present.data, "none",
          [&](const std::string& name, const std::string& old, const std::string& now) {
            found.push_back(fmt::format("the {}: then {}, now {}", name, old, now));
          });
  return fmt::format("{}", fmt::join(found, "\n  "));
}

}  // namespace vecprop
