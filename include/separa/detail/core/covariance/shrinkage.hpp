// The formulas for how far to shrink the pooled correlation matrix R towards the identity. They serve the
// methods of those names, and the default where there are no rows to validate on.
#pragma once

#include <algorithm>

#include "separa/detail/core/covariance/source.hpp"
#include "separa/options.hpp"

namespace separa::detail {

/// Up to this many dimensions, a covariance that exists is used as it is: there is little to gain, and worked
/// examples keep the textbook's numbers.
inline constexpr Index most_unregularized_dimensions = 4;

/// How short of rows a covariance is. The inverse of one with f degrees of freedom in p dimensions is too
/// large by f / (f - p - 1) on average, which is 1.5 at f = 3 p and grows without bound towards f = p. So
/// this rises from 0 at 3 p to 1 at 2 p.
inline double scarcity(double freedom, double dimensions) {
  return std::clamp(3 - freedom / dimensions, 0.0, 1.0);
}

/// The share of its amount that automatic shrinkage or pooling applies.
inline double few_rows_share(double freedom, Index dimensions) {
  return dimensions > most_unregularized_dimensions ? scarcity(freedom, static_cast<double>(dimensions)) : 0;
}

/// An estimated error of R, over its distance from the identity. `norm` is |R|^2, summed over all entries.
inline double shrinkage_amount(double error, double norm, double features) {
  if (features < 2) return 0;
  const double distance = norm - features;
  return distance <= error ? 1 : larger(error / distance, 0.0);
}

/// Chen, Wiesel, Eldar and Hero (2010), without their terms in 2 / p, as in scikit-learn.
inline double oas_amount(double norm, double features, double rows) {
  return shrinkage_amount((norm + square(features)) / (rows + 1), norm, features);
}

/// Estimates of the best amount.
class ShrinkageIntensity {
 public:
  /// `scaling` divides the covariance of `pooled` by the target, which leaves it a mean variance of 1.
  ShrinkageIntensity(const CovarianceSource& source, const PoolingWeights& pooled, const Scaling& scaling)
      : source_(source),
        pooled_(pooled),
        scaling_(scaling),
        rows_(source.groups().effective_size()),
        features_(static_cast<double>(scaling.size())),
        norm_(squared_norm(source.products(pooled, scaling))) {}

  /// Ledoit and Wolf (2004), on the standardized residuals z: the error is (mean |z|^4 - |R|^2) / n.
  double ledoit_wolf() const {
    if (!source_.has_rows()) {
      fail(ErrorCode::invalid_option, AtOption{"shrinkage"},
           "Ledoit-Wolf shrinkage needs fourth powers, which moments lack; use ", Remedy{"Shrinkage::oas()"},
           ", or fit from the rows");
    }
    const double excess = source_.fourth_powers(pooled_, scaling_) * source_.groups().count() - norm_;
    return shrinkage_amount(excess > canceled_share * norm_ ? excess / rows_ : 0, norm_, features_);
  }

  double oas() const { return oas_amount(norm_, features_, rows_); }

  /// If all residuals lie on one line, Ledoit-Wolf gives 0, which mends nothing.
  double automatic() const {
    const double preferred = source_.has_rows() ? ledoit_wolf() : 0;
    return preferred > 0 ? preferred : oas();
  }

 private:
  const CovarianceSource& source_;
  const PoolingWeights& pooled_;
  const Scaling& scaling_;
  double rows_;
  double features_;
  double norm_;  // |R|^2, summed over all entries.
};

/// The amount that the caller named, or named the formula of.
inline double requested_shrinkage(const Shrinkage& shrinkage, const CovarianceSource& source,
                                  const PoolingWeights& pooled, const Scaling& scaling) {
  const Shrinkage::Method method = shrinkage.method();
  if (method == Shrinkage::Method::automatic || method == Shrinkage::Method::fixed) return shrinkage.amount();
  const ShrinkageIntensity intensity(source, pooled, scaling);
  return method == Shrinkage::Method::oas ? intensity.oas() : intensity.ledoit_wolf();
}

}  // namespace separa::detail
