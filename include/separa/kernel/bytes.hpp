// Exact products of bytes, on the processor's integer multiply-add.
//
// One such instruction multiplies the two or four small integers in each 32-bit word of a register by those
// of another, and adds them up within the word. So if a word holds one feature of two or four rows, the usual
// tiles on panels of words give X' X, at four to eight times the rate of doubles.
#pragma once

#include <cstdint>
#include <utility>

#include "separa/kernel/product.hpp"

#if defined(SEPARA_WIDE_PATHS) && !defined(SEPARA_EMULATE_WIDTHS)
#define SEPARA_BYTE_PRODUCTS

namespace separa::kernel {

using Word = std::int32_t;

// The two structs hold all the instructions, as assembly, which spares every user the intrinsics' header. The
// functions are inlined once their callers have been, and by Clang only if they have the very same target.

/// A word holds two rows, widened to 16 bits. Every x86-64 processor can multiply them.
struct BytePairs {
  static constexpr int rows = 2;
  static constexpr Word ones = 0x00010001;
  static constexpr int bias = 0;  ///< The product of bytes a and b is (a - bias) b.
  static constexpr int temporaries = 1;

  static void multiply_add(Vec<Word, 4>& sum, const Vec<Word, 4>& a, Word b) {
    Vec<Word, 4> product = Vec<Word, 4>{} + b;
#ifdef __AVX__
    __asm__("vpmaddwd {%1, %0, %0|%0, %0, %1}" : "+x"(product) : "x"(a));
#else
    __asm__("pmaddwd {%1, %0|%0, %1}" : "+x"(product) : "x"(a));
#endif
    sum += product;
  }

  SEPARA_AVX2 static void multiply_add(Vec<Word, 8>& sum, const Vec<Word, 8>& a, Word b) {
    Vec<Word, 8> product;
    __asm__("vpmaddwd {%2, %1, %0|%0, %1, %2}" : "=x"(product) : "x"(a), "x"(Vec<Word, 8>{} + b));
    sum += product;
  }

  /// This is AVX-512 BW, which came with DQ and VL.
  SEPARA_AVX512 static void multiply_add(Vec<Word, 16>& sum, const Vec<Word, 16>& a, Word b) {
    Vec<Word, 16> product;
    __asm__("vpmaddwd {%2, %1, %0|%0, %1, %2}" : "=v"(product) : "v"(a), "v"(Vec<Word, 16>{} + b));
    sum += product;
  }
};

/// A word holds four rows. AVX-512 VNNI takes one factor as signed, which flipping its top bit makes a - 128.
struct ByteQuads {
  static constexpr int rows = 4;
  static constexpr Word ones = 0x01010101;
  static constexpr int bias = 128;
  static constexpr int temporaries = 1;

  static bool is_available() { return active_path() == Path::avx512 && cpu_features().vnni; }

  SEPARA_AVX512 static void multiply_add(Vec<Word, 16>& sum, const Vec<Word, 16>& a, Word b) {
    Vec<Word, 16> total = sum;
    __asm__("vpdpbusd {%2, %1, %0|%0, %1, %2}"
            : "+v"(total)
            : "v"(Vec<Word, 16>{} + b), "v"(a ^ ~Word{0x7F7F7F7F}));
    sum = total;
  }
};

/// Runs a product of words.
template <class Arithmetic>
void run_on_words(const Product<Word, double, Arithmetic>& job) {
  if constexpr (Arithmetic::rows == 4) {
    run_at<64>(job);
  } else {
    run(job);
  }
}

/// The bytes are moved sixteen at a time, since wider shuffles of bytes cannot cross 16-byte lanes.
inline constexpr int byte_step = 16;
using ByteVec = Vec<std::uint8_t, byte_step>;

/// Interleaves v[k] with v[k + Count / 2], for each k. After log2(Count) rounds, the vectors hold in turn the
/// first bytes of all, the second bytes of all, and so on.
template <int Count, int... I>
SEPARA_INLINE void interleave(ByteVec* v, std::integer_sequence<int, I...>) {
  SEPARA_UNROLL
  for (int round = 1; round < Count; round *= 2) {
    ByteVec zipped[Count];
    SEPARA_UNROLL
    for (int k = 0; k < Count / 2; ++k) {
      const ByteVec a = v[k];
      const ByteVec b = v[k + Count / 2];
      shuffle<(I / 2 + I % 2 * byte_step)...>(zipped[2 * k], a, b);
      shuffle<(byte_step / 2 + I / 2 + I % 2 * byte_step)...>(zipped[2 * k + 1], a, b);
    }
    SEPARA_UNROLL
    for (int k = 0; k < Count; ++k) v[k] = zipped[k];
  }
}

/// Packs listed rows as columns of words, `Rows` to a column. Zeros fill the last. The rows must be
/// contiguous, and are read on to a multiple of `byte_step` features.
template <int Rows>
struct PackWords {
  View<std::uint8_t> from;
  const std::uint32_t* list;
  Index count;
  std::uint8_t flip;  ///< Is added to each byte: 128 makes a signed one unsigned.
  Panels<Word> to;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    const PackWords job = *this;
    Index i = 0;
    for (; i + Rows <= job.count; i += Rows) job.pack(i, Rows);
    if (i < job.count) job.pack(i, job.count - i);
  }

 private:
  SEPARA_INLINE void pack(Index i, Index valid) const {
    const std::uint8_t* rows[Rows];
    SEPARA_UNROLL
    for (int r = 0; r < Rows; ++r) rows[r] = from.address(list[r < valid ? i + r : i], 0);
    Word* target = to.address(0, i / Rows);
    for (Index j = 0; j < from.cols; j += byte_step, target += to.stride) {
      ByteVec v[4] = {};
      SEPARA_UNROLL
      for (int r = 0; r < Rows; ++r) {
        if (r >= valid) break;
        load(v[r * 4 / Rows], rows[r] + j);
        v[r * 4 / Rows] += flip;
      }
      interleave<4>(v, std::make_integer_sequence<int, byte_step>{});
      SEPARA_UNROLL
      for (Index k = 0; k < 4; ++k) store(target + 4 * k, v[k]);
    }
  }
};

/// Copies bytes with any strides to rows that are `stride` apart, a multiple of `byte_step`.
struct CopyByteRows {
  View<std::uint8_t> from;
  std::uint8_t* to;
  Index stride;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    const CopyByteRows job = *this;
    const Index whole = from.row_stride == 1 ? from.rows / byte_step * byte_step : 0;
    for (Index j = 0; j < job.from.cols; j += byte_step) {
      for (Index i = 0; i < whole; i += byte_step) job.transpose(i, j);
    }
    for (Index i = whole; i < job.from.rows; ++i) {
      for (Index j = 0; j < job.from.cols; ++j) job.to[i * job.stride + j] = job.from(i, j);
    }
  }

 private:
  SEPARA_INLINE void transpose(Index i, Index j) const {
    ByteVec v[byte_step];
    SEPARA_UNROLL
    for (int k = 0; k < byte_step; ++k) load(v[k], from.address(i, smaller(j + k, from.cols - 1)));
    interleave<byte_step>(v, std::make_integer_sequence<int, byte_step>{});
    SEPARA_UNROLL
    for (int k = 0; k < byte_step; ++k) store(to + (i + k) * stride + j, v[k]);
  }
};

}  // namespace separa::kernel
#endif
