// A model applied to a single row. The registers run along the features or the outputs, not down the rows.
#pragma once

#include <utility>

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

/// out_k = sum_j coefficients(j, k) scales_j (x_j - center_j). The row is centered in double, and only then
/// rounded to T.
template <class Source, class T>
struct ProjectRow {
  const Source* x;
  Index stride;
  const double* center;
  const double* scales;   ///< Null: all are 1.
  const T* coefficients;  ///< Column-major, with no padding.
  Index inputs;
  Index outputs;
  T* out;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    const ProjectRow job = *this;
    job.with_lanes<lanes<T, Bytes>>();
  }

 private:
  /// Features that are centered at a time, on the stack and within the first-level cache.
  static constexpr Index chunk = 1024;

  template <int W>
  SEPARA_INLINE void with_lanes() const {
    if constexpr (W > narrowest_register) {
      if (inputs < W) return with_lanes<W / 2>();
    }
    constexpr auto each_lane = std::make_integer_sequence<int, W>{};
    alignas(cache_line) T u[chunk];
    for (Index first = 0; first < inputs; first += chunk) {
      // The last register ends with the chunk. Its lanes that overlap the one before are zeroed.
      const Index last = smaller(chunk, inputs - first) - W;
      Vec<T, W> v;
      Index j = 0;
      for (; j < last; j += W) {
        centered(v, first + j, each_lane);
        store(u + j, v);
      }
      centered(v, first + last, each_lane);
      keep_lanes<T, W>(v, j - last, W);
      Index k = 0;
      for (; k + 4 <= outputs; k += 4) dots<W, 4, 1>(u, v, first, last, k);
      for (; k < outputs; ++k) dots<W, 1, 4>(u, v, first, last, k);
    }
  }

  template <class V, int... I>
  SEPARA_INLINE void centered(V& to, Index j, std::integer_sequence<int, I...>) const {
    using Doubles = Vec<double, sizeof...(I)>;
    Doubles value;
    Doubles operand;
    if (stride == 1) {
      load_as<sizeof...(I)>(value, x + j);
    } else {
      value = Doubles{static_cast<double>(x[(j + I) * stride])...};
    }
    load(operand, center + j);
    value -= operand;
    if (scales != nullptr) {
      load(operand, scales + j);
      value *= operand;
    }
    convert(to, value);
  }

  /// Adds a chunk's part to `Columns` outputs. Four independent sums in all hide the latency of one.
  template <int W, int Columns, int Sums>
  SEPARA_INLINE void dots(const T* u, const Vec<T, W>& tail, Index first, Index last, Index k) const {
    const T* column = coefficients + k * inputs + first;
    Vec<T, W> sum[Sums][Columns] = {};
    Vec<T, W> v;
    Index j = 0;
    for (; j + (Sums - 1) * W < last; j += Sums * W) {
      SEPARA_UNROLL
      for (int s = 0; s < Sums; ++s) {
        load(v, u + j + s * W);
        step<W, Columns>(sum[s], v, column + j + s * W);
      }
    }
    for (; Sums > 1 && j < last; j += W) {
      load(v, u + j);
      step<W, Columns>(sum[0], v, column + j);
    }
    step<W, Columns>(sum[Sums - 1], tail, column + last);
    SEPARA_UNROLL
    for (int c = 0; c < Columns; ++c) {
      if constexpr (Sums == 4) sum[0][c] = (sum[0][c] + sum[1][c]) + (sum[2][c] + sum[3][c]);
      const T total = sum_lanes<T, W>(sum[0][c]);
      out[k + c] = first == 0 ? total : out[k + c] + total;
    }
  }

  template <int W, int Columns>
  SEPARA_INLINE void step(Vec<T, W>* sum, const Vec<T, W>& v, const T* column) const {
    SEPARA_UNROLL
    for (int c = 0; c < Columns; ++c) {
      Vec<T, W> coefficient;
      load(coefficient, column + c * inputs);
      sum[c] += coefficient * v;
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
