#include "engine/data/row_set.hpp"

#include <bit>
#include <cmath>

namespace vecprop {
namespace {

/// One round of a Feistel network over a grid: moves `to` around a ring of `size` places, by an
/// amount that depends on `by` alone, so the round can be undone.
std::uint32_t displace(std::uint32_t to, std::uint32_t size, std::uint32_t by, std::uint32_t key) {
  std::uint32_t hash = (by + key) * 0x9e3779b1;
  hash = (hash ^ (hash >> 15)) * 0x85ebca6b;
  const std::uint32_t moved = to + static_cast<std::uint32_t>(std::uint64_t{hash} * size >> 32);
  return moved >= size ? moved - size : moved;
}

}  // namespace

RowSet RowSet::none_of(std::size_t span) {
  RowSet set(span);
  set.count_ = 0;
  set.members_.resize(span / 64 + 1);
  return set;
}

void RowSet::insert(std::size_t row) {
  members_[row / 64] |= std::uint64_t{1} << (row % 64);
  ++count_;
}

void RowSet::erase(std::size_t row) {
  if (members_.empty()) members_.resize(span() / 64 + 1, ~std::uint64_t{0});
  members_[row / 64] &= ~(std::uint64_t{1} << (row % 64));
  --count_;
}

std::size_t RowSet::front() const {
  std::size_t place = 0;
  while (!contains(place)) ++place;
  return row_at(rows_, place);
}

void RowCursor::start(const RowSet& set, std::size_t begin, std::size_t end) {
  place_ = begin;
  end_ = end;
  width_ = 0;
  open(set);
}

void RowCursor::start_shuffled(const RowSet& set, Random random) {
  width_ = static_cast<std::uint32_t>(std::ceil(std::sqrt(static_cast<double>(set.span()))));
  height_ = static_cast<std::uint32_t>((set.span() + width_ - 1) / width_);
  for (std::uint32_t& key : keys_) key = static_cast<std::uint32_t>(random.bits());
  place_ = drawn_used_ = drawn_count_ = 0;
  end_ = std::size_t{width_} * height_;
  open(set);
}

void RowCursor::open(const RowSet& set) {
  set_ = &set;
  listed_ = width_ != 0 || !set.members_.empty();
  if (listed_) lists_.resize(2 * size_);
  advance();
  advance();
}

void RowCursor::list_next() {
  std::size_t* rows = lists_.data() + (current_.indices == lists_.data() ? size_ : 0);
  next_ = {0, width_ != 0 ? list_shuffled(rows) : list_in_order(rows), rows};
}

std::size_t RowCursor::list_in_order(std::size_t* rows) {
  std::size_t count = 0;
  std::size_t place = place_;
  while (count < size_ && place < end_) {
    const std::uint64_t ahead = set_->members_[place / 64] >> (place % 64);
    place += ahead == 0 ? 64 - place % 64 : static_cast<std::size_t>(std::countr_zero(ahead));
    if (ahead != 0 && place < end_) rows[count++] = place++;
  }
  place_ = place;
  return count;
}

/// Permutes the cells of a grid that covers the span, and keeps those that are members.
std::size_t RowCursor::list_shuffled(std::size_t* rows) {
  std::size_t count = 0;
  while (count < size_ && (drawn_used_ < drawn_count_ || place_ < end_)) {
    if (drawn_used_ == drawn_count_) {
      const auto first = static_cast<std::uint32_t>(place_ % width_);
      const auto line = static_cast<std::uint32_t>(place_ / width_);
      const auto cells = std::min<std::uint32_t>(drawn_.size(), width_ - first);
      for (std::uint32_t i = 0; i < cells; ++i) {
        std::uint32_t x = first + i;
        std::uint32_t y = line;
        for (std::size_t round = 0; round < keys_.size(); round += 2) {
          y = displace(y, height_, x, keys_[round]);
          x = displace(x, width_, y, keys_[round + 1]);
        }
        drawn_[i] = std::size_t{y} * width_ + x;
      }
      place_ += cells;
      drawn_used_ = drawn_count_ = 0;
      for (std::uint32_t i = 0; i < cells; ++i) {
        const std::size_t place = drawn_[i];
        drawn_[drawn_count_] = place;
        drawn_count_ += place < set_->span() && set_->contains(place) ? 1 : 0;
      }
    }
    const std::size_t taken = std::min(size_ - count, drawn_count_ - drawn_used_);
    std::copy_n(drawn_.data() + drawn_used_, taken, rows + count);
    drawn_used_ += taken;
    count += taken;
  }
  return count;
}

}  // namespace vecprop
