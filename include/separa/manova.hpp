// One-way MANOVA: whether the class means differ, and in how many directions.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "separa/class_moments.hpp"
#include "separa/detail/covariance/within.hpp"
#include "separa/detail/models/discriminants.hpp"
#include "separa/detail/models/fitted.hpp"
#include "separa/detail/tails.hpp"

namespace separa {

/// A statistic, and the F that approximates it.
struct FTest {
  double statistic = 0;
  double f = 0;
  double df1 = 0;
  double df2 = 0;
  double p_value = 1;
};

/// Bartlett's test that the means differ along neither this direction nor any later one.
struct DirectionTest {
  double eigenvalue = 0;  ///< Of W^-1 B.
  double wilks = 1;       ///< Over this direction and the later ones.
  double chi_square = 0;
  double df = 0;
  double p_value = 1;
};

struct Manova {
  FTest wilks;   ///< prod 1 / (1 + lambda), with Rao's F.
  FTest pillai;  ///< sum lambda / (1 + lambda). It stands unequal covariances better.
  std::vector<DirectionTest> directions;  ///< One for each of the min(p, K - 1).

  /// How many directions come before the first whose p-value is over `level`.
  Index significant_directions(double level = 0.05) const {
    detail::checked_share(level, "the level");
    Index count = 0;
    while (count < detail::size_of(directions) && detail::at(directions, count).p_value <= level) ++count;
    return count;
  }
};

namespace detail {

template <class = OnDemand>
FTest f_test(double statistic, double ratio, double df1, double df2) {
  return {statistic, ratio * df2 / df1, df1, df2, f_tail(ratio * df2 / df1, df1, df2)};
}

/// Here p counts the dimensions in which the rows vary, so constant and dependent columns change nothing.
template <class = OnDemand>
Manova manova_of(const Estimate& estimate) {
  require_textbook_covariance(estimate, "MANOVA");
  if (estimate.pooled.size() == 0) {
    fail(ErrorCode::singular, "all rows are equal, so MANOVA has nothing to test");
  }
  const Index count = smaller<Index>(estimate.pooled.size(), estimate.counts.size() - 1);
  const Vector found = solve_discriminants(estimate, estimate.counts / estimate.counts.sum()).values;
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
  const double root = p * p + q * q > 5 ? std::sqrt((p * p * q * q - 4) / (p * p + q * q - 5)) : 1;
  const double s = smaller(p, q);
  result.wilks =
      f_test(std::exp(-log_sum), std::expm1(log_sum / root), p * q, bartlett * root - p * q / 2 + 1);
  result.pillai = f_test(explained, explained / unexplained, p * q, s * (freedom - p + s));
  return result;
}

}  // namespace detail

/// Tests that all classes have one mean, assuming that they are Gaussian with one covariance.
template <class Derived, class Labels, class Weights = detail::Unweighted>
Manova manova(const Eigen::DenseBase<Derived>& X, const Labels& y, const Weights& weights = {}) {
  return detail::manova_of(*detail::fit_from({Shrinkage::none()}, {}, X, y, weights).estimate);
}

/// From `PooledMoments` or `ClassMoments`.
template <class Label, detail::Scatter Kind>
Manova manova(const LabeledMoments<Label, Kind>& moments) {
  return detail::manova_of(*detail::fit_from({Shrinkage::none()}, {}, moments).estimate);
}

}  // namespace separa
