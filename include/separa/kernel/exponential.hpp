// The exponential function, a register at a time.
#pragma once

#include "separa/kernel/simd.hpp"

namespace separa::kernel {

/// exp(x) for x <= 0, as 2^n exp(r) with |r| <= log(2) / 2. Results near the subnormal range become 0.
template <class T, int W>
SEPARA_INLINE void exponential(Vec<T, W>& x) {
  using V = Vec<T, W>;
  constexpr bool single = sizeof(T) == 4;
  constexpr int terms = single ? 7 : 13;
  constexpr T lowest = single ? -75 : -695;
  constexpr double log_2_head = 0.693359375;  // Few bits, so that n times it is exact.
  constexpr double log_2_tail = -2.121944400546905827679e-4;
  const V clamped = x > lowest ? x : lowest - V{};
  const V halves = clamped * T(1 / (log_2_head + log_2_tail)) - T(0.5);
  Vec<std::int32_t, W> whole;
  V n;
  convert(whole, halves);
  convert(n, whole);
  const V r = (clamped - n * T(log_2_head)) - n * T(log_2_tail);
  double coefficient = 1;
  SEPARA_UNROLL
  for (int k = 2; k <= terms; ++k) coefficient /= k;
  V series = static_cast<T>(coefficient) - V{};
  SEPARA_UNROLL
  for (int k = terms; k > 0; --k) {
    coefficient *= k;
    series = series * r + (k > 1 ? static_cast<T>(coefficient) : T(1));
  }
  Vec<BitsOf<T>, W> bits;
  convert(bits, whole);
  bits = (bits + (single ? 127 : 1023)) << (single ? 23 : 52);
  V power;
  load(power, &bits);
  x = x > lowest ? series * power : V{};
}

/// Replaces each x by exp(min(x, 0)).
template <class T>
struct Exponentials {
  T* data;
  Index size;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<T, Bytes>;
    T* at = data;
    T* const end = data + size;
    for (; end - at >= width; at += width) replace<width>(at);
    for (; at < end; ++at) replace<1>(at);
  }

 private:
  template <int W>
  static SEPARA_INLINE void replace(T* at) {
    Vec<T, W> x;
    load(x, at);
    x = x < T(0) ? x : Vec<T, W>{};
    exponential<T, W>(x);
    store(at, x);
  }
};

}  // namespace separa::kernel
