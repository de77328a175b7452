// Iterates a map until its point stops moving.
//
// EM converges linearly, at the rate of the largest share of information that is missing, which can be
// 0.999. So each two steps are extrapolated, by Varadhan and Roland's SQUAREM (2008): with the first and
// second differences r and v of three iterates, the next is x + 2 a r + a^2 v, where a = |r| / |v|.
// A length a of 1 gives the third iterate itself.
#pragma once

#include <cmath>

#include "separa/detail/columns.hpp"

namespace separa::detail {

template <class Point>
struct FixedPoint {
  Point point;
  Index iterations = 0;
  bool converged = false;
};

/// Replaces the third of three iterates by x + 2 a r + a^2 v.
inline void extrapolate(Span<const double> first, Span<const double> second, Span<double> third,
                        double length) {
  for (Index i = 0; i < third.size; ++i) {
    const double r = second.data[i] - first.data[i];
    third.data[i] = first.data[i] + length * (2 * r + length * ((third.data[i] - second.data[i]) - r));
  }
}

/// The difference of two points whose entries are standardized already.
inline Vector standardized_change(const Vector& from, Vector to, const Vector& /*units*/) {
  add_scaled(to, -1, from);
  return to;
}

/// `map.step(from, to)` takes a step, and says whether it has converged. `map.accepts(jump, third)` says
/// whether an extrapolated point is valid. A point has overloads of the two functions above.
template <class Point, class Map>
FixedPoint<Point> find_fixed_point(const Point& start, Index most_steps, Map& map) {
  FixedPoint<Point> result{start};
  const auto is_last_step = [&](const Point& from) {
    result.converged = map.step(from, result.point);
    return ++result.iterations >= most_steps || result.converged;
  };
  constexpr double growth = 4;  // Of the bound on the length, whenever that is reached.
  double longest = 1;
  if (is_last_step(start)) return result;
  for (;;) {
    const Point first = result.point;
    if (is_last_step(first)) return result;
    const Point second = result.point;
    if (is_last_step(second)) return result;

    const Vector r = standardized_change(first, second, result.point);
    Vector v = standardized_change(second, result.point, result.point);
    add_scaled(v, -1, r);
    const bool bounded = squared_norm(r) >= square(longest) * squared_norm(v);
    double length = bounded ? longest : std::sqrt(squared_norm(r) / squared_norm(v));
    if (bounded) longest *= growth;
    while (length > 1) {
      Point jump = result.point;
      extrapolate(first, second, jump, length);
      if (map.accepts(jump, result.point)) {
        if (is_last_step(jump)) return result;
        break;
      }
      length /= 2;
      longest = larger(length, 1.0);
    }
  }
}

}  // namespace separa::detail
