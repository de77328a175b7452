// Copies a block of the caller's matrix into panels. Products and scores never see its strides.
#pragma once

#include <utility>

#include "separa/kernel/shuffle.hpp"
#include "separa/kernel/sizes.hpp"
#include "separa/kernel/view.hpp"

namespace separa::kernel {

/// to(i, j spacing) = from(i, j) - shift[j], converted to T.
template <class Source, class T, bool Listed = false>
struct Pack {
  View<Source> from;
  Panels<T> to;
  const T* shift = nullptr;   ///< Null: no shift.
  Lookahead* next = nullptr;  ///< Input to prefetch meanwhile.
  Index spacing = 1;          ///< With a shift, it must be 1.
  /// If `Listed`, row i is row `list[i]` of `from`.
  const Index* list = nullptr;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<T, Bytes>;
    Pack self = *this;      // A local copy stays in registers across the stores.
    T short_shift[4] = {};  // The shift is read in pieces of up to four.
    if (shift != nullptr && from.cols < 4) {
      SEPARA_UNROLL
      for (Index j = 0; j < 3; ++j) short_shift[j] = j < from.cols ? shift[j] : 0;
      self.shift = short_shift;
    }
    Lookahead none;
    Lookahead& ahead = next != nullptr ? *next : none;  // In memory, which leaves the registers to the rows.
    self.finish<width>(self.start<Bytes>(ahead));
  }

 private:
  SEPARA_INLINE T shift_of(Index j) const { return shift != nullptr ? shift[j] : T(0); }
  SEPARA_INLINE Index row_of(Index i) const { return Listed ? list[i] : i; }
  SEPARA_INLINE Index slot_of(Index j) const { return j * spacing; }

  /// Packs most rows in the way that suits the strides, and returns their number.
  template <int Bytes>
  SEPARA_INLINE Index start(Lookahead& ahead) const {
    constexpr int width = lanes<T, Bytes>;
    if constexpr (!Listed) {
      if (from.row_stride == 1) return copy<width>(ahead);
#ifdef SEPARA_VECTOR_EXTENSIONS
      // AVX-512 shuffles across a whole register in one step, and the others only within 16 bytes.
      constexpr int span = Bytes == 64 ? width : lanes<T, 16>;
      constexpr int piece = Bytes < 64 ? span : 2;
      if (from.col_stride == 1) return transpose<width, span, piece>(ahead);
#endif
    }
    return pick<smaller(width, 4)>(ahead);  // More lanes would need more addresses than there are registers.
  }

  /// Contiguous columns. Returns the number of rows done.
  template <int W>
  SEPARA_INLINE Index copy(Lookahead& shared) const {
    Lookahead ahead = shared;  // Here there are registers to spare.
    const Index whole = from.rows / panel_height<T> * panel_height<T>;
    Index j = 0;
    for (; whole > 0 && j + 4 <= from.cols; j += 4) copy_columns<W, 4>(j, whole, ahead);
    for (; whole > 0 && j < from.cols; ++j) copy_columns<W, 1>(j, whole, ahead);
    shared = ahead;
    return whole;
  }

  template <int W, int Count>
  SEPARA_INLINE void copy_columns(Index j, Index rows, Lookahead& ahead) const {
    const Source* source = from.address(0, j);
    Index slot[Count];
    T offset[Count];
    SEPARA_UNROLL
    for (int k = 0; k < Count; ++k) {
      slot[k] = slot_of(j + k) * panel_height<T>;
      offset[k] = shift_of(j + k);
    }
    T* panel = to.data;
    for (Index i = 0; i < rows; i += panel_height<T>, panel += to.stride) {
      ahead.fetch<(Count + 1) / 2>();
      SEPARA_UNROLL
      for (int k = 0; k < Count; ++k) {
        SEPARA_UNROLL
        for (Index lane = 0; lane < panel_height<T>; lane += W) {
          Vec<T, W> v;
          load_as<W>(v, source + k * from.col_stride + i + lane);
          v -= offset[k];
          store(panel + slot[k] + lane, v);
        }
      }
    }
  }

  /// Picks the values one by one, along the shorter stride. Returns the number of rows
  /// done.
  template <int W>
  SEPARA_INLINE Index pick(Lookahead& ahead) const {
    constexpr auto each_lane = std::make_integer_sequence<int, W>{};
    constexpr Index height = panel_height<T>;
    const Index whole = from.rows / height * height;
    if (Listed || from.row_stride < from.col_stride || from.cols < 4) {
      for (Index j = 0; j < from.cols; ++j) {
        for (Index i = 0; i < whole; i += height) {
          ahead.fetch<2>();
          T* target = to.address(i, slot_of(j));
          SEPARA_UNROLL
          for (Index k = 0; k < height; k += W) pick_lanes(i + k, j, target + k, each_lane);
        }
      }
      return whole;
    }
    for (Index i = 0; i < whole; i += W) {
      T* target = to.address(i, 0);
      for (Index j = 0; j < from.cols; ++j, target += spacing * height) {
        if (j % 8 == 0) ahead.fetch<32 / height>();
        pick_lanes(i, j, target, each_lane);
      }
    }
    return whole;
  }

  template <int... I>
  SEPARA_INLINE void pick_lanes(Index i, Index j, T* target, std::integer_sequence<int, I...>) const {
    Vec<T, sizeof...(I)> v{static_cast<T>(from(row_of(i + I), j))...};
    v -= shift_of(j);
    store(target, v);
  }

