// The vector type that every kernel is written on.
//
// Vectors never cross a function boundary by value: a helper has no target attribute of its own, so the
// calling convention for wide registers would differ from its caller's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "separa/kernel/compiler.hpp"
#include "separa/kernel/ordering.hpp"

namespace separa::kernel {

using Index = std::ptrdiff_t;

inline constexpr Index cache_line = 64;

/// How many T fit a register of `Bytes`. A width of 0 bytes means scalar code.
template <class T, int Bytes>
inline constexpr int lanes = Bytes == 0 ? 1 : Bytes / static_cast<int>(sizeof(T));

template <class T, int N>
struct VectorOf {
#ifdef SEPARA_VECTOR_EXTENSIONS
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from an alias.
  typedef T type __attribute__((vector_size(static_cast<std::size_t>(N) * sizeof(T))));
#endif
};

template <class T>
struct VectorOf<T, 1> {
  using type = T;
};

/// N values of T with element-wise operators. A scalar operand is broadcast.
template <class T, int N>
using Vec = typename VectorOf<T, N>::type;

/// The signed integer as wide as T.
template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

template <class V, class T>
SEPARA_INLINE void load(V& to, const T* from) {
  V value;
  std::memcpy(&value, from, sizeof(V));
  to = value;
}

template <class V, class T>
SEPARA_INLINE void store(T* to, const V& from) {
  const V value = from;
  std::memcpy(to, &value, sizeof(V));
}

/// Asks for the line at an address, where there need not be any memory.
SEPARA_INLINE void prefetch(std::uintptr_t address) {
  SEPARA_PREFETCH(reinterpret_cast<const char*>(address));  // NOLINT(performance-no-int-to-ptr)
}

/// Asks for base[offset], which may lie beyond the array.
template <class T>
SEPARA_INLINE void prefetch(const T* base, Index offset) {
  prefetch(reinterpret_cast<std::uintptr_t>(base) + static_cast<std::uintptr_t>(offset) * sizeof(T));
}

/// Converts each lane to the element type of `to`.
template <class To, class From>
SEPARA_INLINE void convert(To& to, const From& from) {
#ifdef SEPARA_VECTOR_EXTENSIONS
  if constexpr (!std::is_arithmetic_v<To>) {
    to = __builtin_convertvector(from, To);
  } else
#endif
  {
    to = static_cast<To>(from);
  }
}

#ifdef SEPARA_VECTOR_EXTENSIONS
/// Lane i of `to` becomes lane I_i of [a, b]. It is as wide as one of them, or as both.
template <int... I, class To, class V>
SEPARA_INLINE void shuffle(To& to, const V& a, const V& b) {
#if defined(__clang__) || __GNUC__ >= 12
  to = __builtin_shufflevector(a, b, I...);
#else
  if constexpr (sizeof(To) == sizeof(V)) {
    to = __builtin_shuffle(a, b, decltype(a == b){I...});
  } else {
    const V halves[] = {a, b};
    To both;
    std::memcpy(&both, halves, sizeof(both));
    to = __builtin_shuffle(both, decltype(both == both){I...});
  }
#endif
}
#endif

/// Loads N values of another type.
template <int N, class V, class T>
SEPARA_INLINE void load_as(V& to, const T* from) {
  Vec<T, N> raw;
  load(raw, from);
  if constexpr (sizeof(T) < 4) {  // GCC converts lane by lane unless each step only doubles the width.
    Vec<std::conditional_t<std::is_signed_v<T>, std::int16_t, std::uint16_t>, N> half;
    Vec<std::int32_t, N> word;
    convert(half, raw);
    convert(word, half);
    convert(to, word);
  } else {
    convert(to, raw);
  }
}

/// to += from, lane by lane, where `to` may be of a wider type.
template <int N, class T, class V>
SEPARA_INLINE void add_as(T* to, const V& from) {
  Vec<T, N> sum;
  Vec<T, N> old;
  convert(sum, from);
  load(old, to);
  sum += old;
  store(to, sum);
}

/// Adds the halves of N lanes until `Kept` are left.
template <class T, int N, int Kept>
SEPARA_INLINE void fold_lanes(Vec<T, Kept>& to, const Vec<T, N>& v) {
  if constexpr (N == Kept) {
    to = v;
  } else {
    const Vec<T, N> whole = v;  // Copying from an element would keep its whole array in memory.
    Vec<T, N / 2> half[2];
    std::memcpy(half, &whole, sizeof(v));
    const Vec<T, N / 2> folded = half[0] + half[1];
    fold_lanes<T, N / 2, Kept>(to, folded);
  }
}

template <class T, int N>
SEPARA_INLINE T sum_lanes(const Vec<T, N>& v) {
  T sum;
  fold_lanes<T, N, 1>(sum, v);
  return sum;
}

/// difference = x - (origin + offset), in the order that does not cancel.
template <class V, class Value, class Part>
SEPARA_INLINE void subtract_in_turn(V& difference, const Value& x, const Part& origin, const Part& offset) {
  difference = x - origin;
#if defined(SEPARA_GNU_EXTENSIONS) && (defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__))
  __asm__("" : "+m"(difference));  // Keeps the optimizer from adding origin and offset first.
#endif
  difference -= offset;
}

constexpr Index round_up(Index count, Index step) { return (count + step - 1) / step * step; }

}  // namespace separa::kernel
