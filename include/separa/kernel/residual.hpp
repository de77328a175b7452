// Subtracts each observation's class mean, for the steps that work from the rows and not from a scatter
// matrix.
#pragma once

#include "separa/kernel/view.hpp"

namespace separa::kernel {

/// r = (x - origin_k - offset_k) root factors, for each contiguous column x. Any of the outputs may be null.
struct Residual {
  View<double> from;
  const std::uint32_t* codes;  ///< Each column's class k.
  const double* roots;         ///< One a column.
  const double* factors;       ///< One a row. Null: 1.
  const double* origins;       ///< These four are column-major, one column a class.
  const double* offsets;
  double* sums;     ///< += root r
  double* squares;  ///< += r^2
  Index class_stride;
  double* out;  ///< = r
  Index out_stride;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<double, Bytes>;
    const Residual job = *this;
    for (Index j = 0; j < job.from.cols; ++j) {
      const Index mean = static_cast<Index>(job.codes[j]) * job.class_stride;
      const double root = job.roots[j];
      const double* coming = job.from.address(0, smaller(j + 2, job.from.cols - 1));
      Index i = 0;
      for (; i + width <= job.from.rows; i += width) {
        SEPARA_PREFETCH(coming + i);
        job.step<width>(i, j, mean + i, root);
      }
      for (; i < job.from.rows; ++i) job.step<1>(i, j, mean + i, root);
    }
  }

 private:
  template <int W>
  SEPARA_INLINE void step(Index i, Index j, Index mean, double root) const {
    Vec<double, W> r;
    Vec<double, W> origin;
    Vec<double, W> other;
    load(r, from.data + i + j * from.col_stride);
    load(origin, origins + mean);
    load(other, offsets + mean);
    r = ((r - origin) - other) * root;
    if (factors != nullptr) {
      load(other, factors + i);
      r *= other;
    }
    if (out != nullptr) store(out + i + j * out_stride, r);
    if (double* totals = sums != nullptr ? sums : squares; totals != nullptr) {
      load(other, totals + mean);
      other += r * (sums != nullptr ? root - Vec<double, W>{} : r);
      store(totals + mean, other);
    }
  }
};

}  // namespace separa::kernel
