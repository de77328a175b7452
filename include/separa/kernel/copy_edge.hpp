// Copies or adds the part of a tile that lies within the result.
#pragma once

#include "separa/kernel/simd.hpp"

namespace separa::kernel {

template <class T>
struct CopyEdge {
  const T* from;
  Index from_stride;
  T* to;
  Index to_stride;
  Index rows;
  Index cols;
  bool add;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    const CopyEdge job = *this;
    job.copy<lanes<T, Bytes>>(0);
  }

 private:
  /// With ever narrower vectors.
  template <int W>
  SEPARA_INLINE void copy(Index i) const {
    for (; i + W <= rows; i += W) {
      for (Index j = 0; j < cols; ++j) {
        Vec<T, W> value;
        Vec<T, W> old{};
        load(value, from + i + j * from_stride);
        if (add) load(old, to + i + j * to_stride);
        value += old;
        store(to + i + j * to_stride, value);
      }
    }
    if constexpr (W > 1) copy<W / 2>(i);
  }
};

}  // namespace separa::kernel
