// The mathematics of LDA, on any whitener.
#pragma once

#include <optional>
#include <vector>

#include "separa/detail/covariance/estimate.hpp"
#include "separa/detail/linalg/signs.hpp"

namespace separa::detail {

struct Discriminants {
  Matrix directions;  ///< p x r, of unit within-class variance.
  Vector values;      ///< The eigenvalues of W^-1 B.
  double total = 0;   ///< Their sum, before any were left out.
  Matrix slopes;      ///< p x K: C^-1 (m_k - center), within the directions if some were left out.
  Vector shared;      ///< C^-1 center, likewise.
};

/// Whether a direction's between-class variance is more than the rounding of the means could give.
inline bool exceeds_rounding(const Estimate& estimate, const Matrix& directions, Index j, double variance) {
  double floor = 0;
  for (Index i = 0; i < directions.rows(); ++i) floor += square(directions(i, j) * estimate.resolution(i));
  return variance > floor * (1 + static_cast<double>(estimate.pooled.size()) / 8);
}

/// The most directions that there can be, which `components` may not exceed.
inline Index require_discriminants(std::optional<Index> components, Index classes, Index features) {
  const Index most = std::min(features, classes - 1);
  if (components && (*components < 1 || *components > most)) {
    fail(ErrorCode::invalid_option, "cannot keep ", *components, " components: ", classes, " classes of ",
         features, " features have from 1 to ", most, " discriminant directions");
  }
  return most;
}

/// Solves B a = lambda W a. Whitening turns that into an SVD of the K means, so W^-1 B is never formed.
inline Discriminants solve_discriminants(const Estimate& estimate, const Vector& priors,
                                         std::optional<Index> components = {}) {
  const Whitener& within = estimate.pooled;
  const Index classes = priors.size();
  const Index most = require_discriminants(components, classes, within.features());
  const Matrix center = matrix_of(view(estimate.center));
  const Matrix points = within.whiten_means(side_by_side(estimate.deviations, center));
  const Matrix means = columns_of(points, 0, classes);
  Axes axes = column_axes(weighted_deviations(means, priors), most);

  // One trip back to the features serves the directions, the slopes and the shared term.
  const bool collinear = axes.count() > 0 && axes.values(axes.count() - 1) < resolved_share * axes.values(0);
  Matrix all = within.to_features(side_by_side(axes.vectors, points), collinear);

  const Matrix scores = inner(means, axes.vectors);
  std::vector<Index> kept;
  for (Index j = 0; j < axes.count(); ++j) {
    const bool resolved = axes.values(j) > within.rounding_share() * axes.values(0);
    if (resolved && exceeds_rounding(estimate, all, j, axes.values(j))) kept.push_back(j);
    scale_by(all.col(j), discriminant_sign(scores.col(j), priors));
  }
  axes.vectors = columns_of(all, 0, axes.count());
  axes.keep(kept);

  const Index count = std::min(components.value_or(most), axes.count());
  const double scale = estimate.counts.sum() / estimate.freedom;
  Discriminants result;
  result.directions = columns_of(axes.vectors, 0, count);
  result.values = vector_of({axes.values.data(), count});
  scale_by(result.values, scale);
  result.total = scale * axes.values.sum();
  result.slopes = columns_of(all, all.cols() - classes - 1, classes);
  result.shared = vector_of(all.col(all.cols() - 1));
  if (count < axes.count() || count == 0) {
    result.slopes = multiply(result.directions, inner(result.directions, estimate.deviations));
    result.shared = vector_of(multiply(result.directions, inner(result.directions, center)));
  }
  return result;
}

/// The slopes alone. They need the directions only if some are left out, or if the means may be equal.
inline Matrix solve_slopes(const Estimate& estimate, const Vector& priors,
                           std::optional<Index> components = {}) {
  if (!components) {
    const Matrix means = estimate.pooled.whiten_means(estimate.deviations);
    const Vector center = weighted_sum(means, priors);
    Matrix slopes = estimate.pooled.to_features(means);
    for (Index k = 0; k < priors.size(); ++k) {
      const double score = squared_norm(means.col(k)) - dot(means.col(k), center);  // Along its own slope.
      if (exceeds_rounding(estimate, slopes, k, priors(k) * square(score) / 16)) return slopes;
    }
  }
  return solve_discriminants(estimate, priors, components).slopes;
}

}  // namespace separa::detail
