// The least and the greatest of a long column.
#pragma once

#include "separa/kernel/simd.hpp"

namespace separa::kernel {

/// Widens [*least, *greatest] to hold all of x, whose bits are read as T.
template <class T, class Stored = T>
struct Extremes {
  const Stored* x;
  Index size;
  T* least;
  T* greatest;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    scan<1, 1>(scan<lanes<T, Bytes>, 4>(0));
  }

 private:
  /// In whole steps from `first` on. Returns where it stopped.
  template <int W, int Tall>
  SEPARA_INLINE Index scan(Index first) const {
    Vec<T, W> low[Tall];
    Vec<T, W> high[Tall];
    SEPARA_UNROLL
    for (int v = 0; v < Tall; ++v) {
      low[v] = Vec<T, W>{} + *least;
      high[v] = Vec<T, W>{} + *greatest;
    }
    Index i = first;
    for (; i + W * Tall <= size; i += W * Tall) {
      SEPARA_UNROLL
      for (int v = 0; v < Tall; ++v) {
        Vec<T, W> value;
        load(value, x + i + v * W);
        low[v] = value < low[v] ? value : low[v];
        high[v] = value > high[v] ? value : high[v];
      }
    }
    T lows[Tall * W];
    T highs[Tall * W];
    SEPARA_UNROLL
    for (int v = 0; v < Tall; ++v) {
      store(lows + v * W, low[v]);
      store(highs + v * W, high[v]);
    }
    for (int k = 0; i > first && k < Tall * W; ++k) {
      *least = lows[k] < *least ? lows[k] : *least;
      *greatest = highs[k] > *greatest ? highs[k] : *greatest;
    }
    return i;
  }
};

}  // namespace separa::kernel
