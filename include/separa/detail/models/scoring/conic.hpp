// The closed form of the boundary between two classes of two features.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "separa/detail/models/scoring/observation.hpp"

namespace separa::detail {

/// A multiple of the first class's lead in score, as a polynomial in x = (u, v). It is held inline and
/// uncentered, so that one prediction costs what the formula written out by hand does. Where rounding could
/// have set its sign, it abstains, as the default always does.
class Conic {
 public:
  Conic() = default;

  /// From the second class's lead, in terms of 1, u, v, u^2, u v and v^2 as seen from the point (a, b).
  Conic(double a, double b, const std::array<double, 6>& terms) {
    const auto [one, u, v, uu, uv, vv] = terms;
    const double size = 1 + std::abs(one) + std::abs(u * a) + std::abs(v * b) + std::abs(uu * a * a) +
                        std::abs(uv * a * b) + std::abs(vv * b * b);
    const double gain = -1 / (32 * epsilon<double> * size);  // Rounding then changes the lead by less than 2.
    squares_ = {gain * uu, gain * vv};
    mixed_ = {gain * uv, 0};
    linear_ = {gain * (u - 2 * uu * a - uv * b), gain * (v - 2 * vv * b - uv * a)};
    constant_ = gain * (one - (u - uu * a - uv * b) * a - (v - vv * b) * b);
  }

  /// Sets `winner` to 0 or 1 and returns true, unless the lead is too small to trust, or nearly overflows.
  template <bool Curved, class Source>
  bool decide(Observation<Source, 2> point, Index& winner) const {
    using Pair = Eigen::Map<const Eigen::Array2d, Eigen::Aligned16>;
    Eigen::Array2d x;
    if (point.stride == 1) {
      x = Eigen::Map<const Eigen::Array<Source, 2, 1>>(point.data).template cast<double>();
    } else {
      x = {point(0), point(1)};
    }
    Eigen::Array2d slopes = Pair(linear_.data());
    if constexpr (Curved) slopes += x * Pair(squares_.data()) + x.reverse() * Pair(mixed_.data());
    const double lead = (slopes * x).sum() + constant_;
    std::uint64_t bits = 0;
    std::memcpy(&bits, &lead, sizeof(bits));
    winner = static_cast<Index>(bits >> 63);
    // The exponent begins with the bits 10 exactly if 2 <= |lead| < 2^513.
    return static_cast<std::int64_t>(bits << 1) < -(std::int64_t{1} << 62);
  }

 private:
  alignas(16) std::array<double, 2> squares_{};
  alignas(16) std::array<double, 2> mixed_{};
  alignas(16) std::array<double, 2> linear_{};
  double constant_ = 0;
};

/// Tries the closed form, if the rule has one and the compiler knows that there are two features.
template <class Rule, class Source, bool Curved = Rule::curved>
bool decide_by_conic(const Rule& rule, Observation<Source, 2> x, Index& winner) {
  return rule.conic().template decide<Curved>(x, winner);
}

template <class Rule, class Row>
bool decide_by_conic(const Rule& /*rule*/, Row /*x*/, Index& /*winner*/) {
  return false;
}

}  // namespace separa::detail
