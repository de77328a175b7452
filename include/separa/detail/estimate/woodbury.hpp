// Whitens a shrunk covariance of wide data through its n x n Gram matrix.
#pragma once

#include <cmath>

#include "separa/detail/estimate/whitener.hpp"

namespace separa::detail {

/// ((1 - a) A A' + a I)^-1/2 = a^-1/2 I + A f(A' A) A', where f(x) = (((1 - a) x + a)^-1/2 - a^-1/2) / x.
inline void by_woodbury(const Matrix& gram, const Scaling& scaling, Whitener& whitener) {
  const double a = whitener.shrinkage;
  const Index rows = gram.rows();
  Spectrum spectrum = symmetric_eigen(gram, rows);
  whitener.log_determinant = static_cast<double>(scaling.size()) * std::log(a);
  for (Index i = 0; i < rows; ++i) {
    const double value = (1 - a) * std::max(spectrum.values(i), 0.0) + a;
    whitener.log_determinant += std::log(value / a);
    const double minus_f = (1 - a) / (std::sqrt(a * value) * (std::sqrt(value) + std::sqrt(a)));
    const double root = std::sqrt(minus_f);
    for (Index r = 0; r < rows; ++r) spectrum.vectors(r, i) *= root * whitener.row_roots(r);
  }
  whitener.coupling = detail::gram(view(spectrum.vectors));
  scale_by(whitener.coupling, -1);
  whitener.factor.resize(scaling.factors.size(), 0);
  whitener.scale = scaling.factors;
  whitener.base = 1 / std::sqrt(a);
  whitener.rank = scaling.size();
}

}  // namespace separa::detail
