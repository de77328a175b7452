// Centers and scales packed rows for one class.
#pragma once

#include "separa/kernel/view.hpp"

namespace separa::kernel {

/// With v(i, j) = (from(i, j) - mean_j) scale_j: to(i, j) = v(i, j) scale_j, and squares_i += sum_j v(i,
/// j)^2.
struct Standardize {
  Panels<const double> from;
  Panels<double> to;
  Index rows;
  Index cols;
  const double* mean;
  const double* scale;
  double* squares;  ///< With room for whole panels.

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<double, Bytes>;
    constexpr int tall = panel_height<double> / width;
    const Standardize job = *this;
    for (Index i = 0; i < job.rows; i += panel_height<double>) {
      const double* source = job.from.address(i, 0);
      double* target = job.to.address(i, 0);
      Vec<double, width> sum[tall];
      SEPARA_UNROLL
      for (int t = 0; t < tall; ++t) load(sum[t], job.squares + i + t * width);
      for (Index j = 0; j < job.cols; ++j, source += panel_height<double>, target += panel_height<double>) {
        const double center = job.mean[j];
        const double factor = job.scale[j];
        SEPARA_UNROLL
        for (int t = 0; t < tall; ++t) {
          Vec<double, width> v;
          load(v, source + t * width);
          v = (v - center) * factor;
          sum[t] += v * v;
          v *= factor;
          store(target + t * width, v);
        }
      }
      SEPARA_UNROLL
      for (int t = 0; t < tall; ++t) store(job.squares + i + t * width, sum[t]);
    }
  }
};

}  // namespace separa::kernel
