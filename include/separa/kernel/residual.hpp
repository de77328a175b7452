// Subtracts each observation's class mean, for the steps that work from the rows and not from a scatter
// matrix.
#pragma once

#include "separa/kernel/sizes.hpp"
#include "separa/kernel/view.hpp"

namespace separa::kernel {

/// An observation: its column in a tile, its class k, and the root of its weight.
struct Member {
  Index column;
  Index code;
  double root;
};

/// What becomes of each member's x, whose residual is r = (x - origin_k - offset_k) root.
enum class Pass {
  sums,     ///< totals_k += (x - origin_k) root^2
  squares,  ///< totals_k += r^2, and out = r if there is an `out`
  scaled    ///< out = r factors
};

/// Neighbors of one class share the loads of their mean, so it is quickest if they are sorted by class.
struct Residual {
  Pass pass;
  View<double> from;      ///< One contiguous column an observation.
  const Member* members;  ///< One a column.
  const double* factors;  ///< One a row. Null: 1.
  const double* origins;  ///< These three are column-major, one column a class.
  const double* offsets;
  double* totals;
  Index class_stride;
  double* out;
  Index out_stride;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<double, Bytes>;
    const Residual job = *this;
    if (job.pass == Pass::sums) job.sweep<Pass::sums, width>();
    if (job.pass == Pass::squares) job.sweep<Pass::squares, width>();
    if (job.pass == Pass::scaled) job.sweep<Pass::scaled, width>();
  }

 private:
  template <Pass Kind, int W>
  SEPARA_INLINE void sweep() const {
    const Index longest_run = longest_shared_run(from.rows);
    for (const Member *first = members, *end = first + from.cols; first < end;) {
      const Member* last = first + 1;
      while (last - first < longest_run && last < end && last->code == first->code) ++last;
      cover<Kind, W, 4>(0, first, last);
      first = last;
    }
  }

  /// The rows from i on, in ever shorter steps.
  template <Pass Kind, int W, int Tall>
  SEPARA_INLINE void cover(Index i, const Member* first, const Member* last) const {
    for (; i + W * Tall <= from.rows; i += W * Tall) step<Kind, W, Tall>(i, first, last);
    if constexpr (W * Tall > 1) cover<Kind, (Tall > 1 ? W : 1), 1>(i, first, last);
  }

  template <Pass Kind, int W, int Tall>
  SEPARA_INLINE void step(Index i, const Member* first, const Member* last) const {
    using V = Vec<double, W>;
    const Index mean = first->code * class_stride + i;
    V origin[Tall];
    V offset[Tall];
    V held[Tall];  // The factors or the totals.
    SEPARA_UNROLL
    for (int v = 0; v < Tall; ++v) {
      load(origin[v], origins + mean + v * W);
      load(offset[v], offsets + mean + v * W);
      const V ones = 1.0 - V{};
      held[v] = ones;
      if (Kind != Pass::scaled) load(held[v], totals + mean + v * W);
      if (Kind == Pass::scaled && factors != nullptr) load(held[v], factors + i + v * W);
    }
    for (const Member* member = first; member < last; ++member) {
      const double* x = from.data + i + member->column * from.col_stride;
      const Index place = i + member->column * out_stride;
      const double root = member->root;
      SEPARA_UNROLL
      for (int v = 0; v < Tall; ++v) {
        V r;
        load(r, x + v * W);
        if constexpr (Kind == Pass::sums) {
          held[v] += (r - origin[v]) * (root * root);
        } else if constexpr (Kind == Pass::squares) {
          subtract_in_turn(r, r, origin[v], offset[v]);
          r *= root;
          held[v] += r * r;
          if (out != nullptr) store(out + place + v * W, r);
        } else {
          subtract_in_turn(r, r, origin[v], offset[v]);
          r = r * root * held[v];
          store(out + place + v * W, r);
        }
      }
    }
    SEPARA_UNROLL
    for (int v = 0; v < Tall; ++v) {
      if (Kind != Pass::scaled) store(totals + mean + v * W, held[v]);
    }
  }
};

}  // namespace separa::kernel
