// What the stages of the eigensolver share.
#pragma once

#include "separa/detail/linalg/tolerances.hpp"

namespace separa::detail {

/// A symmetric tridiagonal matrix, and the place for its eigenvectors. The solvers leave the eigenvalues on
/// the diagonal, in no particular order.
struct Tridiagonal {
  double* diagonal;
  double* coupling;  ///< coupling[i] joins i and i + 1.
  Index n;
  double* vectors;
  Index stride;

  double* column(Index j) const { return vectors + j * stride; }
  Tridiagonal part(Index first, Index size) const {
    return {diagonal + first, coupling + first, size, column(first) + first, stride};
  }
};

/// Lists 0 .. n - 1 by ascending key, ties in their own order. Insertion is cheap beside the n^3 around it.
inline void sort_indices(const double* keys, Index n, Index* order) {
  for (Index i = 0; i < n; ++i) {
    Index place = i;
    for (; place > 0 && keys[order[place - 1]] > keys[i]; --place) order[place] = order[place - 1];
    order[place] = i;
  }
}

/// (x, y) = (cosine x - sine y, sine x + cosine y)
inline void rotate_pair(double* x, double* y, Index n, double cosine, double sine) {
  for (Index i = 0; i < n; ++i) {
    const double old = x[i];
    x[i] = cosine * old - sine * y[i];
    y[i] = sine * old + cosine * y[i];
  }
}

}  // namespace separa::detail
