// The product of the caller's matrix with a few vectors. Each entry is used too seldom to repay packing.
#pragma once

#include "separa/kernel/sizes.hpp"
#include "separa/kernel/view.hpp"

namespace separa::kernel {

/// What is subtracted from X: nothing, a number for each row, or one for each column.
enum class Shift { none, rows, columns };

/// Out += (X - shift) In, for a multiple of `Width` vectors. In and Out are stored row after row, and Out has
/// room for a multiple of 8 rows.
template <class T, Shift By, int Width>
struct ThinProduct {
  View<T> x;
  const double* shift;
  const double* in;
  double* out;
  Index vectors;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int tall = Bytes == 64 ? 8 : Bytes == 32 ? 32 / Width : 16 / Width;
    const Index depth = thin_product_depth(x.row_stride == 1);
    for (Index left = 0; left < x.cols; left += depth) {
      for (Index i = 0; i < x.rows; i += tall) {
        for (Index j = 0; j < vectors; j += Width) {
          tile<lanes<double, Bytes>, tall>(i, j, left, smaller(left + depth, x.cols));
        }
      }
    }
  }

 private:
  template <int W, int Tall>
  SEPARA_INLINE void tile(Index i, Index j, Index left, Index right) const {
    using V = Vec<double, W>;
    constexpr int wide = Width / W;
    V sum[Tall][wide];
    double centers[Tall];
    Index rows[Tall];
    SEPARA_UNROLL
    for (int r = 0; r < Tall; ++r) {
      const Index row = smaller(i + r, x.rows - 1);
      rows[r] = row * x.row_stride;
      centers[r] = By == Shift::rows ? shift[row] : 0;
      SEPARA_UNROLL
      for (int v = 0; v < wide; ++v) load(sum[r][v], out + (i + r) * vectors + j + v * W);
    }
    const Index ahead = smaller(i + (x.row_stride == 1 ? 32 : Tall), x.rows - 1) * x.row_stride;
    // Where the rows are the streams, those of the next tile take turns.
    const Index turn = x.row_stride != 1 && i + 2 * Tall <= x.rows ? x.row_stride : 0;
    for (Index k = left; k < right; ++k) {
      const T* column = x.data + k * x.col_stride;
      SEPARA_PREFETCH(column + ahead + (k & (Tall - 1)) * turn);
      V factors[wide];
      SEPARA_UNROLL
      for (int v = 0; v < wide; ++v) load(factors[v], in + k * vectors + j + v * W);
      SEPARA_UNROLL
      for (int r = 0; r < Tall; ++r) {
        const auto entry = static_cast<double>(column[rows[r]]);
        V negated = -entry - V{};
        if constexpr (By != Shift::none) negated = (By == Shift::rows ? centers[r] : shift[k]) - V{} - entry;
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
