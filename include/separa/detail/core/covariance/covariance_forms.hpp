// The forms in which a model holds a covariance C. Each gives its diagonal, C W, w' C w, and C as a matrix.
#pragma once

#include <cmath>
#include <memory>

#include "separa/detail/core/covariance/residual_operator.hpp"

namespace separa::detail {

/// Of tall data: both triangles of the p x p matrix.
struct DenseCovariance {
  Matrix matrix;

  Vector variances() const { return diagonal_of(matrix); }
  Matrix times(const Matrix& w) const { return multiply(matrix, w); }
  double variance_along(const Matrix& w) const { return dot(w, times(w)); }
  Matrix dense() const { return matrix; }
};

/// Of wide data: C = (1 - a) G + diag(diagonal), where G = Z diag(row_roots)^2 Z'.
struct WideCovariance {
  std::shared_ptr<const ResidualOperator> residuals;  ///< Z. All covariances of a model have the same.
  Vector row_roots;
  double shrinkage = 0;  ///< a
  Vector diagonal{};

  /// sqrt(1 - a) row_roots
  Vector shrunk_roots() const {
    Vector roots = row_roots;
    scale_by(roots, std::sqrt(1 - shrinkage));
    return roots;
  }

  Vector variances() const {
    Vector result = residuals->squares(shrunk_roots());
    add_scaled(result, 1, diagonal);
    return result;
  }

  Matrix times(const Matrix& w) const {
    Matrix result = residuals->times(scale_rows(scores(w), shrunk_roots()));
    add_scaled(result, 1, scale_rows(w, diagonal));
    return result;
  }

  /// As a sum of squares, so that it cannot cancel.
  double variance_along(const Matrix& w) const {
    return squared_norm(scores(w)) + dot(w, scale_rows(w, diagonal));
  }

  Matrix dense() const {
    require_room(2, residuals->features(),
                 "with this many features, use the directions or coefficients instead");
    Matrix result = gram(view(scale_columns(residuals->dense(), shrunk_roots())));
    for (Index j = 0; j < diagonal.size(); ++j) result(j, j) += diagonal(j);
    return result;
  }

 private:
  Matrix scores(const Matrix& w) const { return scale_rows(residuals->transposed_times(w), shrunk_roots()); }
};

[[noreturn]] inline void fail_without_covariance() {
  fail(ErrorCode::invalid_option,
       "this call needs the covariance, which a linear model leaves out of its file; save the fitted "
       "model with ",
       Remedy{"SaveOptions::covariance = true"});
}

/// Of a linear model that was saved without its covariance: only the diagonal is left.
struct OmittedCovariance {
  Vector diagonal;

  Vector variances() const { return diagonal; }
  static Matrix times(const Matrix& /*w*/) { fail_without_covariance(); }
  static double variance_along(const Matrix& /*w*/) { fail_without_covariance(); }
  static Matrix dense() { fail_without_covariance(); }
};

}  // namespace separa::detail
