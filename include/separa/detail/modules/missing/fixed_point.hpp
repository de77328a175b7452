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

struct Convergence {
  Index iterations = 0;
  bool converged = false;
};

/// `map.step(point)` moves a point, and says whether it has converged. `map.accepts(point)` says whether an
/// extrapolated one is valid. The point that is left is always the result of a step.
template <class Map>
Convergence find_fixed_point(Matrix& point, Index most_steps, Map& map) {
  Convergence result;
  const auto is_last_step = [&] {
    result.converged = map.step(point);
    return ++result.iterations >= most_steps || result.converged;
  };
  constexpr double growth = 4;  // Of the bound on the length, whenever that is reached.
  double longest = growth;
  while (!is_last_step()) {
    const Matrix first = point;
    if (is_last_step()) break;
    Matrix r = point;
    if (is_last_step()) break;
    Matrix v = point;
    add_scaled(v, -1, r);
    add_scaled(r, -1, first);
    add_scaled(v, -1, r);

    const bool bounded = squared_norm(r) >= square(longest) * squared_norm(v);
    double length = bounded ? longest : std::sqrt(squared_norm(r) / squared_norm(v));
    if (bounded) longest *= growth;
    while (length > 1) {
      Matrix jump = first;
      add_scaled(jump, 2 * length, r);
      add_scaled(jump, square(length), v);
      if (map.accepts(jump)) {
        point.swap(jump);
        break;
      }
      length /= 2;
      longest = larger(length, 1.0);
    }
  }
  return result;
}

}  // namespace separa::detail
