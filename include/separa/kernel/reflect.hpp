// Applies sequences of reflections and of plane rotations to eigenvectors.
#pragma once

#include "separa/kernel/tridiagonalize.hpp"

namespace separa::kernel {

/// Z = Q Z, for the Q that `Tridiagonalize` left behind and a strip of Z's columns, stored row after row.
struct Reflect {
  static constexpr Index strip = 16;  ///< Columns of Z, and the distance between its rows.
  static constexpr int group = 4;     ///< Reflections per pass.

  Triangle reflectors;
  Index n;
  const double* tau;       ///< Zero from n up to a whole group.
  const double* overlaps;  ///< overlaps[group k + c] = u(k)' u(j + c), where k's group starts at j.
  double* z;
  Index cols;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<double, Bytes>;
    for (Index j = 0; j < n; j += group) {
      for (Index left = 0; left < cols; left += 2 * width) apply<width>(j, z + left);
    }
  }

 private:
  template <int W>
  SEPARA_INLINE void apply(Index j, double* rows) const {
    const double* u = reflectors.column(j);
    const Index height = Triangle::height(j);
    const Index count = smaller(j + group, n) - 1;
    Vec<double, W> along[group][2] = {};
    for (Index i = 0; i < count; ++i) {
      SEPARA_UNROLL
      for (int half = 0; half < 2; ++half) {
        Vec<double, W> row;
        load(row, rows + i * strip + half * W);
        SEPARA_UNROLL
        for (int c = 0; c < group; ++c) along[c][half] += row * u[i + c * height];
      }
    }
    // Each reflection meets Z as the earlier ones of its group have left it.
    SEPARA_UNROLL
    for (int c = 0; c < group; ++c) {
      SEPARA_UNROLL
      for (int half = 0; half < 2; ++half) {
        SEPARA_UNROLL
        for (int b = 0; b < c; ++b) along[c][half] -= along[b][half] * overlaps[group * (j + c) + b];
        along[c][half] *= tau[j + c];
      }
    }
    for (Index i = count - 1; i >= 0; --i) {
      Vec<double, W> row[2];
      SEPARA_UNROLL
      for (int half = 0; half < 2; ++half) {
        load(row[half], rows + i * strip + half * W);
        SEPARA_UNROLL
        for (int c = 0; c < group; ++c) row[half] -= along[c][half] * u[i + c * height];
      }
      store(rows + i * strip, row[0]);
      store(rows + i * strip + W, row[1]);
    }
  }
};

/// Rotates columns (j, j + 1) of Z, for j from `last` - 1 down to `first`. The stride is whole registers.
struct Rotate {
  double* z;
  Index stride;
  Index first;
  Index last;
  const double* cosines;
  const double* sines;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<double, Bytes>;
    const Rotate self = *this;
    for (double* rows = self.z; rows < self.z + self.stride; rows += width) {
      Vec<double, width> right;
      load(right, rows + self.last * self.stride);
      for (Index j = self.last - 1; j >= self.first; --j) {
        Vec<double, width> left;
        load(left, rows + j * self.stride);
        const Vec<double, width> finished = self.sines[j] * left + self.cosines[j] * right;
        right = self.cosines[j] * left - self.sines[j] * right;
        store(rows + (j + 1) * self.stride, finished);
      }
      store(rows + self.first * self.stride, right);
    }
  }
};

}  // namespace separa::kernel
