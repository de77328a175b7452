// A model applied to a single row. The registers run along the features or the outputs, not down the rows.
#pragma once

#include "separa/kernel/view.hpp"

namespace separa::kernel {

/// `ProjectRow` needs a row that fills a register of this many lanes.
inline constexpr int narrowest_register = 4;

/// Zeroes the lanes outside [begin, end).
template <class T, int W>
SEPARA_INLINE void keep_lanes(Vec<T, W>& v, Index begin, Index end) {
  static constexpr T numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  Vec<T, W> lane;
  load(lane, numbers);
  v = lane >= static_cast<T>(begin) ? v : Vec<T, W>{};
  v = lane < static_cast<T>(end) ? v : Vec<T, W>{};
}

/// out_k = sum_j coefficients(j, k) scales_j (x_j - center_j).
template <class T>
struct ProjectRow {
  const T* x;
  const T* center;
  const T* scales;        ///< Null: all are 1.
  const T* coefficients;  ///< Column-major, with no padding.
  Index inputs;
  Index outputs;
  T* out;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    with_lanes<lanes<T, Bytes>>();
  }

 private:
  template <int W>
  SEPARA_INLINE void with_lanes() const {
    if constexpr (W > narrowest_register) {
      if (inputs < W) return with_lanes<W / 2>();
    }
    Index k = 0;
    for (; outputs - k >= 4; k += 4) dots<W, 4>(k);
    if (outputs - k == 3) dots<W, 3>(k);
    if (outputs - k == 2) dots<W, 2>(k);
    if (outputs - k == 1) dots<W, 1>(k);
  }

  /// The last register ends with the row. Its lanes that overlap the one before are zeroed.
  template <int W, int Columns>
  SEPARA_INLINE void dots(Index k) const {
    const T* column = coefficients + k * inputs;
    const Index last = inputs - W;
    Vec<T, W> sum[Columns] = {};
    Vec<T, W> u;
    Index j = 0;
    for (; j < last; j += W) {
      load_centered(u, j);
      add_products<Columns>(sum, u, column + j);
    }
    load_centered(u, last);
    keep_lanes<T, W>(u, j - last, W);
    add_products<Columns>(sum, u, column + last);
    SEPARA_UNROLL
    for (int c = 0; c < Columns; ++c) out[k + c] = sum_lanes<T, W>(sum[c]);
  }

  template <class V>
  SEPARA_INLINE void load_centered(V& u, Index j) const {
    V operand;
    load(u, x + j);
    load(operand, center + j);
    u -= operand;
    if (scales == nullptr) return;
    load(operand, scales + j);
    u *= operand;
  }

  template <int Columns, class V>
  SEPARA_INLINE void add_products(V* sum, const V& u, const T* column) const {
    SEPARA_UNROLL
    for (int c = 0; c < Columns; ++c) {
      V coefficient;
      load(coefficient, column + c * inputs);
      sum[c] += coefficient * u;
    }
  }
};

/// |B u|^2, for a packed B of `rows` x `depth`.
template <class T>
struct SquaredProduct {
  Panels<const T> b;
  const T* u;
  Index rows;
  Index depth;
  bool lower;  ///< Promises that B(i, k) is zero for k > i + depth - rows.

  template <int Bytes>
  SEPARA_INLINE T run() const {
    constexpr int width = lanes<T, Bytes>;
    constexpr int height = panel_height<T>;
    constexpr int tall = height / width;
    constexpr int sets = tall < 4 ? 4 / tall : 1;  // Four independent sums hide the latency of one.
    Vec<T, width> squares{};
    const T* panel = b.data;
    for (Index i = 0; i < rows; i += height, panel += b.stride) {
      const Index used = lower ? smaller(depth, i + height + depth - rows) : depth;
      Vec<T, width> sum[sets][tall] = {};
      Index k = 0;
      for (; k + sets <= used; k += sets) {
        SEPARA_UNROLL
        for (int s = 0; s < sets; ++s) step<width>(sum[s], panel, k + s);
      }
      for (; k < used; ++k) step<width>(sum[0], panel, k);
      SEPARA_UNROLL
      for (int t = 0; t < tall; ++t) {
        SEPARA_UNROLL
        for (int s = 1; s < sets; ++s) sum[0][t] += sum[s][t];
        if (i + height > rows) keep_lanes<T, width>(sum[0][t], 0, rows - i - t * width);  // Not the padding.
        squares += sum[0][t] * sum[0][t];
      }
    }
    return sum_lanes<T, width>(squares);
  }

 private:
  template <int W>
  SEPARA_INLINE void step(Vec<T, W>* sum, const T* panel, Index k) const {
    SEPARA_UNROLL
    for (int t = 0; t < panel_height<T> / W; ++t) {
      Vec<T, W> column;
      load(column, panel + k * panel_height<T> + t * W);
      sum[t] += column * u[k];
    }
  }
};

}  // namespace separa::kernel
