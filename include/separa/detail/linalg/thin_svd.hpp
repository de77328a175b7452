// The left singular vectors of a matrix with many rows and few columns, through its small Gram matrix.
#pragma once

#include <vector>

#include "separa/detail/linalg/cholesky.hpp"
#include "separa/detail/linalg/graded_eigen.hpp"
#include "separa/detail/linalg/strips.hpp"

namespace separa::detail {

/// The leading eigenpairs of A' A, which is `gram`.
inline Axes right_axes(const Strips& a, const Matrix& gram, Index wanted) {
  const double floor = leaked_variance(epsilon<double>, 0) * diagonal_of(gram).sum();
  return graded_eigen(gram, wanted, {filled(a.cols, floor), summation_error(0)},
                      [&](const Matrix& directions) { return a.times(directions).gram(); });
}

/// Drops the pairs whose part of A is no larger than the input's rounding. `floors` has one variance a row.
inline void drop_rounding(const Strips& a, const Vector& floors, Axes& right) {
  const double limit = aligned_rounding(a.rows, a.cols);
  if (right.count() == 0 || right.values(right.count() - 1) > limit * largest_magnitude(floors)) return;
  const Strips scores = a.times(right.vectors);
  Matrix excess = zeros(right.count(), scores.parts());
  scores.for_each([&](Index part, Index first, View<double> strip, Strips::Buffers&) {
    for (Index j = 0; j < strip.cols; ++j) {
      for (Index i = 0; i < strip.rows; ++i) {
        if (floors(first + i) > 0) excess(j, part) += strip(i, j) * strip(i, j) / floors(first + i);
      }
    }
  });
  const Vector totals = row_sums(excess);
  std::vector<Index> kept;
  for (Index j = 0; j < right.count(); ++j) {
    if (totals(j) > limit) kept.push_back(j);
  }
  right.keep(kept);
}

/// The unit eigenvectors of A A' that go with those of A' A.
template <class T = double>
MatrixOf<T> left_vectors(const Strips& a, const Axes& right) {
  const Index count = right.count();
  if (count == 0) return MatrixOf<T>(a.rows, 0);
  const Matrix scaled = inverse_root(right.vectors, right.values);

  // Rounding rotates the vectors of small values towards the large ones. A Cholesky QR straightens them.
  if (right.values(count - 1) < resolved_share * right.values(0)) {
    const Strips vectors = a.times(scaled);
    if (Matrix straighten = vectors.gram(); inverse_cholesky(straighten))
      return vectors.product<T>(straighten);
  }
  return a.product<T>(scaled);
}

/// The leading eigenpairs of M M', from the smaller of M's two Gram matrices.
inline Axes column_axes(const Matrix& m, Index wanted) {
  const bool tall = m.rows() > m.cols();
  const View<double> whole = tall ? view(m) : view(m).transposed();
  const Strips a{whole.rows, whole.cols,
                 [&](Index first, Index count, Strips::Buffers&) { return whole.middle_rows(first, count); }};
  Axes axes = right_axes(a, gram(whole.transposed()), wanted);
  if (tall) axes.vectors = left_vectors(a, axes);
  return axes;
}

}  // namespace separa::detail
