// Each feature's scale and rounding level, and how a covariance is standardized before it is factored.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "separa/detail/columns.hpp"
#include "separa/detail/linalg/tolerances.hpp"

namespace separa::detail {

/// What the diagonal of one covariance says.
struct FeatureScales {
  Vector standard_deviations;
  Vector resolution;  ///< The standard deviation that rounding the input could give each feature.
  /// That of rounding to 15 digits, as a multiple of `resolution`.
  double printed_ratio = 0;

  bool varies(Index j) const { return standard_deviations(j) > resolution(j); }

  /// The standard deviation that rounding could give feature j's part in a direction. Text with 15 digits is
  /// not taken to hide a feature by itself, but only to explain a faint direction, where features cancel.
  double rounding_error(Index j) const {
    const double faint = std::sqrt(faint_variance) * standard_deviations(j);
    return larger(resolution(j), smaller(printed_ratio * resolution(j), faint));
  }
};

struct Scaling {
  std::vector<Index> used;  ///< The features that vary by more than rounding.
  Vector factors;           ///< What each feature is multiplied by: 0 if it is not used.
  Vector floors;            ///< The variance that rounding could give each scaled feature.

  /// Divides each feature that varies by its unit, if that is positive.
  Scaling(const FeatureScales& scales, const Vector& units)
      : factors(filled(units.size(), 0)), floors(factors) {
    used.reserve(static_cast<std::size_t>(units.size()));
    for (Index j = 0; j < units.size(); ++j) {
      if (!scales.varies(j) || units(j) <= 0) continue;
      used.push_back(j);
      factors(j) = 1 / units(j);
      floors(j) = square(scales.rounding_error(j) * factors(j));
    }
  }

  /// Standardizes them.
  explicit Scaling(const FeatureScales& scales) : Scaling(scales, scales.standard_deviations) {}

  Index size() const { return size_of(used); }

  /// What scaling takes from the logarithm of a covariance's determinant.
  double log_determinant() const {
    return -2 * log_product(size(), [this](Index a) { return factors(at(used, a)); });
  }

  /// Keeps the rows and columns of the used features.
  Matrix used_block(Matrix covariance) const {
    if (size() == factors.size()) return covariance;
    Matrix kept = allocate(size(), size());
    copy_submatrix(covariance, used, kept);
    return kept;
  }

  /// The scaled matrix of the used features.
  Matrix apply(Matrix covariance) const {
    for (const Index j : used) {
      scale_each(covariance.col(j), factors);
      scale_by(covariance.col(j), factors(j));
    }
    Matrix scaled = used_block(std::move(covariance));
    mirror_lower(scaled);  // Rounding differs between the triangles.
    return scaled;
  }

  Vector used_floors() const { return select_entries(floors, used); }

  /// Gives vectors over the used features zeros for the others.
  Matrix over_all_features(Matrix vectors) const {
    if (size() == factors.size()) return vectors;
    Matrix all = zeros(factors.size(), vectors.cols());
    for (Index j = 0; j < vectors.cols(); ++j) {
      for (Index a = 0; a < size(); ++a) all(at(used, a), j) = vectors(a, j);
    }
    return all;
  }
};

}  // namespace separa::detail
