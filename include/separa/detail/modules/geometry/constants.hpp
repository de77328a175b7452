// The tolerances of the axes of points. Below, eps is 2.2e-16.
#pragma once

#include "separa/detail/matrix.hpp"

namespace separa::detail {

/// A variance below this share of the largest, sqrt(eps), has lost half its digits to the rounding of the
/// scatter. The points are then measured again along the axes found, where the scatter is nearly diagonal.
inline constexpr double poorly_resolved = 1e-8;

/// The normal of flat points errs by eps over the share that their second variance has of the first. Above
/// this share it keeps 14 digits, and only the thickness needs measuring again.
inline constexpr double thin_strip_share = 0.01;

/// The 3 x 3 closed form takes fourth powers of the scatter, and the squares of differences of eps among
/// them. They stay in range if the trace lies between this and its inverse.
inline constexpr double least_closed_form_trace = 1e-50;

/// A 3 x 3 matrix whose squared distance from a I is under this share of a^2, about (eps / 20)^2, is a I.
inline constexpr double isotropic_share = 1e-34;

/// Below this scatter, a direction eps times as thin as the widest has squares near underflow. Points are
/// then multiplied by `underflow_magnification`, which brings all from the least double up to there into
/// range.
inline constexpr double least_safe_scatter = 1e-250;
inline constexpr double underflow_magnification = 1e180;

}  // namespace separa::detail
