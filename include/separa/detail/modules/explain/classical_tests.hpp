// The classical tests of Gaussian classes, from their estimate.
#pragma once

#include <algorithm>
#include <cmath>

#include "separa/detail/core/covariance/within.hpp"
#include "separa/detail/core/discriminants.hpp"
#include "separa/detail/core/fitted.hpp"
#include "separa/detail/modules/explain/results.hpp"
#include "separa/detail/modules/explain/tails.hpp"

namespace separa::detail {

/// Here p counts the dimensions in which the rows vary, so constant and dependent columns change nothing.
template <class = OnDemand>
Manova manova_of(const Estimate& estimate) {
  require_textbook_covariance(estimate, "MANOVA");
  if (estimate.pooled.size() == 0) {
    fail(ErrorCode::singular, "all rows are equal, so MANOVA has nothing to test");
  }
  const Index count = smaller<Index>(estimate.pooled.size(), estimate.counts.size() - 1);
  const Vector found = solve_discriminants(estimate, proportions(estimate.counts)).values;
  const auto p = static_cast<double>(estimate.pooled.size());
  const auto q = static_cast<double>(estimate.counts.size() - 1);
  const double freedom = larger(error_freedom(estimate), p);
  const double bartlett = freedom - (p - q + 1) / 2;

  Manova result;
  result.directions.resize(static_cast<std::size_t>(count));
  double log_sum = 0;
  double explained = 0;
  double unexplained = 0;
  for (Index i = count - 1; i >= 0; --i) {
    const double value = i < found.size() ? found(i) : 0;
    const double df = (p - static_cast<double>(i)) * (q - static_cast<double>(i));
    log_sum += std::log1p(value);
    explained += value / (1 + value);
    unexplained += 1 / (1 + value);
    at(result.directions, i) = {value, std::exp(-log_sum), bartlett * log_sum, df,
                                chi_square_tail(bartlett * log_sum, df)};
  }
  const double s = smaller(p, q);
  result.wilks = rao_test(log_sum, p, q, freedom);
  result.pillai = f_test(explained, explained / unexplained, p * q, s * (freedom - p + s));
  return result;
}

/// The F statistic of what each feature adds to all the others.
template <class = OnDemand>
Vector partial_f(const Estimate& fitted) {
  const Estimate estimate = unshrunk(fitted, "F-to-remove");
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

/// Box's M (1949). `shortfalls` holds log det C - log det C_k, for the pooled covariance C and each class's.
template <class = OnDemand>
BoxM box_test(const Vector& counts, const Vector& shortfalls, Index features) {
  Vector freedom(counts.size());
  double inverses = 0;
  for (Index k = 0; k < counts.size(); ++k) {
    freedom(k) = counts(k) - 1;
    inverses += 1 / freedom(k);
  }
  const auto p = static_cast<double>(features);
  const auto q = static_cast<double>(counts.size() - 1);
  const double correction = (inverses - 1 / freedom.sum()) * (2 * p * p + 3 * p - 1) / (6 * (p + 1) * q);
  const double m = larger(dot(freedom, shortfalls), 0.0);
  const double chi_square = larger(1 - correction, 0.0) * m;
  const double df = q * p * (p + 1) / 2;
  return {m, chi_square, df, chi_square_tail(chi_square, df)};
}

/// Constant and dependent columns change nothing.
template <class... Data>
BoxM box_m_of(const Data&... data) {
  QuadraticSettings settings{{Shrinkage::none()}, Pooling::none()};
  settings.singular_remedy = "Box's M is then undefined, so select features or leave the class out";
  const auto estimate = fit_from(settings, {}, data...).estimate;
  if (estimate->report.rank == 0) {
    fail(ErrorCode::singular, "no feature varies within classes, so Box's M is undefined");
  }
  Vector shortfalls(estimate->counts.size());
  for (Index k = 0; k < shortfalls.size(); ++k) {
    shortfalls(k) = estimate->pooled.log_determinant - at(estimate->classes, k).log_determinant;
  }
  return box_test(estimate->counts, shortfalls, estimate->report.rank);
}

}  // namespace separa::detail
