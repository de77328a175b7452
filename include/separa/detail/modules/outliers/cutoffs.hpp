// How far is too far: the squared distance that a sound row passes with a given chance.
#pragma once

#include <algorithm>
#include <cmath>

#include "separa/detail/modules/explain/tails.hpp"
#include "separa/detail/modules/outliers/scales.hpp"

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

/// For sums of squares with any weights, from their own median and scale. The cube root of such a sum is
/// nearly Gaussian (Wilson and Hilferty, 1931), and varies least if its `terms` are alike. The scale has
/// about half as many degrees of freedom as there are sums.
template <class = OnDemand>
double empirical_cutoff(double chance, Vector sums, double terms, double least_median = 0) {
  for (double& sum : sums) sum = std::cbrt(sum);
  const MedianAndScale roots = median_and_scale(sums);
  const double center = larger(roots.median, std::cbrt(least_median));
  const double scale = larger(roots.scale, center * std::sqrt(2 / (9 * terms)));
  const double t =
      std::sqrt(f_quantile(smaller(2 * chance, 1.0), 1, static_cast<double>(sums.size()) / 2 + 1));
  return std::pow(center + t * scale, 3);
}

}  // namespace separa::detail
