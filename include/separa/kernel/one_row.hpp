// A model applied to a single row. The registers run along the features or the outputs, not down the rows.
#pragma once

#include <cmath>
#include <utility>

#include "separa/kernel/exponential.hpp"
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

/// out_k = biases_k + gains_k sum_j coefficients(j, k) scales_j (x_j - center_j).
template <class T>
struct ProjectRow {
  /// Outputs are finished this many at a time, so the gains, the biases and `out` have room for whole groups.
  static constexpr int group = 4;

  const T* x;
  const T* center;
  const T* scales;        ///< Null: all are 1.
  const T* coefficients;  ///< Column-major, with no padding.
  const T* gains;
  const T* biases;
  Index inputs;
  Index outputs;
  T* out;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    with_lanes<lanes<T, Bytes>>();
  }

 private:
  /// The last register ends with the row. Its lanes that overlap the one before are zeroed.
  template <int W>
  SEPARA_INLINE void with_lanes() const {
    if constexpr (W > narrowest_register) {
      if (inputs < W) return with_lanes<W / 2>();
    }
    Vec<T, W> last;
    load_centered(last, inputs - W);
    if (const Index rest = inputs & (W - 1); rest > 0) keep_lanes<T, W>(last, W - rest, W);
    Index k = 0;
    for (; outputs - k >= group; k += group) dots<W, group>(k, last);
    if (outputs - k == 3) dots<W, 3>(k, last);
    if (outputs - k == 2) dots<W, 2>(k, last);
    if (outputs - k == 1) dots<W, 1>(k, last);
  }

  template <int W, int Columns>
  SEPARA_INLINE void dots(Index k, const Vec<T, W>& last) const {
    const T* column = coefficients + k * inputs;
    Vec<T, W> sums[Columns] = {};
    add_products<Columns>(sums, last, column + inputs - W);
    for (Index j = 0; j < inputs - W; j += W) {
      Vec<T, W> u;
      load_centered(u, j);
      add_products<Columns>(sums, u, column + j);
    }
    if constexpr (W >= group && Columns > 2) {
      finish_group<W>(k, sums[0], sums[1], sums[2], sums[Columns - 1]);
    } else {
      SEPARA_UNROLL
      for (int c = 0; c < Columns; ++c) out[k + c] = gains[k + c] * sum_lanes<T, W>(sums[c]) + biases[k + c];
    }
  }

  /// Sums four registers together, which takes a third of the steps that they would take one by one.
  template <int W, class Wide>
  SEPARA_INLINE void finish_group(Index k, const Wide& first, const Wide& second, const Wide& third,
                                  const Wide& fourth) const {
    using V = Vec<T, group>;
    V a, b, c, d, gain, bias;
    fold_lanes<T, W, group>(a, first);
    fold_lanes<T, W, group>(b, second);
    fold_lanes<T, W, group>(c, third);
    fold_lanes<T, W, group>(d, fourth);
    const V ab = V{a[0], b[0], a[2], b[2]} + V{a[1], b[1], a[3], b[3]};
    const V cd = V{c[0], d[0], c[2], d[2]} + V{c[1], d[1], c[3], d[3]};
    const V sums = V{ab[0], ab[1], cd[0], cd[1]} + V{ab[2], ab[3], cd[2], cd[3]};
    load(gain, gains + k);
    load(bias, biases + k);
    bias += gain * sums;
    store(out + k, bias);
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

/// out_k = exp(scores_k - scores_best), over their sum.
template <class T>
struct RowSoftmax {
  const double* scores;
  Index size;
  Index best;  ///< Where the largest score is.
  T* out;
  Index stride;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<T, Bytes>;
    // A register repays its longer series if it replaces more than two calls of `std::exp`.
    const double total =
        width > 2 && size > 3 ? by_registers(std::make_integer_sequence<int, width>{}) : singly();
    const auto inverse = static_cast<T>(1 / total);
    for (Index k = 0; k < size; ++k) out[k * stride] *= inverse;
  }

 private:
  SEPARA_INLINE T exponent(Index k) const {
    return k < size ? static_cast<T>(scores[k] - scores[best]) : -highest<T>;
  }

  /// These two write the exponentials, and return their sum.
  SEPARA_INLINE double singly() const {
    double total = 0;
    for (Index k = 0; k < size; ++k) total += out[k * stride] = k == best ? 1 : std::exp(exponent(k));
    return total;
  }

  template <int... I>
  SEPARA_INLINE double by_registers(std::integer_sequence<int, I...>) const {
    constexpr int width = sizeof...(I);
    double total = 0;
    for (Index k = 0; k < size; k += width) {
      Vec<T, width> x{exponent(k + I)...};
      exponential<T, width>(x);
      total += sum_lanes<T, width>(x);
      T values[width];
      store(values, x);
      SEPARA_UNROLL
      for (int i = 0; i < width; ++i) {
        if (k + i < size) out[(k + i) * stride] = values[i];
      }
    }
    return total;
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
