// The register tiles of a product. Nearly all of the library's arithmetic is here.
#pragma once

#include "separa/kernel/copy_edge.hpp"
#include "separa/kernel/dispatch.hpp"
#include "separa/kernel/sizes.hpp"
#include "separa/kernel/view.hpp"

namespace separa::kernel {

/// What becomes of the product P = A B'.
enum class Store {
  assign,      ///< C = alpha P
  add,         ///< C += alpha P
  add_squares  ///< C(i, 0) += alpha sum_j P(i, j)^2, where C has room for whole panels
};

enum class Shape {
  full,
  lower_result,  ///< Only C's lower triangle is wanted. The upper one may be overwritten.
  below_blocks,  ///< C is whole blocks, one register wide. Only those below the diagonal are touched.
  lower_b        ///< B(j, k) is zero for k > j + depth - cols.
};

/// How a tile multiplies. kernel/bytes.hpp has the other kinds.
struct FloatingPoint {
  static constexpr int temporaries = 0;  ///< The registers that it needs beside its operands.

  template <class V, class T>
  static SEPARA_INLINE void multiply_add(V& sum, const V& a, T b) {
    sum += a * b;
  }
};

template <class T, class Out, class Arithmetic = FloatingPoint>
struct Product;

/// `count` tiles of a product, of `Tall` registers by `Wide` columns, one below the other.
template <class T, class Out, class Arithmetic, int Tall, int Wide>
struct Tiles {
  const Product<T, Out, Arithmetic>& job;
  Index top;
  Index j;
  Index count;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<T, Bytes>;
    const Index used = job.shape == Shape::lower_b ? j + Wide + job.depth - job.cols : job.depth;
    const Index end = smaller(used, job.depth) * panel_height<T>;
    const T* right = job.b.address(j, 0);
    Lookahead ahead = job.next != nullptr ? *job.next : Lookahead();
    // A deep B may be too large for the cache, so each tile asks for a quarter of its next panel.
    const bool deep = job.depth > deep_depth;
    Index coming = deep ? job.b.stride : 0;
    for (Index i = top, bottom = top + count * Tall * width; i < bottom; i += Tall * width) {
      Vec<T, width> sum[Wide][Tall];
      if (Wide == 8 && job.depth > shallow_depth && job.rows > most_cached_result_rows)
        fetch_result<width>(i);
      multiply<width>(sum, i, right, coming, end, ahead);
      if (deep) coming += end / 4;
      if (job.mode == Store::add_squares) {
        add_squares<width>(sum, job.c + i);
      } else {
        write<width>(sum, i);
      }
    }
    if (job.next != nullptr) *job.next = ahead;
  }

 private:
  /// A large result is not in cache, and a deep tile has the time to fetch its part.
  template <int W>
  SEPARA_INLINE void fetch_result(Index i) const {
    const Out* column = job.c + i + j * job.c_stride;
    for (Index u = 0; u < smaller<Index>(Wide, job.cols - j); ++u, column += job.c_stride) {
      for (Index v = 0; v < Tall * W + panel_height<Out> - 1; v += panel_height<Out>) prefetch(column, v);
    }
  }

  template <int W>
  SEPARA_INLINE void multiply(Vec<T, W> (*sum)[Tall], Index i, const T* right, Index coming, Index end,
                              Lookahead& ahead) const {
    const T* left[Tall];
    SEPARA_UNROLL
    for (int v = 0; v < Tall; ++v) left[v] = job.a.address(i + v * W, 0);
    SEPARA_UNROLL
    for (int u = 0; u < Wide; ++u) {
      Vec<T, W> first{};
      if (job.affine) first += right[u];
      SEPARA_UNROLL
      for (int v = 0; v < Tall; ++v) sum[u][v] = first;
    }
    // Where B is triangular, the last steps of the largest tile reach fewer and fewer columns.
    constexpr int most_tapered = Tall * Wide >= 12 && std::is_same_v<T, Out> ? Wide - 1 : 0;
    const bool taper = most_tapered > 0 && job.shape == Shape::lower_b && j + Wide <= job.cols;
    const Index whole = taper ? end - most_tapered * panel_height<T> : end;
    Index k = job.affine ? panel_height<T> : 0;
    if (job.affine) ahead.fetch<4>();
    if constexpr (Tall * Wide <= 4) alternate<W>(sum, left, right, k, whole, ahead);
    for (; k < whole; k += panel_height<T>) {
      if (k % (4 * panel_height<T>) == 0) {
        ahead.fetch<4>();
        prefetch(right, coming + k / 4);
      }
      step<W>(sum, left, right, k, 0);
    }
    if (!taper) return;
    SEPARA_UNROLL
    for (int t = 0; t < most_tapered; ++t) step<W>(sum, left, right, whole + t * panel_height<T>, t + 1);
  }

