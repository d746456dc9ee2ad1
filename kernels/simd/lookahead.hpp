#pragma once

#include "kernels/simd/transfer.hpp"

namespace vecprop::kernels {
namespace {

/// Prefetches the next tile's rows a few cache lines at a time between products, so that they
/// arrive from memory while the multipliers are busy.
class Lookahead {
 public:
  VECPROP_INLINE Lookahead(const Columns& columns, const Pick& rows) {
    const size_t size = columns.precision == Precision::f32 ? 4 : 8;
    data_ = static_cast<const char*>(columns.data);
    stride_ = columns.stride * size;
    row_bytes_ = columns.count * size;
    if (rows.indices != nullptr) {
      indices_ = rows.indices;
      rows_left_ = rows.count;
    } else if (columns.stride <= 2 * columns.count) {
      at_ = data_ + rows.first * stride_;
      end_ = at_ + rows.count * stride_;
    }
  }

  VECPROP_INLINE void fetch(size_t lines) {
    for (; lines > 0; --lines, at_ += 64) {
      if (at_ >= end_) {
        if (rows_left_ == 0) return;
        --rows_left_;
        const char* row = data_ + *indices_++ * stride_;
        at_ = row - reinterpret_cast<std::uintptr_t>(row) % 64;
        end_ = row + row_bytes_;
      }
      __builtin_prefetch(at_, 0, 2);
    }
  }

 private:
  const char* data_;
  size_t stride_;
  size_t row_bytes_;
  const size_t* indices_ = nullptr;
  size_t rows_left_ = 0;
  const char* at_ = nullptr;
  const char* end_ = nullptr;
};

/// Asks at once for the start of each row that the hardware cannot foresee.
VECPROP_INLINE void fetch_scattered(const Examples& examples, const Pick& rows) {
  if (rows.indices == nullptr) return;
  for (const Columns* columns : {&examples.inputs, &examples.targets, &examples.weights}) {
    if (columns->data == nullptr) continue;
    with_data(*columns, [&](const auto* data) VECPROP_INLINED {
      for (size_t i = 0; i < rows.count; ++i) {
        __builtin_prefetch(data + rows.indices[i] * columns->stride, 0, 2);
      }
    });
  }
}

}  // namespace
}  // namespace vecprop::kernels
