#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "vecprop/table.hpp"

// When two cells or names mean the same.

namespace vecprop {

/// In the form that joins each accent to its letter: it could follow it, and look the same.
[[nodiscard]] std::string composed(std::string text);

/// Without differences of letter case, width, accents' encoding, or runs of white space and
/// underscores.
[[nodiscard]] std::string folded(std::string_view text);

/// Finds a text in a list: as it is spelt or, if no entry is, by its folded form.
class TextIndex {
 public:
  struct Match {
    std::size_t count = 0;
    std::size_t index = 0;  ///< of the first
  };

  explicit TextIndex(const std::vector<std::string>& texts);

  [[nodiscard]] Match find(const std::string& text) const;

 private:
  std::unordered_map<std::string, Match> exact_;
  std::unordered_map<std::string, Match> folded_;
};

/// A warning if two of the values differ only as `folded` ignores.
[[nodiscard]] std::optional<std::string> doubt_spellings(const std::string& column,
                                                         const std::vector<std::string>& values);

/// Equal numbers have equal keys, which are far quicker to hash.
[[nodiscard]] inline std::uint64_t key_of(double number) {
  return std::bit_cast<std::uint64_t>(number + 0.0);  // which makes -0 into 0
}

/// Finds which of some classes or categories a cell holds, by its text or else by its value.
class ValueFinder {
 public:
  explicit ValueFinder(const std::vector<std::string>& values);

  [[nodiscard]] std::optional<std::size_t> find(const Table& table, std::size_t row,
                                                std::size_t column) const;

 private:
  TextIndex by_text_;
  std::unordered_map<std::uint64_t, TextIndex::Match> by_value_;  ///< by `key_of`
};

}  // namespace vecprop
