// From class scores to decisions. Scores are column-major, one column a class, with rows padded to whole
// panels, so every step works down the rows at full width.
#pragma once

#include "separa/kernel/exponential.hpp"
#include "separa/kernel/view.hpp"

namespace separa::kernel {

/// Whether a column-major block, which needs no padding, is free of NaN and infinity.
template <class T>
struct AllFinite {
  const T* data;
  Index rows;
  Index cols;
  Index stride;
  bool modest = false;  ///< Also demands that doubles stay below 2^200, so that sums of squares are safe.

  template <int Bytes>
  SEPARA_INLINE bool run() const {
    constexpr int width = lanes<T, Bytes>;
    Vec<Bits, width> carries{};
    Vec<Bits, width> more[2] = {};  // Independent sums hide the latency.
    Bits carry = 0;
    const Bits margin = unit * (modest && sizeof(T) == 8 ? 825 : 1);
    for (Index j = 0; j < cols; ++j) {
      Index i = 0;
      for (; i + 3 * width <= rows; i += 3 * width) {
        test(carries, data + i + j * stride, margin);
        test(more[0], data + i + width + j * stride, margin);
        test(more[1], data + i + 2 * width + j * stride, margin);
      }
      for (; i + width <= rows; i += width) test(carries, data + i + j * stride, margin);
      for (; i < rows; ++i) test(carry, data + i + j * stride, margin);
    }
    Bits parts[width];
    carries |= more[0] | more[1];
    store(parts, carries);
    for (const Bits part : parts) carry |= part;
    return carry >> (8 * sizeof(T) - 1) == 0;
  }

 private:
  using Bits = std::make_unsigned_t<BitsOf<T>>;

  static constexpr Bits unit = Bits{1} << (sizeof(T) == 4 ? 23 : 52);

  /// Adding the margin to too large an exponent carries into the sign bit.
  template <class V>
  static SEPARA_INLINE void test(V& carries, const T* from, Bits margin) {
    constexpr Bits exponent = (~Bits{0} >> 1) & ~(unit - 1);
    V bits;
    load(bits, from);
    carries |= (bits & exponent) + margin;
  }
};

/// out(i, k) = sum_j (z(i, j) - points(j, k))^2, taken as written so that it cannot cancel. All three are
/// column-major, and z and `out` have `stride` rows, in whole panels.
struct SquaredDistances {
  const double* z;
  Index rows;
  Index stride;
  const double* points;
  Index size;
  Index count;
  double* out;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<double, Bytes>;
    for (Index i = 0; i < rows; i += width) {
      Index k = 0;
      for (; k + 4 <= count; k += 4) tile<width, 4>(i, k);
      for (; k < count; ++k) tile<width, 1>(i, k);
    }
  }

 private:
  template <int W, int Points>
  SEPARA_INLINE void tile(Index i, Index k) const {
    Vec<double, W> sum[Points] = {};
    for (Index j = 0; j < size; ++j) {
      Vec<double, W> v;
      load(v, z + i + j * stride);
      SEPARA_UNROLL
      for (int c = 0; c < Points; ++c) {
        const Vec<double, W> gap = v - points[j + (k + c) * size];
        sum[c] += gap * gap;
      }
    }
    SEPARA_UNROLL
    for (int c = 0; c < Points; ++c) store(out + i + (k + c) * stride, sum[c]);
  }
};

/// The first column that holds each row's largest score. It needs no padding, but is quicker with it.
template <class T>
struct ArgMax {
  const T* scores;
  Index rows;
  Index cols;
  Index stride;
  std::int32_t* best;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<T, Bytes>;
    const ArgMax job = *this;
    Index i = 0;
    for (; i + width <= job.rows; i += width) job.pick<width>(i);
    for (; i < job.rows; ++i) job.pick<1>(i);
  }

 private:
  template <int W>
  SEPARA_INLINE void pick(Index i) const {
    Vec<T, W> top;
    Vec<T, W> where{};
    Vec<T, W> column{};
    load(top, scores + i);
    for (Index j = 1; j < cols; ++j) {
      Vec<T, W> score;
      load(score, scores + i + j * stride);
      column += T(1);
      where = score > top ? column : where;
      top = score > top ? score : top;
    }
    Vec<std::int32_t, W> index;
    convert(index, where);
    store(best + i, index);
  }
};

/// Subtracts each row's largest score, then writes the softmax to `probabilities` (which may be `scores`) and
/// the sum of the exponentials to `totals`.
template <class T>
struct Softmax {
  T* scores;
  Index rows;
  Index cols;
  Index stride;
  T* probabilities;
  T* totals;
  T* out = probabilities;
  Index out_stride = stride;

  /// Writes the softmax elsewhere, in whole registers. `probabilities` is then scratch.
  Softmax into(T* target, Index target_stride) const {
    return {scores, rows, cols, stride, probabilities, totals, target, target_stride};
  }

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<T, Bytes>;
    using V = Vec<T, width>;
    const Softmax job = *this;
    for (Index i = 0; i < job.rows; i += width) {
      const Index end = i + job.cols * job.stride;
      V top;
      V x;
      V total{};
      load(top, job.scores + i);
      for (Index at = i; at < end; at += job.stride) {
        load(x, job.scores + at);
        top = x > top ? x : top;
      }
      for (Index at = i; at < end; at += job.stride) {
        load(x, job.scores + at);
        x -= top;
        store(job.scores + at, x);
        exponential<T, width>(x);
        store(job.probabilities + at, x);
        total += x;
      }
      store(job.totals + i, total);
      const V inverse = T(1) / total;
      T* target = job.out + i;
      for (Index at = i; at < end; at += job.stride, target += job.out_stride) {
        load(x, job.probabilities + at);
        x *= inverse;
        store(target, x);
        prefetch(target, 16 * panel_height<T>);
      }
    }
  }
};

}  // namespace separa::kernel
