// Inverts a shrunk covariance of wide data through an n x n matrix, by Woodbury's identity.
//
// S is the diagonal matrix that turns the diagonal term of C into a I: one over the pooled deviations.
// With A = sqrt(1 - a) S Z diag(row_roots), the standardized covariance is A A' + a I.
// For v = S u, the ridge regression of v on A has the coefficients y = (A' A + a I)^-1 A' v and the remainder
// r = v - A y. Then C^-1 u = S r / a, and u' C^-1 u = |r|^2 / a + |y|^2.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "separa/detail/core/covariance/covariance_forms.hpp"
#include "separa/detail/linalg/cholesky.hpp"
#include "separa/detail/linalg/tolerances.hpp"

namespace separa::detail {

struct Woodbury {
  WideCovariance covariance;
  Vector scale;   ///< The diagonal of S: 0 for a feature that does not vary.
  Matrix factor;  ///< The upper triangular F with F F' = (A' A + a I)^-1.

  /// `gram` is A' A / (1 - a).
  static Woodbury of(const WideCovariance& covariance, const Matrix& gram, const Vector& scale) {
    const double a = covariance.shrinkage;
    // A' A is singular, so a ridge below its rounding has to be raised.
    for (double least = epsilon<double>; least < 1; least *= 8) {
      Matrix ridge = gram;
      scale_by(ridge, 1 - a);
      for (Index i = 0; i < ridge.rows(); ++i) ridge(i, i) += larger(a, least * ridge(i, i));
      if (inverse_cholesky(ridge)) return {covariance, scale, std::move(ridge)};
    }
    fail(ErrorCode::out_of_range,
         "the standardized rows overflow a double; rescale the columns or the weights");
  }

  Index features() const { return scale.size(); }
  Index size() const { return features(); }
  /// Slight shrinkage magnifies it.
  double rounding_share() const {
    return square(epsilon<double>) / larger(covariance.shrinkage, epsilon<double>);
  }

  /// log det(A A' + a I), over `rank` features.
  double log_determinant(Index rank) const {
    return static_cast<double>(rank - factor.rows()) * std::log(covariance.shrinkage) +
           log_determinant_from(factor);
  }

  /// The p + n coordinates [r / sqrt(a); y] of each column u.
  Matrix whiten(const Matrix& u) const {
    const double a = covariance.shrinkage;
    Matrix r = scale_rows(u, scale);
    Matrix y = zeros(factor.rows(), u.cols());
    const Vector before = squared_norms(view(r));
    regress(r, y);
    // Where v lies almost in the span of A, much of r is rounding, which one or two more rounds take out.
    const Vector after = squared_norms(view(r));
    for (const double share : {resolved_share, epsilon<double>}) {
      bool canceled = false;
      for (Index i = 0; i < u.cols(); ++i) canceled = canceled || after(i) < share * before(i);
      if (canceled) regress(r, y);
    }
    Matrix z = allocate(r.rows() + y.rows(), u.cols());
    for (Index i = 0; i < u.cols(); ++i) {
      set_scaled({&z(0, i), r.rows()}, 1 / std::sqrt(a), r.col(i));
      copy_to({&z(r.rows(), i), y.rows()}, y.col(i));
    }
    return z;
  }

  /// C^-1 u, from the coordinates z of each u. That takes no pass over Z, unless z is `noisy`.
  Matrix to_features(const Matrix& z, bool noisy) const {
    Matrix r = matrix_of(view(z).middle_rows(0, scale.size()));
    scale_by(r, 1 / std::sqrt(covariance.shrinkage));
    if (noisy) {
      Matrix y = matrix_of(view(z).middle_rows(scale.size(), factor.rows()));
      divide_by(y, covariance.shrinkage);
      regress(r, y);
    }
    return scale_rows(std::move(r), scale);
  }

 private:
  /// One Newton step towards A' r = a y, which keeps r + A y as it is.
  void regress(Matrix& r, Matrix& y) const {
    const ResidualOperator& z = *covariance.residuals;
    const Vector roots = covariance.shrunk_roots();
    Matrix gradient = scale_rows(z.transposed_times(scale_rows(r, scale)), roots);
    add_scaled(gradient, -covariance.shrinkage, y);
    const Matrix step = multiply(factor, inner(factor, gradient));
    add_scaled(y, 1, step);
    add_scaled(r, -1, scale_rows(z.times(scale_rows(step, roots)), scale));
  }
};

}  // namespace separa::detail
