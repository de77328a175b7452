// How a covariance is standardized before it is factored.
#pragma once

#include <utility>
#include <vector>

#include "separa/detail/columns.hpp"

namespace separa::detail {

struct Scaling {
  std::vector<Index> used;  ///< The features that vary by more than rounding.
  Vector factors;           ///< What each feature is multiplied by: 0 if it is not used.
  Vector floors;            ///< The variance that rounding could give each scaled feature.

  /// Uses no feature yet.
  explicit Scaling(Index features) : factors(filled(features, 0)), floors(factors) {
    used.reserve(static_cast<std::size_t>(features));
  }

  /// Divides by `units`, where those are positive and the standard deviation exceeds the resolution.
  Scaling(const Vector& deviations, const Vector& resolution, const Vector& units) : Scaling(units.size()) {
    for (Index j = 0; j < units.size(); ++j) {
      if (deviations(j) > resolution(j) && units(j) > 0) use(j, 1 / units(j), resolution(j));
    }
  }

  /// Features must come in ascending order.
  void use(Index j, double factor, double resolution) {
    used.push_back(j);
    factors(j) = factor;
    floors(j) = square(resolution * factor);
  }

  Index size() const { return size_of(used); }

  /// What scaling takes from the logarithm of a covariance's determinant.
  double log_determinant() const {
    return -2 * log_product(size(), [this](Index a) { return factors(at(used, a)); });
  }

  /// Keeps the rows and columns of the used features.
  Matrix narrow(Matrix covariance) const {
    if (size() == factors.size()) return covariance;
    Matrix kept = allocate(size(), size());
    for (Index b = 0; b < size(); ++b) {
      for (Index a = 0; a < size(); ++a) kept(a, b) = covariance(at(used, a), at(used, b));
    }
    return kept;
  }

  /// The scaled matrix of the used features.
  Matrix apply(Matrix covariance) const {
    for (const Index j : used) {
      scale_each(covariance.col(j), factors);
      scale_by(covariance.col(j), factors(j));
    }
    Matrix scaled = narrow(std::move(covariance));
    mirror_lower(scaled);  // Rounding differs between the triangles.
    return scaled;
  }

  Vector used_floors() const {
    Vector result(size());
    for (Index a = 0; a < size(); ++a) result(a) = floors(at(used, a));
    return result;
  }

  /// Gives vectors over the used features zeros for the others.
  Matrix widen(Matrix vectors) const {
    if (size() == factors.size()) return vectors;
    Matrix wide = zeros(factors.size(), vectors.cols());
    for (Index j = 0; j < vectors.cols(); ++j) {
      for (Index a = 0; a < size(); ++a) wide(at(used, a), j) = vectors(a, j);
    }
    return wide;
  }
};

}  // namespace separa::detail
