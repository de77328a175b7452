// The eigenvalues of diag(poles) + z z': the roots of f(x) = 1 + sum z^2 / (pole - x).
#pragma once

#include <algorithm>
#include <cmath>

#include "separa/detail/linalg/tolerances.hpp"
#include "separa/detail/memory.hpp"
#include "separa/kernel/dispatch.hpp"
#include "separa/kernel/secular.hpp"

namespace separa::detail {

/// The search for the one root between two neighboring poles.
struct RootSearch {
  Index index;
  double gap;     ///< Between the two poles.
  double side;    ///< 1 if the origin is the lower pole, -1 if it is the upper one.
  double length;  ///< From the origin to the present guess.
  double least;   ///< The root's distance from the origin is between `least` and `most`.
  double most;

  /// Improves the guess, given f and the slopes of its terms from the poles on the origin's side and on the
  /// far side. Each side is modeled as one pole of that slope. True once the root is found.
  bool improve(double f, double near_slope, double far_slope) {
    f *= side;
    (f > 0 ? most : least) = length;
    const double rest = gap - length;
    const double near_weight = length * length * near_slope;
    const double far_weight = rest * rest * far_slope;
    const double constant = f + length * near_slope - rest * far_slope;
    // constant - near_weight / x + far_weight / (gap - x) = 0
    const double middle = constant * gap + far_weight;
    const double root =
        std::sqrt((middle - near_weight) * (middle - near_weight) + 4 * near_weight * far_weight);
    const double sum = middle + near_weight;
    const double next = sum > 0 ? 2 * near_weight * gap / (sum + root) : (sum - root) / (2 * constant);
    const bool converged = std::abs(next - length) <= converged_secular_step * length;
    length = converged || (least < next && next < most) ? next : (least + most) / 2;
    return converged || !(most - least > 4 * epsilon<double> * most);
  }
};

/// Finds root j as origins[j] + offsets[j]. The poles ascend strictly and no z is zero. All the searches
/// advance together, one to a lane.
inline void solve_secular(const double* poles, const double* z, Index n, double* origins, double* offsets) {
  const Index stride = kernel::round_up(n, 8);
  const Scratch<RootSearch> searches(n);
  const Scratch<double> work(6 * stride);
  double* trial_origins = work.data();
  double* trial_offsets = trial_origins + stride;
  double* sums = trial_offsets + stride;
  double reach = 0;  // The last root is at most z'z above the last pole.
  for (Index j = 0; j < n; ++j) reach += z[j] * z[j];
  for (Index j = 0; j < n; ++j) {
    const double gap = j + 1 < n ? poles[j + 1] - poles[j] : 2 * reach;
    searches[j] = {j, gap, 1, gap / 2, 0, gap};
    origins[j] = poles[j];
    offsets[j] = gap / 2;
  }
  for (Index open = n, round = 0; open > 0; ++round) {
    for (Index k = 0; k < kernel::round_up(open, 8); ++k) {
      const Index j = searches[smaller(k, open - 1)].index;
      trial_origins[k] = origins[j];
      trial_offsets[k] = offsets[j];
    }
    kernel::run(kernel::SecularSums{poles, z, n, trial_origins, trial_offsets, open, sums, stride});
    Index kept = 0;
    for (Index k = 0; k < open; ++k) {
      RootSearch search = searches[k];
      const double below = sums[k];
      const double above = sums[k + stride];
      const double f = 1 + below + above;
      if (std::abs(f) <= 2 * epsilon<double> * (1 - below + above)) continue;
      if (round == 0 && f < 0 && search.index + 1 < n) {
        search.side = -1;
        origins[search.index] = poles[search.index + 1];
      }
      const Index near_row = search.side > 0 ? 2 : 3;
      const bool found = search.improve(f, sums[k + near_row * stride], sums[k + (5 - near_row) * stride]);
      offsets[search.index] = search.side * search.length;
      searches[kept] = search;
      kept += found ? 0 : 1;
    }
    open = kept;
  }
}

}  // namespace separa::detail
