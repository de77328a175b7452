// The eigenvalues of a symmetric matrix without its eigenvectors, which would take most of the time.
#pragma once

#include <cmath>
#include <vector>

#include "separa/detail/linalg/eigen.hpp"

namespace separa::detail {

/// One QL sweep with Wilkinson's shift, from `last` up to `first`, in the form of Pal, Walker and Kahan. It
/// works on the squares of the couplings, cosines and sines, and so takes no square root in its loop.
inline void root_free_sweep(double* d, double* squares, Index first, Index last) {
  const double half_gap = (d[first + 1] - d[first]) / 2;
  const double radius = std::copysign(std::sqrt(square(half_gap) + squares[first]), half_gap);
  const double shift = d[first] - squares[first] / (half_gap + radius);
  double cosine = 1;
  double sine = 0;
  double shifted = d[last] - shift;
  double pivot = square(shifted);
  for (Index i = last - 1; i >= first; --i) {
    const double length = pivot + squares[i];
    const double previous = shifted;
    const double at_zero_pivot = cosine * squares[i];
    squares[i + 1] = sine * length;
    cosine = pivot / length;
    sine = squares[i] / length;
    shifted = cosine * (d[i] - shift) - sine * previous;
    d[i + 1] = previous + (d[i] - shifted);
    // This is shifted^2 / cosine, by a division that need not wait for the others.
    pivot = cosine > least_normal ? square(shifted) * (length / pivot) : at_zero_pivot;
  }
  squares[first] = sine * pivot;
  d[first] = shifted + shift;
}

/// Of a positive semidefinite matrix that is not zero, in descending order. Their error is a small multiple
/// of epsilon times the largest.
inline Vector semidefinite_eigenvalues(const Matrix& a) {
  const Index n = a.rows();
  const double unit = largest_on_diagonal(a);
  const Scratch<double> storage(Reduction::size_for(n));
  const std::vector<Index> rows = first_indices(n);
  const Reduction reduction(a, rows.data(), n, 1 / unit, storage.data());
  double* d = reduction.diagonal();
  Vector squares = filled(n, 0);
  for (Index i = 0; i + 1 < n; ++i) squares(i) = square(reduction.coupling()[i]);
  for (Index first = 0; first < n; ++first) {
    for (int sweep = 0; sweep < most_ql_sweeps; ++sweep) {
      Index last = first;
      while (squares(last) > square(epsilon<double>)) ++last;
      if (last == first) break;
      root_free_sweep(d, squares.data(), first, last);
    }
  }
  Vector values(n);
  std::vector<Index> order(rows.size());
  sort_indices(d, n, order.data());
  for (Index j = 0; j < n; ++j) values(j) = unit * larger(d[at(order, n - 1 - j)], 0.0);
  return values;
}

}  // namespace separa::detail