  /// A small tile would wait for its own sums, so it keeps two sets. It may leave the last few steps.
  template <int W>
  static SEPARA_INLINE void alternate(Vec<T, W> (*sum)[Tall], const T* const* left, const T* right, Index& k,
                                      Index end, Lookahead& ahead) {
    Vec<T, W> other[Wide][Tall] = {};
    for (; k + 4 * panel_height<T> <= end; k += 4 * panel_height<T>) {
      ahead.fetch<4>();
      SEPARA_UNROLL
      for (int t = 0; t < 4; ++t) step<W>(t % 2 == 0 ? sum : other, left, right, k + t * panel_height<T>, 0);
    }
    SEPARA_UNROLL
    for (int entry = 0; entry < Wide * Tall; ++entry)
      sum[entry / Tall][entry % Tall] += other[entry / Tall][entry % Tall];
  }

  template <int W>
  static SEPARA_INLINE void step(Vec<T, W> (*sum)[Tall], const T* const* left, const T* right, Index k,
                                 int first) {
    Vec<T, W> column[Tall];
    SEPARA_UNROLL
    for (int v = 0; v < Tall; ++v) load(column[v], left[v] + k);
    SEPARA_UNROLL
    for (int u = 0; u < Wide; ++u) {
      SEPARA_UNROLL
      for (int v = 0; v < Tall; ++v) {
        if (u >= first) Arithmetic::multiply_add(sum[u][v], column[v], right[k + u]);
      }
    }
  }

  template <int W>
  SEPARA_INLINE void add_squares(const Vec<T, W> (*sum)[Tall], Out* target) const {
    const Out factor = job.alpha;
    SEPARA_UNROLL
    for (int v = 0; v < Tall; ++v) {
      Vec<T, W> squares{};
      SEPARA_UNROLL
      for (int u = 0; u < Wide - 1; ++u) squares += sum[u][v] * sum[u][v];
      // B's padding may be a copy of its last row.
      if (j + Wide <= job.cols) squares += sum[Wide - 1][v] * sum[Wide - 1][v];
      put<true, W>(squares, factor, target + v * W);
    }
  }

  /// A tile that overhangs the last row of C goes through a buffer.
  template <int W>
  SEPARA_INLINE void write(const Vec<T, W> (*sum)[Tall], Index i) const {
    const bool inside = i + Tall * W <= job.rows;
    Out edge[Wide * Tall * W];
    Out* target = inside ? job.c + i + j * job.c_stride : edge;
    const Index stride = inside ? job.c_stride : Tall * W;
    if (inside && job.mode == Store::add) {
      put_all<true, W>(sum, target, stride);
    } else {
      put_all<false, W>(sum, target, stride);
    }
    if (inside) return;
    run_at<(W > 1 ? W * int{sizeof(T)} : 0)>(
        CopyEdge<Out>{edge, Tall * W, job.c + i + j * job.c_stride, job.c_stride, job.rows - i,
                      smaller<Index>(Wide, job.cols - j), job.mode == Store::add});
  }

  template <bool Add, int W>
  SEPARA_INLINE void put_all(const Vec<T, W> (*sum)[Tall], Out* target, Index stride) const {
    const Out factor = job.alpha;
    const Index columns = job.cols - j;
    SEPARA_UNROLL
    for (int u = 0; u < Wide; ++u, target += stride) {
      if (u == Wide - 1 && u == columns) break;  // A tile has at most one column too many.
      SEPARA_UNROLL
      for (int v = 0; v < Tall; ++v) put<Add, W>(sum[u][v], factor, target + v * W);
    }
  }

  template <bool Add, int W>
  static SEPARA_INLINE void put(const Vec<T, W>& value, Out factor, Out* target) {
    Vec<Out, W> result;
    convert(result, value);
    if constexpr (Add) {
      Vec<Out, W> old;
      load(old, target);
      result = old + factor * result;
    } else {
      result *= factor;
    }
    store(target, result);
  }
};

}  // namespace separa::kernel
