#pragma once

#include "kernels/simd/gather.hpp"

// Prefetching. A tile reads its rows in one burst and then computes for long, so the hardware's own
// prefetcher never gets ahead.

namespace vecprop::kernels {
namespace {

/// So many bytes can be asked for at once without waiting for the first.
constexpr size_t burst_bytes = 2048;

template <class Void>
VECPROP_INLINE size_t value_bytes(const BasicColumns<Void>& columns) {
  return columns.precision == Precision::f32 ? 4 : 8;
}

/// Asks at once for the start of each scattered row, or for the first burst of adjacent rows.
template <class Void>
VECPROP_INLINE void fetch_starts(const BasicColumns<Void>& columns, const Pick& rows) {
  const char* data = static_cast<const char*>(columns.data);
  const size_t stride = columns.stride * value_bytes(columns);
  if (rows.indices != nullptr) {
    // Even a short row may lie across two cache lines.
    const size_t last = least((columns.count - 1) * value_bytes(columns), 64);
    for (size_t i = 0; i < rows.count; ++i) {
      __builtin_prefetch(data + rows.indices[i] * stride);
      if (last > 0) __builtin_prefetch(data + rows.indices[i] * stride + last);
    }
    return;
  }
  const size_t step = stride > 64 && columns.stride > 2 * columns.count ? stride : 64;
  const size_t end = least(rows.count * stride, burst_bytes / 64 * step);
  for (size_t at = 0; at < end; at += step) __builtin_prefetch(data + rows.first * stride + at);
}

[[gnu::noinline]] inline void fetch_stores(const Columns& inputs, const Pick& rows) {
  asm volatile("");  // or GCC drops the call, since to prefetch has no effect that it knows of
  for (size_t store = 0; store < 2; ++store) {
    const size_t count = inputs.assembly->stores[store].count;
    if (count > 0) fetch_starts(stored(inputs, store, 0, count), rows);
  }
}

VECPROP_INLINE void fetch_inputs(const Columns& inputs, const Pick& rows) {
  if (inputs.assembly != nullptr) [[unlikely]] {
    return fetch_stores(inputs, rows);
  }
  fetch_starts(inputs, rows);
}

VECPROP_INLINE void fetch_starts(const Examples& examples, const Pick& rows) {
  fetch_inputs(examples.inputs, rows);
  fetch_starts(examples.targets, rows);
  if (examples.weights.data != nullptr) fetch_starts(examples.weights, rows);
}

/// Asks for the rest a few cache lines at a time, between products, so that it arrives while the
/// multipliers are busy.
class Lookahead {
 public:
  VECPROP_INLINE Lookahead(const Columns& inputs, const Pick& rows) : rows_(rows) {
    const Columns& columns = inputs.assembly != nullptr ? inputs.assembly->stores[0] : inputs;
    stride_ = columns.stride * value_bytes(columns);
    row_bytes_ = columns.count * value_bytes(columns);
    data_ = static_cast<const char*>(columns.data) + inputs.first_row * stride_;
  }

  [[nodiscard]] VECPROP_INLINE bool needed() const {
    return row_bytes_ * (rows_.indices != nullptr ? 64 : rows_.count) > burst_bytes;
  }

  VECPROP_INLINE void fetch(size_t lines) {
    for (; lines > 0; --lines, at_ += 64) {
      if (at_ >= end_) {
        if (done_ == rows_.count) return;
        const bool adjacent = rows_.indices == nullptr && stride_ <= 2 * row_bytes_;
        const char* row = data_ + row_of(rows_, done_) * stride_;
        at_ = row - reinterpret_cast<std::uintptr_t>(row) % 64;
        end_ = row + row_bytes_ + (adjacent ? (rows_.count - 1) * stride_ : 0);
        done_ = adjacent ? rows_.count : done_ + 1;
      }
      __builtin_prefetch(at_, 0, 2);
    }
  }

 private:
  const char* data_;
  size_t stride_;
  size_t row_bytes_;
  const Pick& rows_;
  size_t done_ = 0;
  const char* at_ = nullptr;
  const char* end_ = nullptr;
};

}  // namespace
}  // namespace vecprop::kernels
