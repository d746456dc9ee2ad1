#pragma once

#include <cstdint>
#include <vector>

#include "engine/table/cells.hpp"

namespace vecprop {

/// What one thread has lately made of the words of one table. Words of one column with the same
/// payload, unless that is 0, have the same text, which then need not be made and looked up again.
class WordMemo {
 public:
  /// What `work()` gave for this word in this column, or else gives now.
  template <class Work>
  double recall(double cell, std::size_t column, const Work& work) {
    if (!table::is_word(cell) || table::payload_of(cell) == 0) return work();
    entries_.resize(std::size_t{1} << bits);
    const std::uint64_t payload = table::payload_of(cell);
    Entry& entry = entries_[(payload ^ column << 48) * 0x9e3779b97f4a7c15 >> (64 - bits)];
    if (entry.payload != payload || entry.column != column) entry = {payload, column, work()};
    return entry.meaning;
  }

 private:
  static constexpr int bits = 12;

  struct Entry {
    std::uint64_t payload = 0;
    std::size_t column = 0;
    double meaning = 0;
  };
  std::vector<Entry> entries_;
};

}  // namespace vecprop
