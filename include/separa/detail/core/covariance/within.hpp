// What the pooled covariance C says about single features.
#pragma once

#include "separa/detail/core/covariance/estimate.hpp"

namespace separa::detail {

/// Each feature's standard deviation within classes: 0 if it is constant, and its floor if it separates them.
inline Vector pooled_standard_deviations(const Estimate& estimate) {
  const Whitener& within = estimate.pooled;
  Vector standard_deviations = square_roots(within.variances());
  for (const Index j : estimate.report.ignored_features) standard_deviations(j) = 0;
  for (Index s = 0; s < within.separating.size(); ++s) {
    standard_deviations(at(within.separating.features, s)) = 1 / within.separating.gains(s);
  }
  return standard_deviations;
}

/// p x r: each feature's correlation, within classes, with the score along each direction of unit variance.
inline Matrix score_correlations(const Estimate& estimate, const Matrix& directions) {
  const Vector units = pooled_standard_deviations(estimate);
  Matrix result = scale_rows(estimate.pooled.covariance_times(directions), reciprocals(units));
  for (const Index j : estimate.report.separating_features) {
    for (Index i = 0; i < result.cols(); ++i) result(j, i) = units(j) * directions(j, i);
  }
  return result;
}

/// n - K, whatever the divisor.
inline double error_freedom(const Estimate& estimate) {
  return estimate.counts.sum() - static_cast<double>(estimate.counts.size());
}

/// How many features vary within classes.
inline Index varying_features(const Estimate& estimate) {
  const FitReport& report = estimate.report;
  return estimate.pooled.features() - size_of(report.ignored_features) - size_of(report.separating_features);
}

/// Refuses a statistic of W^-1 where the rows are too few for it.
inline void require_textbook_covariance(const Estimate& estimate, const char* what) {
  if (error_freedom(estimate) < static_cast<double>(larger<Index>(varying_features(estimate), 1))) {
    fail(ErrorCode::too_few_rows, what, " needs as many degrees of freedom as features, but ",
         estimate.counts.sum(), " rows in ", estimate.counts.size(), " classes leave ",
         error_freedom(estimate), " for ", varying_features(estimate),
         "; select features, or reduce them by PCA");
  }
}

/// The estimate of a linear model as it would be without shrinkage, for a statistic of W^-1.
template <class = OnDemand>
Estimate unshrunk(const Estimate& shrunk, const char* what) {
  require_textbook_covariance(shrunk, what);
  const double a = shrunk.report.shrinkage;
  if (a == 0) return shrunk;
  if (1 - a < resolved_share) {
    fail(ErrorCode::invalid_option, what,
         " is undefined for a covariance that is shrunk to its diagonal; fit with ",
         Remedy{"Shrinkage::none()"});
  }
  Statistic moments(Scatter::pooled, shrunk.center.size(), shrunk.counts.size());
  moments.counts = shrunk.counts;
  for (Index k = 0; k < shrunk.counts.size(); ++k) copy_to(moments.origins.col(k), shrunk.center);
  moments.offsets = shrunk.centered_means;
  moments.sum_epsilon = summation_error(0) / (1 - a);
  Matrix& scatter = moments.scatters.front() = shrunk.pooled.covariance();
  for (Index j = 0; j < scatter.rows(); ++j)
    scatter(j, j) -= a * (shrunk.target.size() > 0 ? square(shrunk.target(j)) : scatter(j, j));
  scale_by(scatter, shrunk.freedom / (1 - a));
  Vector varies = filled(scatter.rows(), 1);
  for (const Index j : shrunk.report.ignored_features) varies(j) = 0;
  for (const Index j : shrunk.report.separating_features) varies(j) = 0;
  scatter = scale_columns(scale_rows(std::move(scatter), varies), varies);
  const bool unbiased = shrunk.freedom < shrunk.counts.sum();
  return *estimate(
      moments, {},
      LinearSettings{Shrinkage::none(), unbiased ? Divisor::unbiased : Divisor::maximum_likelihood});
}

/// 1 - R^2 of each feature on the others, within classes: 1 / (C_jj (C^-1)_jj). It is 0 for a feature that
/// has no variance there, or that others determine. C must not be shrunk.
inline Vector tolerances_of(const Estimate& estimate) {
  Vector result = filled(estimate.pooled.features(), 0);
  estimate.pooled.require_covariance();
  if (estimate.report.rank == 0) return result;
  const Matrix factor = columns_of(estimate.pooled.factor()->matrix, 0, estimate.report.rank);
  const Vector inflation = row_squares(scale_rows(factor, pooled_standard_deviations(estimate)));
  // Falls short of 1 where a feature has a part in the null space.
  Vector leverage = filled(factor.rows(), 1);
  if (factor.cols() < varying_features(estimate)) {
    Matrix terms = estimate.pooled.covariance_times(factor);
    scale_each(terms, factor);
    leverage = row_sums(terms);
  }
  for (Index j = 0; j < result.size(); ++j) {
    if (inflation(j) > 0 && leverage(j) > 1 - resolved_share) result(j) = smaller(1 / inflation(j), 1.0);
  }
  return result;
}

}  // namespace separa::detail
