// A covariance of wide data, known through the residuals and never stored as a p x p matrix.
#pragma once

#include <cmath>
#include <memory>

#include "separa/detail/covariance/covariance_axes.hpp"

namespace separa::detail {

/// C = (1 - a) G + a diag(G), where G = Z diag(row_roots)^2 Z'.
struct WideCovariance {
  std::shared_ptr<const Matrix> residuals;  ///< Z, p x n. All covariances of a model share it.
  Vector row_roots;
  double shrinkage = 0;  ///< a

  /// sqrt(1 - a) row_roots
  Vector shrunk_roots() const {
    Vector roots = row_roots;
    scale_by(roots, std::sqrt(1 - shrinkage));
    return roots;
  }

  /// The diagonal of C.
  Vector variances() const {
    Vector sum = filled(residuals->rows(), 0);
    for (Index i = 0; i < row_roots.size(); ++i) {
      for (Index j = 0; j < sum.size(); ++j) sum(j) += square(row_roots(i) * (*residuals)(j, i));
    }
    return sum;
  }

  /// C W
  Matrix times(const Matrix& w) const {
    Matrix result = multiply(*residuals, scale_rows(scores(w), row_roots));
    scale_by(result, 1 - shrinkage);
    add_scaled(result, shrinkage, scale_rows(w, variances()));
    return result;
  }

  /// w' C w, as a sum of squares, so that it cannot cancel.
  double variance_along(const Matrix& w) const {
    return (1 - shrinkage) * squared_norm(scores(w)) + shrinkage * dot(w, scale_rows(w, variances()));
  }

  /// C itself.
  Matrix dense() const {
    require_room(2, residuals->rows(), "with this many features, use the directions or coefficients instead");
    Matrix weighted = *residuals;
    for (Index i = 0; i < weighted.cols(); ++i) scale_by(weighted.col(i), row_roots(i));
    return shrunk(gram(view(weighted)), shrinkage);
  }

 private:
  /// diag(row_roots) Z' W
  Matrix scores(const Matrix& w) const { return scale_rows(inner(*residuals, w), row_roots); }
};

}  // namespace separa::detail
