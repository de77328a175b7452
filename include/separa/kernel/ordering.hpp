// The standard minimum and maximum under other names, since <windows.h> makes macros of theirs.
#pragma once

#include <limits>

namespace separa::kernel {

template <class T>
constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
constexpr T smaller(T a, T b, T c) {
  return smaller(smaller(a, b), c);
}

template <class T>
constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

template <class T>
constexpr T larger(T a, T b, T c) {
  return larger(larger(a, b), c);
}

template <class T>
inline constexpr T highest = (std::numeric_limits<T>::max)();

inline constexpr double least_normal = (std::numeric_limits<double>::min)();

}  // namespace separa::kernel
