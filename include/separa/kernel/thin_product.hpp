// The product of the caller's matrix with a few vectors. Each entry is used too seldom to repay packing.
#pragma once

#include "separa/kernel/view.hpp"

namespace separa::kernel {

/// The vectors come in multiples of this.
inline constexpr Index thin_width = 16;

/// Out += (X - shift) In, with one shift for each row of X or for each column. In and Out are stored row
/// after row, and Out has room for a multiple of 8 rows.
template <class T, bool ShiftRows>
struct ThinProduct {
  View<T> x;
  const double* shift;
  const double* in;
  double* out;
  Index vectors;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int tall = Bytes == 64 ? 8 : Bytes == 32 ? 2 : 1;
    // Either way, memory is read as a few long streams.
    const Index depth = x.row_stride == 1 ? 32 : 2048;
    for (Index left = 0; left < x.cols; left += depth) {
      for (Index i = 0; i < x.rows; i += tall) {
        for (Index j = 0; j < vectors; j += thin_width) {
          tile<lanes<double, Bytes>, tall>(i, j, left, smaller(left + depth, x.cols));
        }
      }
    }
  }

 private:
  template <int W, int Tall>
  SEPARA_INLINE void tile(Index i, Index j, Index left, Index right) const {
    using V = Vec<double, W>;
    constexpr int wide = thin_width / W;
    V sum[Tall][wide];
    double centers[Tall];
    Index rows[Tall];
    SEPARA_UNROLL
    for (int r = 0; r < Tall; ++r) {
      const Index row = smaller(i + r, x.rows - 1);
      rows[r] = row * x.row_stride;
      centers[r] = ShiftRows ? shift[row] : 0;
      SEPARA_UNROLL
      for (int v = 0; v < wide; ++v) load(sum[r][v], out + (i + r) * vectors + j + v * W);
    }
    const Index ahead = smaller(i + (x.row_stride == 1 ? 32 : Tall), x.rows - 1) * x.row_stride;
    for (Index k = left; k < right; ++k) {
      const T* column = x.data + k * x.col_stride;
      SEPARA_PREFETCH(column + ahead);
      V factors[wide];
      SEPARA_UNROLL
      for (int v = 0; v < wide; ++v) load(factors[v], in + k * vectors + j + v * W);
      SEPARA_UNROLL
      for (int r = 0; r < Tall; ++r) {
        const V negated = (ShiftRows ? centers[r] : shift[k]) - V{} - static_cast<double>(column[rows[r]]);
        SEPARA_UNROLL
        for (int v = 0; v < wide; ++v) sum[r][v] -= negated * factors[v];
      }
    }
    SEPARA_UNROLL
    for (int r = 0; r < Tall; ++r) {
      SEPARA_UNROLL
      for (int v = 0; v < wide; ++v) store(out + (i + r) * vectors + j + v * W, sum[r][v]);
    }
  }
};

}  // namespace separa::kernel
