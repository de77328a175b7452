// The mathematics of LDA, on any whitener.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/estimate.hpp"
#include "separa/detail/linalg/signs.hpp"

namespace separa::detail {

struct Discriminants {
  Matrix directions;  ///< p x r, of unit within-class variance.
  Vector values;      ///< The eigenvalues of W^-1 B.
  double total = 0;   ///< Their sum, before any were left out. It is never 0.
  Matrix slopes;      ///< p x K: C^-1 (m_k - center), within the directions if some were left out.
  Vector shared;      ///< C^-1 center, likewise.
};

/// Whether a direction's between-class variance is more than the rounding of the means could give. Over
/// many features, the errors of the means line up a little with the direction that they helped to choose.
inline bool exceeds_rounding(const Estimate& estimate, const Matrix& directions, Index j, double variance) {
  double floor = 0;
  for (Index i = 0; i < directions.rows(); ++i) floor += square(directions(i, j) * estimate.resolution(i));
  return variance > floor * (1 + static_cast<double>(estimate.pooled.size()) / 8);
}

/// The most directions that there can be, which `components` may not exceed.
inline Index require_discriminants(std::optional<Index> components, Index classes, Index features) {
  const Index most = smaller(features, classes - 1);
  if (components && (*components < 1 || *components > most)) {
    fail(ErrorCode::invalid_option, AtOption{"components"}, "cannot keep ", *components,
         " components: ", classes, " classes of ", features, " features have from 1 to ", most,
         " discriminant directions");
  }
  return most;
}

/// The columns whose outer products sum to B / n. They are taken from the likeliest class, so that its own
/// rounding cannot swamp a class with a tiny prior.
inline Matrix stable_between_factor(Matrix means, const Vector& priors) {
  const Vector origin = vector_of(means.col(std::max_element(priors.begin(), priors.end()) - priors.begin()));
  return between_factor(columns_about(std::move(means), origin), priors);
}

/// Directions in the whitened space, and the trip back to the features.
struct WhitenedAxes {
  Axes whitened;
  Matrix in_features;         ///< T times the directions, and then times the whitened `points`.
  std::vector<Index> real{};  ///< The directions along which the means differ by more than rounding.

  WhitenedAxes(const Estimate& estimate, Axes axes, const Matrix& points) : whitened(std::move(axes)) {
    const Vector& values = whitened.values;
    const bool collinear = values.size() > 0 && values(values.size() - 1) < resolved_share * values(0);
    in_features = estimate.pooled.to_features(side_by_side(whitened.vectors, points), collinear);
    for (Index j = 0; j < values.size(); ++j) {
      const bool resolved = values(j) > estimate.pooled.rounding_share() * values(0);
      if (resolved && exceeds_rounding(estimate, in_features, j, values(j))) real.push_back(j);
    }
  }
};

/// B's eigenvectors in the whitened space. Priors order the directions, but which exist is judged with equal
/// priors: a rare class differs from the others no less for being rare.
inline WhitenedAxes between_axes(const Estimate& estimate, const Matrix& points, const Vector& priors,
                                 Index most) {
  const Matrix means = columns_of(points, 0, priors.size());
  const Matrix between = stable_between_factor(means, priors);
  WhitenedAxes found(estimate, column_axes(between, most), points);
  if (size_of(found.real) == most) return found;
  const Vector equal = proportions(filled(priors.size(), 1));
  WhitenedAxes existing(estimate, column_axes(stable_between_factor(means, equal), most), points);
  if (existing.real.size() <= found.real.size()) return found;

  existing.whitened.keep(existing.real);
  const Matrix& basis = existing.whitened.vectors;
  Axes axes = column_axes(inner(basis, between), basis.cols());
  axes.complete(0);
  axes.vectors = multiply(basis, axes.vectors);
  WhitenedAxes result(estimate, std::move(axes), points);
  result.real = first_indices(size_of(existing.real));
  return result;
}

/// Solves B a = lambda W a. Whitening turns that into an SVD of the K means, so W^-1 B is never formed.
template <class = OnDemand>
Discriminants solve_discriminants(const Estimate& estimate, const Vector& priors,
                                  std::optional<Index> components = {}) {
  const Index classes = priors.size();
  const Index most = require_discriminants(components, classes, estimate.pooled.features());
  const Matrix center = matrix_of(view(estimate.center));
  // One trip back to the features serves the directions, the slopes and the shared term.
  const Matrix points = estimate.pooled.whiten_means(side_by_side(estimate.centered_means, center));
  WhitenedAxes found = between_axes(estimate, points, priors, most);
  Axes& axes = found.whitened;
  Matrix& all = found.in_features;
  const Matrix scores = inner(columns_of(points, 0, classes), axes.vectors);
  for (Index j = 0; j < axes.count(); ++j) scale_by(all.col(j), discriminant_sign(scores.col(j), priors));
  axes.vectors = columns_of(all, 0, axes.count());
  axes.keep(found.real);

  const Index count = smaller(components.value_or(most), axes.count());
  const double scale = estimate.counts.sum() / estimate.freedom;
  Discriminants result;
  result.directions = columns_of(axes.vectors, 0, count);
  result.values = vector_of({axes.values.data(), count});
  scale_by(result.values, scale);
  result.total = larger(scale * axes.values.sum(), least_normal);
  result.slopes = columns_of(all, all.cols() - classes - 1, classes);
  result.shared = vector_of(all.col(all.cols() - 1));
  if (count < axes.count() || count == 0) {
    result.slopes = multiply(result.directions, inner(result.directions, estimate.centered_means));
    result.shared = vector_of(multiply(result.directions, inner(result.directions, center)));
  }
  return result;
}

/// The slopes alone. They need the directions only if some are left out, or if the means may be equal.
inline Matrix solve_slopes(const Estimate& estimate, const Vector& priors,
                           std::optional<Index> components = {}) {
  if (!components) {
    const Matrix means = estimate.pooled.whiten_means(estimate.centered_means);
    const Vector center = weighted_sum(means, priors);
    Matrix slopes = estimate.pooled.to_features(means);
    for (Index k = 0; k < priors.size(); ++k) {
      const double score = squared_norm(means.col(k)) - dot(means.col(k), center);  // Along its own slope.
      if (exceeds_rounding(estimate, slopes, k, priors(k) * square(score) / rounding_margin)) return slopes;
    }
  }
  return solve_discriminants(estimate, priors, components).slopes;
}

}  // namespace separa::detail
