// Moments as the points of an iteration. They have the same origins and counts, and both triangles.
#pragma once

#include <cmath>

#include "separa/detail/core/moments/statistic.hpp"
#include "separa/detail/linalg/cholesky.hpp"
#include "separa/detail/linalg/tolerances.hpp"
#include "separa/detail/modules/missing/constants.hpp"
#include "separa/detail/modules/missing/fixed_point.hpp"

namespace separa::detail {

/// The change of every mean and covariance, in the standard deviations of `units`.
template <class = OnDemand>
Vector standardized_change(const Statistic& from, const Statistic& to, const Statistic& units) {
  const Index p = from.features();
  Vector change(from.offsets.size() + size_of(from.scatters) * p * (p + 1) / 2);
  double* out = change.data();
  for (Index k = 0; k < from.groups(); ++k) {
    const Index s = from.kind == Scatter::per_class ? k : 0;
    const Vector scale = reciprocals(square_roots(diagonal_of(at(units.scatters, s))));
    const double root = std::sqrt(from.weight_in(s));
    for (Index j = 0; j < p; ++j) {
      *out++ = (to.offsets(j, k) - from.offsets(j, k)) * (scale(j) * root);
      for (Index i = j; s == k && i < p; ++i) {
        *out++ = (at(to.scatters, s)(i, j) - at(from.scatters, s)(i, j)) * scale(i) * scale(j);
      }
    }
  }
  return change;
}

template <class = OnDemand>
void extrapolate(const Statistic& first, const Statistic& second, Statistic& third, double length) {
  extrapolate(first.offsets, second.offsets, third.offsets, length);
  for (Index s = 0; s < size_of(third.scatters); ++s) {
    extrapolate(at(first.scatters, s), at(second.scatters, s), at(third.scatters, s), length);
  }
}

/// Whether the scatter matrices of `moments` have not gone past singular, as those of `sound` have not.
template <class = OnDemand>
bool is_semidefinite(const Statistic& moments, const Statistic& sound) {
  for (Index s = 0; s < size_of(moments.scatters); ++s) {
    Matrix scatter = at(moments.scatters, s);
    for (Index j = 0; j < scatter.rows(); ++j) {
      const double squares = at(sound.scatters, s)(j, j);
      scatter(j, j) += squares > 0 ? least_residual_variance / 2 * squares : 1;
    }
    if (!inverse_cholesky(scatter)) return false;
  }
  return true;
}

}  // namespace separa::detail
