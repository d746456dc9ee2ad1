#include "engine/data/row_set.hpp"

#include <bit>
#include <cmath>

namespace vecprop {
namespace {

/// From so many rows on, a shuffle goes window by window.
constexpr std::size_t large_span = std::size_t{1} << 20;
/// As many stretches as there can be classes, so that a sorted file has each class in each window.
constexpr std::size_t stretches = 4096;
/// The most rows that a window takes from a stretch. A window of short rows then fits in the cache.
constexpr std::size_t run_rows = 64;

/// `by` places on, around a ring of `size`.
std::size_t turned(std::size_t place, std::size_t by, std::size_t size) {
  return std::min(place + by, place + by - size);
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

RowSet RowSet::without(const RowSet& part) const {
  RowSet rest = *this;
  rest.members_.resize(part.members_.size(), ~std::uint64_t{0});
  for (std::size_t i = 0; i < part.members_.size(); ++i) rest.members_[i] &= ~part.members_[i];
  rest.count_ -= part.count_;
  return rest;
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
  const std::size_t span = set.span();
  const auto parts = [span](std::size_t size) { return (span + size - 1) / size; };
  const bool large = span > large_span;
  windows_left_ = large ? parts(stretches * run_rows) : 1;
  width_ = large ? parts(stretches * windows_left_)
                 : static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(span))));
  stretch_ = width_ * windows_left_;
  height_ = parts(stretch_);
  random_ = random;
  starts_.resize(height_);
  for (std::size_t line = 0; line < height_; ++line) {
    starts_[line] = line * stretch_ + (large ? random_.bits() % windows_left_ * width_ : 0);
  }
  open_window();
  open(set);
}

void RowCursor::open_window() {
  for (std::size_t line = 0; line < height_; ++line) {
    const std::size_t first = line * stretch_;
    starts_[line] = first + turned(starts_[line] - first, width_, stretch_);
  }
  for (std::size_t round = 0; round < turns_.size(); ++round) {
    const bool columns = round % 2 == 0;
    turns_[round].resize(columns ? width_ : std::max(width_, height_));
    const std::size_t ring = columns ? height_ : width_;
    for (std::uint32_t& turn : turns_[round]) {
      turn = static_cast<std::uint32_t>((random_.bits() >> 32) * ring >> 32);
    }
  }
  --windows_left_;
  place_ = 0;
  end_ = width_ * height_;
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
  const std::size_t size = size_;
  const std::uint64_t* members = set_->members_.data();
  while (count < size && place < end_) {
    const std::size_t length = std::min(64 - place % 64, end_ - place);
    std::uint64_t ahead = members[place / 64] >> (place % 64) & ~std::uint64_t{0} >> (64 - length);
    for (; ahead != 0 && count < size; ahead &= ahead - 1) {
      rows[count++] = place + static_cast<std::size_t>(std::countr_zero(ahead));
    }
    place += ahead == 0 ? length : static_cast<std::size_t>(std::countr_zero(ahead));
  }
  place_ = place;
  return count;
}

/// Permutes a grid that covers the span or a window, by turning each of its columns, then each
/// line, and both again: a Feistel network. Cells that are no members are passed over.
std::size_t RowCursor::list_shuffled(std::size_t* rows) {
  const RowSet& set = *set_;
  const std::size_t width = width_;
  const std::size_t height = height_;
  const std::size_t last = set.span() - 1;
  const bool whole = set.members_.empty();
  const std::array turns = {turns_[0].data(), turns_[1].data(), turns_[2].data(), turns_[3].data()};
  std::size_t count = 0;
  const std::size_t* starts = starts_.data();
  while (count < size_ && place_ < end_) {
    const std::size_t line = place_ / width;
    const std::size_t first = place_ % width;
    const std::size_t end = std::min(width, first + size_ - count);
    for (std::size_t column = first; column < end; ++column) {
      std::size_t y = turned(line, turns[0][column], height);
      std::size_t x = turned(column, turns[1][y], width);
      y = turned(y, turns[2][x], height);
      x = turned(x, turns[3][y], width);
      const std::size_t place = starts[y] + x;
      rows[count] = place;
      count += static_cast<std::size_t>(place <= last && (whole || set.contains(place)));
    }
    place_ += end - first;
    if (place_ == end_ && windows_left_ > 0) open_window();
  }
  return count;
}

}  // namespace vecprop
