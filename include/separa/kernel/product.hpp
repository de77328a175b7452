// The product of two packed matrices, and how it is cut into register tiles.
#pragma once

#include "separa/kernel/tiles.hpp"

namespace separa::kernel {

/// A is rows x depth, B is cols x depth, and C is column-major.
template <class T, class Out, class Arithmetic>
struct Product {
  Panels<const T> a;
  Panels<const T> b;
  Index rows;
  Index cols;
  Index depth;
  Out* c;
  Index c_stride;
  Store mode = Store::assign;
  Shape shape = Shape::full;
  Out alpha = 1;
  Lookahead* next = nullptr;  ///< Input to prefetch meanwhile.
  bool affine = false;        ///< Promises that the first column of A is all ones, which saves a step.

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<T, Bytes>;
    // tall x wide accumulators nearly fill the registers. On AVX2, three high leaves none to spare.
    constexpr int tall = Bytes == 64 || (Bytes == 32 && Arithmetic::temporaries == 0) ? 3 : 2;
    constexpr int wide = Bytes == 64 ? 8 : 4;
    constexpr Index rows_in_cache = panels_in_cache * panel_height<T>;
    const bool triangular = shape == Shape::lower_result || shape == Shape::below_blocks;
    const Index step = depth > shallow_depth ? rows_in_cache : rows;
    for (Index top = 0; top < rows; top += step) {
      const Index bottom = smaller(top + step, rows);
      const Index last = triangular ? smaller(bottom, cols) : cols;
      for (Index j = 0; j < last;) {
        Index i = triangular && j > top ? j / width * width : top;
        if (shape == Shape::below_blocks && j >= top) {
          i += width;
          // A tile is wider than these blocks, so the gap between two of them needs a tile of its own.
          if (width < wide && i < bottom) i += cover<Bytes, 1, 2>(i, 1, j);
        }
        const Index vectors = (bottom - i + width - 1) / width;
        if (last - j > 6) {
          j += cover<Bytes, tall, wide>(i, vectors, j);
        } else if (last - j > 2) {
          j += cover<Bytes, tall, 4>(i, vectors, j);
        } else {
          j += cover<Bytes, tall, 2>(i, vectors, j);
        }
      }
    }
  }

 private:
  /// Covers `vectors` registers' worth of rows, in `Wide` columns, with the tallest tiles that fit.
  template <int Bytes, int Tall, int Wide>
  SEPARA_INLINE Index cover(Index i, Index vectors, Index j) const {
    Index tiles = vectors / Tall;
    if (Tall == 3 && tiles > 0 && vectors % 3 == 1) --tiles;  // 2 + 2 is faster than 3 + 1.
    if (tiles > 0) run_at<Bytes>(Tiles<T, Out, Arithmetic, Tall, Wide>{*this, i, j, tiles});
    if constexpr (Tall > 1) {
      cover<Bytes, Tall - 1, Wide>(i + tiles * Tall * lanes<T, Bytes>, vectors - tiles * Tall, j);
    }
    return Wide;
  }
};

}  // namespace separa::kernel