  /// The rows from `first` on, with any strides, and the zeros that fill the last panel.
  template <int W>
  SEPARA_INLINE void finish(Index first) const {
    static constexpr T lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    Vec<T, W> lane;
    load(lane, lane_numbers);
    for (Index i = first; i < round_up(from.rows, panel_height<T>); i += W) {
      const Index valid = smaller<Index>(from.rows - i, W);
      const Vec<T, W> limit = static_cast<T>(valid) - Vec<T, W>{};
      Index loadable = !Listed && from.row_stride == 1 && from.col_stride > 0 && valid > 0 ? from.cols : 0;
      while (loadable > 0 && from.end - from.address(i, loadable - 1) < W) --loadable;
      T* panel = to.address(i, 0);
      for (Index j = 0; j < loadable; ++j) {
        Vec<T, W> v;
        load_as<W>(v, from.data + i + j * from.col_stride);
        v = lane < limit ? v - shift_of(j) : Vec<T, W>{};
        store(panel + slot_of(j) * panel_height<T>, v);
      }
      for (Index j = loadable; j < from.cols; ++j) {
        T* target = panel + slot_of(j) * panel_height<T>;
        const Vec<T, W> zeros{};
        store(target, zeros);
        for (Index k = 0; k < valid; ++k) target[k] = static_cast<T>(from(row_of(i + k), j)) - shift_of(j);
      }
    }
  }

#ifdef SEPARA_VECTOR_EXTENSIONS
  /// Contiguous rows: `Piece` columns of W rows at a time. Returns the number of rows done.
  template <int W, int Span, int Piece>
  SEPARA_INLINE Index transpose(Lookahead& ahead) const {
    if constexpr (Piece < Span && Piece < 4) {
      if (from.cols > Piece) return transpose<W, Span, 2 * Piece>(ahead);
    }
    // A piece runs over the end of a shorter row, so the very last rows may have to be left.
    Index safe = from.row_stride > 0 ? from.rows : 0;
    while (safe > 0 && from.end - from.address(safe - 1, 0) < Piece) safe = (safe - 1) / W * W;
    if (shift == nullptr) return transpose_rows<W, Span, Piece, false>(safe, ahead);
    return transpose_rows<W, Span, Piece, true>(safe, ahead);
  }

  template <int W, int Span, int Piece, bool Shifted>
  SEPARA_INLINE Index transpose_rows(Index rows, Lookahead& ahead) const {
    constexpr int step = Piece < 4 ? 2 * Piece : Piece;
    constexpr int lines = (step * W / panel_height<T> + 1) / 2;
    Index i = 0;
    // With no gaps, whole registers can be loaded.
    if ((Piece == 2 || Span == W) && from.row_stride == Piece && from.cols == Piece) {
      for (; i + W <= rows; i += W) {
        Vec<T, W> v[Piece];
        SEPARA_UNROLL
        for (int k = 0; k < Piece; ++k) load_as<W>(v[k], from.data + i * Piece + k * W);
        ahead.fetch<1>();
        store_columns<W, W, Piece, Shifted>(v, to.address(i, 0), 0, Piece);
      }
    }
    Index offsets[W];
    SEPARA_UNROLL
    for (int k = 0; k < W; ++k) offsets[k] = k * from.row_stride;
    for (; i < rows; i += W) {
      if (i + W > rows) {  // The last row is repeated to fill the register.
        SEPARA_UNROLL
        for (int k = 0; k < W; ++k) offsets[k] = (smaller(i + k, rows - 1) - i) * from.row_stride;
      }
      const Source* source = from.address(i, 0);
      T* target = to.address(i, 0);
      Index j = 0;
      for (; j + step <= from.cols; j += step) {
        ahead.fetch<lines>();
        SEPARA_UNROLL
        for (int left = 0; left < step; left += Piece)
          turn<W, Span, Piece, Shifted>(source, offsets, target, j + left, Piece);
      }
      for (; j < from.cols; j += Piece) {
        ahead.fetch<(lines + 1) / 2>();
        // The last piece may overlap the one before.
        const Index left = from.cols > Piece ? smaller(j, from.cols - Piece) : 0;
        turn<W, Span, Piece, Shifted>(source, offsets, target, left, from.cols - left);
      }
    }
    return i;
  }

  template <int W, int Span, int Piece, bool Shifted>
  SEPARA_INLINE void turn(const Source* source, const Index* offsets, T* target, Index j, Index count) const {
    Vec<T, W> v[Piece];
    SEPARA_UNROLL
    for (int k = 0; k < Piece; ++k) gather<T, W, Span, Piece>(v[k], source + j, offsets + k * Span / Piece);
    store_columns<W, Span, Piece, Shifted>(v, target, j, count);
  }

  /// Turns pieces of rows into the columns from j on, and stores at most `count` of those.
  template <int W, int Span, int Piece, bool Shifted>
  SEPARA_INLINE void store_columns(Vec<T, W>* v, T* target, Index j, Index count) const {
    if constexpr (Shifted) {
      static constexpr Index same_row[W] = {};
      Vec<T, W> pieces;
      gather<T, W, Span, Piece>(pieces, shift + j, same_row);
      SEPARA_UNROLL
      for (int k = 0; k < Piece; ++k) v[k] -= pieces;
    }
    SEPARA_UNROLL
    for (int round = 1; round < Piece; round *= 2)
      unzip<T, W, Span, Piece>(v, std::make_integer_sequence<int, W>{});
    SEPARA_UNROLL
    for (int k = 0; k < Piece; ++k) {
      if (k > 0 && k >= count) break;
      store(target + (Shifted ? j + k : slot_of(j + k)) * panel_height<T>, v[k]);
    }
  }

#endif
};

}  // namespace separa::kernel
