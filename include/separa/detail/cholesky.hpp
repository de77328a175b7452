// The Cholesky factor and its inverse.
#pragma once

#include <cmath>

#include "separa/detail/matrix.hpp"

namespace separa::detail {

/// Replaces A by the lower triangular L with A = L L'. False if a pivot is not positive.
inline bool cholesky(Matrix& a) {
  for (Index j = 0; j < a.rows(); ++j) {
    for (Index k = 0; k < j; ++k) a.col(j) -= a(j, k) * a.col(k);
    if (!is_finite(a(j, j)) || a(j, j) <= 0) return false;
    a.col(j).head(j).setZero();
    a.col(j) /= std::sqrt(a(j, j));
  }
  return true;
}

/// Replaces a lower triangular matrix by its inverse.
inline void invert_lower(Matrix& l) {
  Matrix inverse = Matrix::Identity(l.rows(), l.rows());
  for (Index j = 0; j < l.rows(); ++j) {
    for (Index k = j; k < l.rows(); ++k) {
      inverse(k, j) /= l(k, k);
      for (Index i = k + 1; i < l.rows(); ++i) inverse(i, j) -= l(i, k) * inverse(k, j);
    }
  }
  l.swap(inverse);
}

}  // namespace separa::detail
