// The F statistic of what each feature adds to all the others.
#pragma once

#include <algorithm>

#include "separa/detail/covariance/within.hpp"
#include "separa/detail/models/discriminants.hpp"

namespace separa::detail {

template <class = OnDemand>
Vector partial_f(const Estimate& estimate) {
  require_textbook_covariance(estimate, "F-to-remove");
  const Whitener& within = estimate.pooled;
  const Discriminants all = solve_discriminants(estimate, proportions(estimate.counts));
  const Vector standard_deviations = pooled_standard_deviations(estimate);
  const Vector tolerance = tolerances_of(estimate);
  const double freedom = larger(error_freedom(estimate) - static_cast<double>(within.size()), 0.0) + 1;
  Vector result = filled(within.features(), 0);
  for (Index j = 0; j < result.size() && all.values.size() > 0; ++j) {
    Vector row(within.factor()->size());
    for (Index i = 0; i < row.size(); ++i) row(i) = standard_deviations(j) * within.factor()->matrix(j, i);
    const bool alone =
        std::binary_search(within.separating.features.begin(), within.separating.features.end(), j);
    const Index directions = estimate.report.separating_directions;
    const bool separates = alone || squared_norm({row.data() + row.size() - directions, directions}) > 1;
    if (tolerance(j) == 0 && !separates) continue;
    // The partial Wilks' lambda is ((W + B)^-1)_jj / (W^-1)_jj, and B has the rank of the directions.
    double lost = 0;
    for (Index i = 0; i < all.values.size(); ++i) {
      lost += square(standard_deviations(j) * all.directions(j, i)) * (all.values(i) / (1 + all.values(i)));
    }
    if (!alone) lost /= squared_norm(row);
    result(j) =
        freedom / static_cast<double>(estimate.counts.size() - 1) * lost / larger(1 - lost, epsilon<double>);
  }
  return result;
}

}  // namespace separa::detail
