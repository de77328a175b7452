// The closed form of the boundary between two classes of two features.
#pragma once

#include <limits>
#include <type_traits>

#include "separa/detail/matrix.hpp"

namespace separa::detail {

/// The second class's lead in score, as a polynomial in (u, v) = x - center. It is held inline, so that one
/// prediction costs what the formula written out by hand does. The default, NaN, means no closed form.
template <class T>
struct Conic {
  T center[2] = {};
  T constant = std::numeric_limits<T>::quiet_NaN();
  T linear[2] = {};
  T quadratic[3] = {};  ///< Of u^2, u v and v^2.

  template <bool Curved, class Source>
  T lead(const View<Source>& x) const {
    const T u = static_cast<T>(x(0, 0)) - center[0];
    const T v = static_cast<T>(x(1, 0)) - center[1];
    if constexpr (!Curved) return linear[0] * u + linear[1] * v + constant;
    return (quadratic[0] * u + quadratic[1] * v + linear[0]) * u + (quadratic[2] * v + linear[1]) * v +
           constant;
  }
};

/// Whether a rule offers `lead`.
template <class Rule, class = void>
inline constexpr bool has_conic = false;
template <class Rule>
inline constexpr bool has_conic<Rule, std::void_t<decltype(&Rule::template lead<double>)>> = true;

}  // namespace separa::detail
