// Cholesky's elimination within a narrow block of columns.
#pragma once

#include <cmath>

#include "separa/kernel/copy_edge.hpp"

namespace separa::kernel {

/// Factors the block's diagonal part as L L', and multiplies the block by L^-T. The diagonal part becomes
/// L^-T itself. Returns false if a pivot is not positive.
struct Eliminate {
  static constexpr Index most_cols = 16;

  double* block;  ///< Column-major, without gaps.
  Index rows;
  Index cols;
  Index top;  ///< The first row of the diagonal part, of which only the lower triangle counts.

  template <int Bytes>
  SEPARA_INLINE bool run() const {
    constexpr int width = lanes<double, Bytes>;
    const Eliminate job = *this;
    alignas(cache_line) Stack stack;
    job.clear<width>(stack);
    CopyEdge<double>{block + top, rows, stack[0], height, cols, cols, false}.run<Bytes>();
    double scales[most_cols];
    double pivot = stack[0][0];
    for (Index j = 0; j < job.cols; ++j) {
      if (!(pivot > 0)) return false;
      // The next pivot waits for this division, but not for the root or for the vectors.
      const double share = 1 / pivot;
      if (j + 1 < job.cols) {
        // volatile keeps -ffast-math from squaring the entry first, which could leave the range of a double.
        const volatile double factor = stack[j][j + 1] * share;
        pivot = stack[j + 1][j + 1] - factor * stack[j][j + 1];
      }
      scales[j] = std::sqrt(share);
      job.sweep<width>(stack, j, share, scales[j]);
    }
    CopyEdge<double>{stack[0] + most_cols, height, block + top, rows, cols, cols, false}.run<Bytes>();
    const Index parts[][2] = {{0, job.top},
                              {job.top + job.cols, job.rows}};  // Above and below the diagonal part.
    for (const auto& part : parts) job.substitute<width, 4>(part[0], part[1], stack, scales);
    return true;
  }

 private:
  static constexpr Index height = 2 * most_cols;
  /// The diagonal part above the identity, column after column. They become L and L^-T.
  using Stack = double[most_cols][height];

  template <int W>
  SEPARA_INLINE void clear(Stack& stack) const {
    static constexpr double unit[height] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};
    for (Index j = 0; j < cols; ++j) {
      SEPARA_UNROLL
      for (Index i = 0; i < most_cols; i += W) {
        Vec<double, W> v{};
        store(stack[j] + i, v);
        load(v, unit + most_cols - 1 - j + i);
        store(stack[j] + most_cols + i, v);
      }
    }
  }

  /// Eliminates column j from the later ones, and scales it. `share` is the inverse of its pivot.
  template <int W>
  SEPARA_INLINE void sweep(Stack& stack, Index j, double share, double scale) const {
    // What lies above the diagonal in A, or below it in the identity, takes no part.
    constexpr int count = most_cols / W + 1;
    const Index i = j / W * W;
    Vec<double, W> column[count];
    SEPARA_UNROLL
    for (int v = 0; v < count; ++v) load(column[v], stack[j] + i + v * W);
    for (Index k = j + 1; k < cols; ++k) {
      const double factor = stack[j][k] * share;
      SEPARA_UNROLL
      for (int v = 0; v < count; ++v) {
        Vec<double, W> later;
        load(later, stack[k] + i + v * W);
        later -= column[v] * factor;
        store(stack[k] + i + v * W, later);
      }
    }
    SEPARA_UNROLL
    for (int v = 0; v < count; ++v) {
      column[v] *= scale;
      store(stack[j] + i + v * W, column[v]);
    }
  }

  /// Solves X L' = B in rows [i, end), with `Count` vectors at a time, and then fewer or narrower ones.
  /// Multiplying by the inverse instead would lose digits.
  template <int W, int Count>
  SEPARA_INLINE void substitute(Index i, Index end, const Stack& lower, const double* scales) const {
    for (; i + Count * W <= end; i += Count * W) {
      for (Index j = 0; j < cols; ++j) {
        Vec<double, W> sum[Count];
        SEPARA_UNROLL
        for (int v = 0; v < Count; ++v) load(sum[v], block + j * rows + i + v * W);
        for (Index k = 0; k < j; ++k) {
          SEPARA_UNROLL
          for (int v = 0; v < Count; ++v) {
            Vec<double, W> solved;
            load(solved, block + k * rows + i + v * W);
            sum[v] -= solved * lower[k][j];
          }
        }
        SEPARA_UNROLL
        for (int v = 0; v < Count; ++v) {
          sum[v] *= scales[j];
          store(block + j * rows + i + v * W, sum[v]);
        }
      }
    }
    if constexpr (Count * W > 1) substitute<(Count > 1 ? W : W / 2), 1>(i, end, lower, scales);
  }
};

}  // namespace separa::kernel
