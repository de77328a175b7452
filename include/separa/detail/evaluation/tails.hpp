// Tail probabilities, from Eigen's special functions. Each is computed directly, never as 1 less the other
// tail, so that it keeps its digits down to 1e-300.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <unsupported/Eigen/SpecialFunctions>

#include "separa/detail/matrix.hpp"

namespace separa::detail {

/// P(chi-square > x)
template <class = OnDemand>
double chi_square_tail(double x, double df) {
  return x > 0 ? Eigen::numext::igammac(df / 2, x / 2) : 1;
}

/// P(Beta(a, b) < x)
template <class = OnDemand>
double beta_head(double x, double a, double b) {
  return Eigen::numext::betainc(a, b, std::clamp(x, 0.0, 1.0));
}

/// P(F > f)
template <class = OnDemand>
double f_tail(double f, double df1, double df2) {
  return beta_head(df2 / (df2 + df1 * f), df2 / 2, df1 / 2);
}

}  // namespace separa::detail
