// Sums and dot products of long arrays.
#pragma once

#include "separa/kernel/simd.hpp"

namespace separa::kernel {

/// out = a x + b y, where out may be x or y.
struct Combine {
  double* out;
  double a;
  const double* x;
  double b;
  const double* y;
  Index size;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    const Combine self = *this;
    self.from<lanes<double, Bytes>>(0);
  }

 private:
  /// With ever narrower vectors.
  template <int W>
  SEPARA_INLINE void from(Index i) const {
    for (; size - i >= W; i += W) {
      Vec<double, W> left;
      Vec<double, W> right;
      load(left, x + i);
      load(right, y + i);
      left = a * left + b * right;
      store(out + i, left);
    }
    if constexpr (W > 1) from<W / 2>(i);
  }
};

/// x' y
struct Dot {
  const double* x;
  const double* y;
  Index size;

  template <int Bytes>
  SEPARA_INLINE double run() const {
    return from<lanes<double, Bytes>, 4>(0);
  }

 private:
  /// With `Count` vectors at a time, and then fewer or narrower ones.
  template <int W, int Count>
  SEPARA_INLINE double from(Index i) const {
    Vec<double, W> sums[Count] = {};
    for (; i + Count * W <= size; i += Count * W) {
      SEPARA_UNROLL
      for (int v = 0; v < Count; ++v) {
        Vec<double, W> left;
        Vec<double, W> right;
        load(left, x + i + v * W);
        load(right, y + i + v * W);
        sums[v] += left * right;
      }
    }
    SEPARA_UNROLL
    for (int v = 1; v < Count; ++v) sums[0] += sums[v];
    const double sum = sum_lanes<double, W>(sums[0]);
    if constexpr (Count * W > 1) return sum + from<(Count > 1 ? W : 1), 1>(i);
    return sum;
  }
};

/// out_i = sum_j (scales_i U_ij)^2, for a square U with zeros below its diagonal.
struct UpperRowSquares {
  const double* upper;
  Index size;
  const double* scales;
  double* out;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    from<lanes<double, Bytes>>(0);
  }

 private:
  /// With ever narrower vectors.
  template <int W>
  SEPARA_INLINE void from(Index i) const {
    for (; size - i >= W; i += W) {
      Vec<double, W> scale;
      Vec<double, W> sum{};
      load(scale, scales + i);
      for (Index j = i; j < size; ++j) {
        Vec<double, W> entry;
        load(entry, upper + i + j * size);
        entry *= scale;
        sum += entry * entry;
      }
      store(out + i, sum);
    }
    if constexpr (W > 1) from<W / 2>(i);
  }
};

}  // namespace separa::kernel
