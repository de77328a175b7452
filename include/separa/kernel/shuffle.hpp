// The steps of a transposition in registers. A register of W lanes is filled with pieces of `Piece` values
// from several rows, and shuffles stay within spans of `Span` lanes.
#pragma once

#include <utility>

#include "separa/kernel/simd.hpp"

#ifdef SEPARA_VECTOR_EXTENSIONS
namespace separa::kernel {

template <class V, class Half, int... I>
SEPARA_INLINE void join(V& v, const Half& low, const Half& high, std::integer_sequence<int, I...>) {
  shuffle<I...>(v, low, high);
}

/// Joins pieces of consecutive rows within a span. The next span begins `Span` rows later.
template <class T, int W, int Span, int Piece, class From>
SEPARA_INLINE void gather(Vec<T, W>& v, const From* source, const Index* offsets) {
  if constexpr (W == Piece) {
    load_as<W>(v, source + *offsets);
  } else {
    Vec<T, W / 2> low;
    Vec<T, W / 2> high;
    gather<T, W / 2, Span, Piece>(low, source, offsets);
    gather<T, W / 2, Span, Piece>(high, source, offsets + W / 2 / (W > Span ? 1 : Piece));
    join(v, low, high, std::make_integer_sequence<int, W>{});
  }
}

constexpr int even_lane(int lane, int width, int span) {
  return lane / span * span + 2 * lane % span + (lane % span >= span / 2 ? width : 0);
}

/// Parts even lanes from odd ones, within each span. After log2(Piece) rounds, v[k] holds column k.
template <class T, int W, int Span, int Piece, int... I>
SEPARA_INLINE void unzip(Vec<T, W>* v, std::integer_sequence<int, I...>) {
  Vec<T, W> parted[Piece];
  SEPARA_UNROLL
  for (int k = 0; k < Piece / 2; ++k) {
    const Vec<T, W> a = v[2 * k];
    const Vec<T, W> b = v[2 * k + 1];
    shuffle<even_lane(I, W, Span)...>(parted[k], a, b);
    shuffle<(even_lane(I, W, Span) + 1)...>(parted[k + Piece / 2], a, b);
  }
  SEPARA_UNROLL
  for (int k = 0; k < Piece; ++k) v[k] = parted[k];
}

}  // namespace separa::kernel
#endif
