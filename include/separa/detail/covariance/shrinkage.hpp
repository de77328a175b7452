// Estimates of how far to shrink the pooled correlation matrix R towards the identity.
#pragma once

#include <algorithm>

#include "separa/detail/covariance/factorize.hpp"

namespace separa::detail {

/// |R|^2, summed over all entries.
inline double squared_correlations(const Factorizer& pooled) {
  if (pooled.spread().is_wide()) return squared_norm(pooled.gram());
  return squared_norm(pooled.scaling().apply(pooled.spread().covariance(pooled.pooled())));
}

/// An estimated error over the distance of R from the identity, as an amount between 0 and 1.
inline double intensity(double error, double distance, double features) {
  if (features < 2) return 0;
  return distance <= error ? 1 : std::max(error / distance, 0.0);
}

/// Ledoit and Wolf (2004), on the standardized residuals z: the error is (sum w |z|^4 / n - |R|^2) / n.
inline double ledoit_wolf(const Factorizer& pooled) {
  const Residuals* rows = pooled.spread().rows();
  if (rows == nullptr) {
    fail(ErrorCode::invalid_option,
         "Ledoit-Wolf shrinkage needs fourth powers, which moments lack; use Shrinkage::oas(), or fit from "
         "the rows");
  }
  Vector shares = filled(rows->rows(), 0);  // w |z|^2 / n
  if (pooled.spread().is_wide()) {
    shares = diagonal_of(pooled.gram());
  } else {
    Index row = 0;
    rows->for_each_block(pooled.pooled(), &pooled.scaling().factors, [&](View<double> block) {
      for (Index i = 0; i < block.cols; ++i) shares(row++) = squared_norm({block.address(0, i), block.rows});
    });
  }
  const double n = pooled.spread().statistic().count();
  double fourth = 0;
  for (Index i = 0; i < shares.size(); ++i) {
    if (rows->weight(i) > 0) fourth += shares(i) * shares(i) / rows->weight(i) * n;
  }
  const double norm = squared_correlations(pooled);
  const auto p = static_cast<double>(pooled.scaling().size());
  return intensity(fourth - norm > 1e-10 * norm ? (fourth - norm) / n : 0, norm - p, p);
}

/// Chen, Wiesel, Eldar and Hero (2010), without their terms in 2 / p, as in scikit-learn.
inline double oas(const Factorizer& pooled) {
  const double norm = squared_correlations(pooled);
  const auto p = static_cast<double>(pooled.scaling().size());
  return intensity((norm + p * p) / (pooled.spread().statistic().count() + 1), norm - p, p);
}

/// The amount that the caller asked for. Automatic shrinkage starts from none.
inline double requested_shrinkage(const Shrinkage& shrinkage, const Factorizer& pooled) {
  if (shrinkage.method() == Shrinkage::Method::ledoit_wolf) return ledoit_wolf(pooled);
  return shrinkage.method() == Shrinkage::Method::oas ? oas(pooled) : shrinkage.amount();
}

/// The amount for too few rows. If all residuals lie on one line, Ledoit-Wolf gives 0, which mends nothing.
inline double rescuing_shrinkage(const Factorizer& pooled) {
  const double amount = pooled.spread().rows() != nullptr ? ledoit_wolf(pooled) : 0;
  return amount > 0 ? amount : oas(pooled);
}

}  // namespace separa::detail
