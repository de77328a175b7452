// Tail probabilities, all from the incomplete beta function. A small tail is computed directly, never as 1
// less the other, so that it keeps its digits down to 1e-300.
//
// Eigen's special functions do not serve: they stop their series after a fixed number of terms and subtract
// huge log-gammas, which fails from about a million degrees of freedom.
#pragma once

#include <algorithm>
#include <cmath>

#include "separa/detail/matrix.hpp"
#include "separa/detail/modules/explain/results.hpp"
#include "separa/report.hpp"

namespace separa::detail {

inline constexpr double two_pi = 6.283185307179586;

/// log Gamma(z) less Stirling's formula.
inline double stirling_error(double z) {
  // From here on, the series' first omitted term, 691 / (360360 z^11), is below eps.
  constexpr double asymptotic = 16;
  // std::lgamma is not safe to call from two threads.
  if (z < asymptotic) return std::log(std::tgamma(z) * std::sqrt(z / two_pi)) - z * (std::log(z) - 1);
  const double w = 1 / z / z;
  return (1.0 / 12 - w * (1.0 / 360 - w * (1.0 / 1260 - w * (1.0 / 1680 - w / 1188)))) / z;
}

/// Half the Poisson deviance of a count from its mean: count log(count / mean) + excess, where excess is
/// mean - count. Both are given, since either can lose its digits when it is derived from the other.
inline double half_deviance(double count, double mean, double excess) {
  return excess - count * (mean < count / 2 ? std::log(mean / count) : std::log1p(excess / count));
}

/// I_x(a, b) for an x up to the mean a / (a + b), with y = 1 - x. It is x^a y^b / B(a, b), in Loader's
/// saddle-point form, over DiDonato and Morris's continued fraction. Neither subtracts large numbers, so the
/// result is as accurate as a few eps in x and y allow.
inline double beta_head_below_mean(double x, double y, double a, double b) {
  if (x <= 0) return 0;
  const double n = a + b;
  const double shortfall = a * y - b * x;  // a - n x
  const double kernel = std::sqrt(a / n * b / two_pi) *
                        std::exp(stirling_error(n) - stirling_error(a) - stirling_error(b) -
                                 half_deviance(a, n * x, -shortfall) - half_deviance(b, n * y, shortfall));
  if (kernel == 0) return 0;

  // Lentz's method. It is slowest at the mean, where it takes a few times min(a, b)^(1/3) terms.
  constexpr int most_terms = 10'000'000;
  double fraction = a / (a + 1) * (shortfall + 1);
  double upper = fraction;
  double lower = 0;
  for (int term = 1; term <= most_terms; ++term) {
    const double m = term;
    const double odd = a + 2 * m - 1;
    const double part = m * (b - m) * x / odd;
    const double numerator = (a + m - 1) / odd * (n + m - 1) * x * part;
    const double denominator = m + part + (a + m) / (odd + 2) * (shortfall + 1 + m * (1 + y));
    lower = 1 / (denominator + numerator * lower);
    upper = denominator + numerator / upper;
    fraction *= upper * lower;
    if (!(std::abs(upper * lower - 1) > 2 * epsilon<double>)) break;
  }
  return kernel / fraction;
}

/// P(Beta(a, b) < x), with y = 1 - x.
inline double beta_head(double x, double y, double a, double b) {
  return a * y >= b * x ? beta_head_below_mean(x, y, a, b) : 1 - beta_head_below_mean(y, x, b, a);
}

inline double beta_head(double x, double a, double b) {
  x = std::clamp(x, 0.0, 1.0);
  return beta_head(x, 1 - x, a, b);
}

/// P(F > f)
inline double f_tail(double f, double df1, double df2) {
  const double odds = df1 / df2 * f;
  if (!is_finite(odds)) return odds > 0 ? 0 : odds;
  return odds > 0 ? beta_head(1 / (1 + odds), odds / (1 + odds), df2 / 2, df1 / 2) : 1;
}

/// `ratio` is the scatter that is explained over that which is not.
inline FTest f_test(double statistic, double ratio, double df1, double df2) {
  return {statistic, ratio * df2 / df1, df1, df2, f_tail(ratio * df2 / df1, df1, df2)};
}

/// Rao's F for a Wilks' lambda of exp(-log_ratio), over p features, with q degrees of freedom between the
/// classes and `freedom` within. It is exact if p or q is at most 2.
inline FTest rao_test(double log_ratio, double p, double q, double freedom) {
  const double root = p * p + q * q > 5 ? std::sqrt((p * p * q * q - 4) / (p * p + q * q - 5)) : 1;
  return f_test(std::exp(-log_ratio), std::expm1(log_ratio / root), p * q,
                (freedom - (p - q + 1) / 2) * root - p * q / 2 + 1);
}

/// P(chi-square > x), which is the limit of F's tail as df2 grows.
inline double chi_square_tail(double x, double df) {
  // The relative error, about (x - df)^2 / df2, is below eps wherever the tail does not underflow.
  constexpr double unbounded_freedom = 1e40;
  return x > 0 && df > 0 ? f_tail(x / df, df, unbounded_freedom) : 1;
}

}  // namespace separa::detail
