// The symmetric eigenproblem: reduce to tridiagonal form, divide and conquer, and transform back.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "separa/detail/linalg/closed_form.hpp"
#include "separa/detail/linalg/eigen/divide.hpp"
#include "separa/detail/linalg/eigen/reduction.hpp"

namespace separa::detail {

struct Spectrum {
  Vector values;   ///< Descending.
  Matrix vectors;  ///< One a column.

  Index count() const { return values.size(); }

  Index count_above(double limit) const {
    Index above = 0;
    while (above < count() && values(above) > limit) ++above;
    return above;
  }
};

/// V diag(lambda)^-1/2, which whitens the matrix that has these eigenpairs. Further values are ignored.
inline Matrix inverse_root(Matrix vectors, const Vector& values) {
  for (Index j = 0; j < vectors.cols(); ++j) divide_by(vectors.col(j), std::sqrt(values(j)));
  return vectors;
}

/// Lists the rows that are not zero, by ascending magnitude of the diagonal, and then the others. Returns the
/// number of the former. A graded matrix loses the fewest digits in this order.
inline Index order_rows(const Matrix& a, double* keys, Index* rows) {
  Index used = 0;
  for (Index j = 0; j < a.rows(); ++j) {
    bool zero = a(j, j) == 0;
    for (Index i = 0; zero && i < a.rows(); ++i) zero = a(i, j) == 0;
    keys[j] = zero ? highest<double> : std::abs(a(j, j)) / 2;
    used += zero ? 0 : 1;
  }
  sort_indices(keys, a.rows(), rows);
  return used;
}

/// The `count` largest eigenpairs of a finite symmetric matrix, of which both triangles are given. The
/// eigenvector of a zero row is that axis, and every other eigenvector is exactly zero there.
template <class = OnDemand>
Spectrum symmetric_eigen(Matrix a, Index count) {
  const Index n = a.rows();
  Spectrum result;
  result.values.resize(count);
  if (n == 2 || count == 0) {
    result.vectors.resize(n, count);
    if (count == 0) return result;
    const Axes2x2 axes = diagonalize(Entries2x2{a(0, 0), a(1, 0), a(1, 1)});
    const double values[] = {representable<double>(axes.first, "an eigenvalue"),
                             representable<double>(axes.second, "an eigenvalue")};
    const double rotation[] = {axes.cosine, axes.sine, -axes.sine, axes.cosine};
    const Index kept = count == 1 ? 1 : 2;
    std::copy_n(values, kept, result.values.data());
    std::copy_n(rotation, 2 * kept, result.vectors.data());
    return result;
  }
  const Index stride = kernel::round_up(n, 8) | 8;
  const Scratch<double, 8192> numbers(Reduction::size_for(n) + (n + 1) * stride + tridiagonal_work(n));
  const Scratch<Index, 1024> indices(2 * n);
  double* keys = numbers.data() + Reduction::size_for(n);
  double* vectors = keys + stride;
  Index* rows = indices.data();
  Index* sources = rows + n;

  const Index used = order_rows(a, keys, rows);
  constexpr int most = 1000;  // Both the scale and its inverse must be normal doubles.
  const int exponent = std::clamp(unbounded(largest_magnitude(a)).exponent, -most, most);
  const double scale = std::ldexp(1.0, exponent);
  const Reduction reduction(a, rows, used, 1 / scale, numbers.data());
  const Tridiagonal t{reduction.diagonal(), reduction.coupling(), used, vectors, stride};
  solve_tridiagonal(t, count, vectors + n * stride);

  for (Index j = 0; j < n; ++j) keys[j] = j < used ? -t.diagonal[j] : 0;
  sort_indices(keys, n, sources);
  result.vectors = std::move(a);
  result.vectors.resize(n, count);
  if (used < n) std::fill_n(result.vectors.data(), n * count, 0.0);
  if (used > 0) reduction.restore(t, sources, result.vectors);
  for (Index j = 0; j < count; ++j) {
    result.values[j] = sources[j] < used ? t.diagonal[sources[j]] * scale : 0;
    if (sources[j] >= used) result.vectors(rows[sources[j]], j) = 1;
  }
  return result;
}

}  // namespace separa::detail
