// Subtracts each observation's class mean, for the steps that work from the rows and not from a scatter
// matrix.
#pragma once

#include "separa/kernel/view.hpp"

namespace separa::kernel {

/// An observation: its column in a tile, its class k, and the root of its weight.
struct Member {
  Index column;
  Index code;
  double root;
};

/// r = (x - origin_k - offset_k) root factors, for each member's contiguous column x. Any of the outputs may
/// be null. Neighbors of one class share the loads of their mean, so it is quickest if they are sorted by
/// class.
struct Residual {
  View<double> from;
  const Member* members;  ///< One a column.
  const double* factors;  ///< One a row. Null: 1.
  const double* origins;  ///< These four are column-major, one column a class.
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
    // In short columns, a run saves less than the branch that ends it costs.
    const Index longest_run = job.from.rows < 32 ? 1 : 8;
    for (const Member *first = job.members, *end = first + job.from.cols; first < end;) {
      const Member* last = first + 1;
      while (last - first < longest_run && last < end && last->code == first->code) ++last;
      job.cover<width, (Bytes == 64 ? 4 : 2)>(0, first, last);
      first = last;
    }
  }

 private:
  /// The rows from i on, in ever shorter steps.
  template <int W, int Tall>
  SEPARA_INLINE void cover(Index i, const Member* first, const Member* last) const {
    for (; i + W * Tall <= from.rows; i += W * Tall) step<W, Tall>(i, first, last);
    if constexpr (Tall > 1) {
      cover<W, 1>(i, first, last);
    } else if constexpr (W > 1) {
      cover<W / 2, 1>(i, first, last);
    }
  }

  template <int W, int Tall>
  SEPARA_INLINE void step(Index i, const Member* first, const Member* last) const {
    using V = Vec<double, W>;
    const Index mean = first->code * class_stride + i;
    double* totals = sums != nullptr ? sums : squares;
    V origin[Tall];
    V offset[Tall];
    V factor[Tall];
    V total[Tall];
    SEPARA_UNROLL
    for (int v = 0; v < Tall; ++v) {
      load(origin[v], origins + mean + v * W);
      load(offset[v], offsets + mean + v * W);
      factor[v] = 1.0 - V{};
      total[v] = V{};
      if (factors != nullptr) load(factor[v], factors + i + v * W);
      if (totals != nullptr) load(total[v], totals + mean + v * W);
    }
    for (const Member* member = first; member < last; ++member) {
      const double* x = from.data + i + member->column * from.col_stride;
      const Index place = i + member->column * out_stride;
      const V root = member->root - V{};
      V r[Tall];
      SEPARA_UNROLL
      for (int v = 0; v < Tall; ++v) {
        load(r[v], x + v * W);
        r[v] = ((r[v] - origin[v]) - offset[v]) * root * factor[v];
      }
      if (sums != nullptr) {
        SEPARA_UNROLL
        for (int v = 0; v < Tall; ++v) total[v] += r[v] * root;
      } else {
        SEPARA_UNROLL
        for (int v = 0; v < Tall; ++v) total[v] += r[v] * r[v];
      }
      if (out == nullptr) continue;
      SEPARA_UNROLL
      for (int v = 0; v < Tall; ++v) store(out + place + v * W, r[v]);
    }
    if (totals == nullptr) return;
    SEPARA_UNROLL
    for (int v = 0; v < Tall; ++v) store(totals + mean + v * W, total[v]);
  }
};

}  // namespace separa::kernel
