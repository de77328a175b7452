// The scale t of the scores where there are no rows to leave out, from the theory of Gaussian classes.
//
// Let G be the pooled covariance with f degrees of freedom, H the inverse of (1 - a) G + a D, and d the gap
// of two means. Averaged over the ways to leave a row out, with e = (1 - a) tr(G H) / f, a new row's margin
// has
//
//     the mean (d' H d - (1 / n_j + 1 / n_k) tr(G H) / (1 - e)) / 2,  and the variance d' H G H d / (1 -
//     e)^2.
//
// Log odds that can be believed have twice their mean as their variance, so t is twice the mean over the
// variance.
#pragma once

#include <cmath>
#include <vector>

#include "separa/detail/core/covariance/pooled.hpp"
#include "separa/detail/core/tuning/validation_rows.hpp"

namespace separa::detail {

/// A share of the way from 1 to t. It is 1 / t that moves in proportion, as the boundaries then do.
inline double faded_scale(double t, double share) { return 1 / (1 + share * (1 / t - 1)); }

/// tr(G H), from tr(C H) = rank.
inline double unshrunk_trace(const PooledCovariance& pooled, double a) {
  const Whitener& whitener = pooled.whitener();
  const auto rank = static_cast<double>(whitener.rank);
  if (a == 0 || 1 - a < resolved_share) return rank;
  if (const Woodbury* form = whitener.woodbury()) {
    return (static_cast<double>(form->factor.rows()) - a * squared_norm(form->factor)) / (1 - a);
  }
  return (rank - a * squared_norm(scale_rows(whitener.factor()->matrix, pooled.target()))) / (1 - a);
}

/// Pairs of classes count as far as they are confused. The covariance must be whitened, under the shrinkage
/// a.
template <class = OnDemand>
double gaussian_scale(const PooledCovariance& pooled, double a) {
  const GroupMeans& groups = pooled.source().groups();
  Random random(0);
  const std::vector<Index> classes =
      sample_of(first_indices(groups.groups()), most_validated_classes, random);
  const Matrix means = pooled.whitener().whiten(select_columns(view(pooled.centered_means()), classes));
  const Matrix gaps = inner(means, means);
  const Matrix spreads = pooled.source().along(pooled.whitener().to_features(means), pooled.weights());
  const double freedom = larger(pooled.error_freedom(), 1.0);
  const double trace = unshrunk_trace(pooled, a);
  const double kept = larger(1 - (1 - a) * trace / freedom, 1 - most_left_out_share);
  double nearest = highest<double>;  // The least squared z of a margin so far.
  double gains = 0;
  double variances = 0;
  for (Index k = 1; k < gaps.rows(); ++k) {
    for (Index j = 0; j < k; ++j) {
      const auto between = [&](const Matrix& m) { return m(j, j) + m(k, k) - 2 * m(j, k); };
      const double sizes =
          1 / groups.effective_size(at(classes, j)) + 1 / groups.effective_size(at(classes, k));
      const double noise = sizes * trace / kept;
      // The noise is itself known only to about this, so a smaller signal may be real.
      const double signal =
          larger(between(gaps) - noise, noise / std::sqrt(static_cast<double>(pooled.varying())));
      const double variance = between(spreads) / square(kept);
      if (variance <= canceled_share * signal) continue;
      const double z = square(signal) / (4 * variance);
      const double rescale = std::exp(larger(smaller(z - nearest, 0.0) / 2, -negligible_log_odds));
      nearest = smaller(nearest, z);
      const double confusion = std::exp(larger((nearest - z) / 2, -negligible_log_odds));
      gains = rescale * gains + confusion * signal;
      variances = rescale * variances + confusion * variance;
    }
  }
  return gains > 0 && gains < variances ? gains / variances : 1;
}

}  // namespace separa::detail
