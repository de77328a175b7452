// How a covariance is standardized before it is factored.
#pragma once

#include <algorithm>
#include <vector>

#include "separa/detail/columns.hpp"

namespace separa::detail {

/// A weighted sum of two symmetric matrices, of which only the lower triangles count.
struct MatrixSum {
  const double* first;
  double first_weight;
  const double* second;
  double second_weight;

  /// Writes consecutive entries, in column-major order from `offset` on. They may overwrite a source.
  void write(Index offset, Span<double> out) const {
    combine(out, first_weight, first + offset, second_weight, second + offset);
  }
};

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

  /// The lower triangle of the used features' scaled matrix, under zeros. Shrinking spares the diagonal.
  Matrix lower(const MatrixSum& covariance, double shrinkage = 0) const {
    const Index p = factors.size();
    const Index n = size();
    Matrix scaled = allocate(n, n);
    const Scratch<double> gapped(n < p ? p : 0);
    for (Index b = 0; b < n; ++b) {
      const Index j = at(used, b);
      if (j + 1 < p) prefetch({covariance.second + (j + 1) * (p + 1), p - j - 1});
      double* column = &scaled(0, b);
      const Span<double> tail(n < p ? gapped.data() : column + b, p - j);
      covariance.write(j * (p + 1), tail);
      const double diagonal = tail.data[0] * factors(j) * factors(j);
      tail.vector() = tail.vector().cwiseProduct(Span<const double>(&factors(j), tail.size).vector()) *
                      ((1 - shrinkage) * factors(j));
      for (Index a = b + 1; n < p && a < n; ++a) column[a] = tail.data[at(used, a) - j];
      std::fill_n(column, b, 0.0);
      column[b] = diagonal;
    }
    return scaled;
  }

  /// The scaled matrix of the used features.
  Matrix apply(const Matrix& covariance) const {
    Matrix scaled = lower({covariance.data(), 1, covariance.data(), 0});
    mirror_lower(scaled);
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
