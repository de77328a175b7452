// Box's M (1949), from the log determinants of the class covariances C_k and of the pooled one C.
#pragma once

#include <algorithm>

#include "separa/detail/columns.hpp"
#include "separa/detail/tails.hpp"

namespace separa::detail {

struct BoxTest {
  double m;
  double chi_square;
  double df;
  double p_value;
};

/// `shortfalls` holds log det C - log det C_k.
template <class = OnDemand>
BoxTest box_test(const Vector& counts, const Vector& shortfalls, Index features) {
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

}  // namespace separa::detail
