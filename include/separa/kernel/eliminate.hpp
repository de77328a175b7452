// The step that triangular factorizations and solves repeat within a narrow block of columns.
#pragma once

#include "separa/kernel/simd.hpp"

namespace separa::kernel {

/// y = scale (y - X c), on the rows from `first` on. So that no loop has a ragged end, up to seven rows
/// before `first` may get the same treatment.
struct Eliminate {
  double* y;
  const double* x;
  Index stride;  ///< Between the columns of X.
  const double* c;
  Index terms;
  double scale;
  Index first;
  Index rows;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<double, Bytes>;
    const Eliminate self = *this;
    Index end = self.rows;
    for (; end - self.first >= 4 * width; end -= 4 * width) self.rows_from<width, 4>(end - 4 * width);
    for (; end > self.first && end >= width; end -= width) self.rows_from<width, 1>(end - width);
    for (; end > self.first; --end) self.rows_from<1, 1>(end - 1);
  }

 private:
  template <int W, int Count>
  SEPARA_INLINE void rows_from(Index i) const {
    Vec<double, W> sum[Count];
    SEPARA_UNROLL
    for (int v = 0; v < Count; ++v) load(sum[v], y + i + v * W);
    for (Index k = 0; k < terms; ++k) {
      SEPARA_UNROLL
      for (int v = 0; v < Count; ++v) {
        Vec<double, W> column;
        load(column, x + k * stride + i + v * W);
        sum[v] -= column * c[k];
      }
    }
    SEPARA_UNROLL
    for (int v = 0; v < Count; ++v) {
      sum[v] *= scale;
      store(y + i + v * W, sum[v]);
    }
  }
};

}  // namespace separa::kernel
