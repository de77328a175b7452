// How far is too far: the squared distance that a Gaussian row passes with a given chance, and the one that
// only a gross outlier does.
#pragma once

#include <algorithm>
#include <cmath>

#include "separa/detail/modules/explain/tails.hpp"
#include "separa/detail/modules/outliers/standardized.hpp"

namespace separa::detail {

/// Where a tail probability, which falls as x rises from 0, equals `chance`. It bisects log x.
template <class Tail>
double upper_quantile(double chance, const Tail& tail) {
  double low = -40;  // So x runs from 4e-18 to 2e38.
  double high = 88;
  for (int step = 0; step < 42; ++step) {  // To ten digits.
    const double middle = (low + high) / 2;
    (tail(std::exp(middle)) > chance ? low : high) = middle;
  }
  return std::exp(high);
}

template <class = OnDemand>
double chi_square_quantile(double chance, double df) {
  return upper_quantile(chance, [df](double x) { return chi_square_tail(x, df); });
}

template <class = OnDemand>
double f_quantile(double chance, double df1, double df2) {
  return upper_quantile(chance, [=](double f) { return f_tail(f, df1, df2); });
}

/// What the covariance of the nearest `share` of Gaussian rows must be multiplied by (Croux and Haesbroeck,
/// 1999).
template <class = OnDemand>
double consistency_factor(double share, double dimension) {
  if (share >= 1) return 1;
  return share / (1 - chi_square_tail(chi_square_quantile(1 - share, dimension), dimension + 2));
}

/// For a Gaussian row, from the mean and covariance of n others, by Hotelling's distribution.
template <class = OnDemand>
double hotelling_cutoff(double chance, double n, double dimension) {
  return dimension * (n * n - 1) / (n * (n - dimension)) * f_quantile(chance, dimension, n - dimension);
}

/// For a Gaussian value, over the median absolute deviation of n others. That scale has about n / 2 degrees
/// of freedom.
template <class = OnDemand>
double one_feature_cutoff(double chance, Index n) {
  return f_quantile(chance, 1, static_cast<double>(n) / 2 + 1);
}

/// For sums of squares with any weights, from their own median and scale. The cube root of such a sum is
/// nearly Gaussian (Wilson and Hilferty, 1931), and varies least if its `terms` are alike.
template <class = OnDemand>
double empirical_cutoff(double chance, Vector sums, double terms, double least_median = 0) {
  for (double& sum : sums) sum = std::cbrt(sum);
  const MedianAndScale roots = median_and_scale(sums);
  const double center = larger(roots.median, std::cbrt(least_median));
  const double scale = larger(roots.scale, center * std::sqrt(2 / (9 * terms)));
  const double t = std::sqrt(one_feature_cutoff(smaller(2 * chance, 1.0), sums.size()));
  return std::pow(center + t * scale, 3);
}

/// A gross outlier's squared distance is at least this many times the median: 2.5 times as far.
inline constexpr double least_gross_ratio = 2.5 * 2.5;

/// Two groups of like size are both sound, so a search that keeps under this share of a class has gone wrong.
/// The nearest three quarters of the rows then span both.
inline constexpr double least_kept_share = 2.0 / 3;

/// Tukey's fence on the logarithms of squared distances. Real classes have long tails, which on that scale
/// are about as wide as their bulk. The spread is taken above the median, since distances near 0 would make
/// it as large as they please. Three times it is 1.5 interquartile ranges of a lognormal, and in one Gaussian
/// feature the fence stands at 5.7 standard deviations.
template <class = OnDemand>
double upper_fence(Vector squares) {
  Partitioner partitioner(squares.size());
  const Index last = squares.size() - 1;
  const double median = partitioner.select(squares.data(), squares.size(), last / 2);
  const double quartile = partitioner.select(squares.data(), squares.size(), 3 * last / 4);
  return median > 0 ? larger(least_gross_ratio * median, quartile * std::pow(quartile / median, 3)) : 0;
}

/// The fence of the rows that lie within it, and at least `least`. It grows over a tail, and stops at a gap.
template <class = OnDemand>
double gross_cutoff(Vector squares, double least) {
  const Index n = squares.size();
  Partitioner(n).sort(squares.data(), n);
  double cutoff = larger(least, least_gross_ratio * squares((n - 1) / 2));
  for (Index kept = 0;;) {
    const Index within = std::upper_bound(squares.data(), squares.data() + n, cutoff) - squares.data();
    if (within == kept) {
      const bool enough = static_cast<double>(kept) >= least_kept_share * static_cast<double>(n);
      return enough ? cutoff : least_gross_ratio * squares(3 * n / 4);
    }
    kept = within;
    cutoff = larger(cutoff, upper_fence(vector_of({squares.data(), kept})));
  }
}

}  // namespace separa::detail
