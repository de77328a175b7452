// Copies a block of the caller's matrix into panels. This is the only kernel that knows about strides.
#pragma once

#include <utility>

#include "separa/kernel/view.hpp"

namespace separa::kernel {

/// to(i, slots[j]) = from(i, j) - shift[j], converted to T.
template <class Source, class T>
struct Pack {
  View<Source> from;
  Panels<T> to;
  const T* shift = nullptr;              ///< Null: no shift.
  const std::uint32_t* slots = nullptr;  ///< Null: columns keep their order.

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<T, Bytes>;
    const Pack self = *this;  // A local copy stays in registers across the stores.
    Index done = 0;
    if (from.row_stride == 1) {
      done = self.copy<width>();
    } else if constexpr (width > 1) {
      if (from.col_stride == 1) done = self.transpose<width>();
    }
    self.finish<width>(done);
  }

 private:
  SEPARA_INLINE T shift_of(Index j) const { return shift != nullptr ? shift[j] : T(0); }
  SEPARA_INLINE Index slot_of(Index j) const { return slots != nullptr ? static_cast<Index>(slots[j]) : j; }

  /// Contiguous columns. Returns the number of rows done.
  template <int W>
  SEPARA_INLINE Index copy() const {
    constexpr Index height = panel_height<T>;
    const Index whole = from.rows / height * height;
    for (Index j = 0; whole > 0 && j < from.cols; ++j) {
      const Source* source = from.address(0, j);
      T* target = to.address(0, slot_of(j));
      const T offset = shift_of(j);
      for (Index i = 0; i < whole; i += height, target += to.stride) {
        SEPARA_UNROLL
        for (Index lane = 0; lane < height; lane += W) {
          Vec<T, W> v;
          load_as<W>(v, source + i + lane);
          v -= offset;
          store(target + lane, v);
        }
      }
    }
    return whole;
  }

  /// The rows from `first` on, with any strides, and the zeros that fill the last panel.
  template <int W>
  SEPARA_INLINE void finish(Index first) const {
    static constexpr T lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    Vec<T, W> lane;
    load(lane, lane_numbers);
    for (Index i = first; i < round_up(from.rows, panel_height<T>); i += W) {
      const Index valid = smaller(from.rows - i, W);
      const bool loadable = from.row_stride == 1 && valid > 0;
      const Vec<T, W> limit = static_cast<T>(valid) - Vec<T, W>{};
      for (Index j = 0; j < from.cols; ++j) {
        T* target = to.address(i, slot_of(j));
        Vec<T, W> v{};
        if (loadable && from.end - from.address(i, j) >= W) {
          load_as<W>(v, from.address(i, j));
          v = lane < limit ? v - shift_of(j) : Vec<T, W>{};
          store(target, v);
        } else {
          store(target, v);
          for (Index k = 0; k < valid; ++k) target[k] = static_cast<T>(from(i + k, j)) - shift_of(j);
        }
      }
    }
  }

#ifdef SEPARA_VECTOR_EXTENSIONS
  static constexpr int piece = lanes<T, 16>;  // Shuffles within 16 bytes are cheap on every processor.

  /// Contiguous rows: `piece` columns of W rows at a time. Returns the number of rows done.
  template <int W>
  SEPARA_INLINE Index transpose() const {
    const Index reach = round_up(from.cols, piece);
    Index whole = from.row_stride > 0 && from.cols > 0 ? from.rows / W * W : 0;
    while (whole > 0 && from.end - from.address(whole - 1, 0) < reach) whole -= W;
    for (Index i = 0; i < whole; i += W) {
      T* target = to.address(i, 0);
      for (Index j = 0; j < from.cols; j += piece) {
        Vec<T, W> v[piece];
        SEPARA_UNROLL
        for (int k = 0; k < piece; ++k) gather<W>(v[k], from.address(i + k, j));
        SEPARA_UNROLL
        for (int round = 1; round < piece; round *= 2) interleave<W>(v, std::make_integer_sequence<int, W>{});
        SEPARA_UNROLL
        for (int k = 0; k < piece; ++k) {
          if (k > 0 && j + k >= from.cols) break;
          v[k] -= shift_of(j + k);
          store(target + slot_of(j + k) * panel_height<T>, v[k]);
        }
      }
    }
    return whole;
  }

  /// Joins one piece from every `piece`-th row.
  template <int W>
  SEPARA_INLINE void gather(Vec<T, W>& v, const Source* source) const {
    if constexpr (W == piece) {
      load_as<W>(v, source);
    } else {
      Vec<T, W / 2> low;
      Vec<T, W / 2> high;
      gather<W / 2>(low, source);
      gather<W / 2>(high, source + W / 2 * from.row_stride);
      join(v, low, high, std::make_integer_sequence<int, W>{});
    }
  }

  template <class V, class Half, int... I>
  static SEPARA_INLINE void join(V& v, const Half& low, const Half& high, std::integer_sequence<int, I...>) {
    v = __builtin_shufflevector(low, high, I...);
  }

  /// One round of a perfect shuffle within each piece. After log2(piece) rounds the pieces are transposed.
  template <int W, int... I>
  static SEPARA_INLINE void interleave(Vec<T, W>* v, std::integer_sequence<int, I...>) {
    constexpr int half = piece / 2;
    Vec<T, W> next[piece];
    SEPARA_UNROLL
    for (int k = 0; k < half; ++k) {
      const Vec<T, W> a = v[k];
      const Vec<T, W> b = v[k + half];
      next[2 * k] = __builtin_shufflevector(a, b, (I / piece * piece + I % piece / 2 + I % 2 * W)...);
      next[2 * k + 1] =
          __builtin_shufflevector(a, b, (I / piece * piece + I % piece / 2 + I % 2 * W + half)...);
    }
    SEPARA_UNROLL
    for (int k = 0; k < piece; ++k) v[k] = next[k];
  }
#endif
};

}  // namespace separa::kernel
