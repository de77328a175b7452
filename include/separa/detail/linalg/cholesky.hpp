// The inverse of the Cholesky factor, in one sweep.
//
// The column operations that turn A into L turn the identity into L^-T, and the two fit into one square:
// L^-T above the diagonal and L below. The sweep takes a block of columns at a time. A finished block is
// packed once, and products bring all the finished blocks to bear on the next.
#pragma once

#include <algorithm>

#include "separa/detail/linalg/product.hpp"
#include "separa/kernel/eliminate.hpp"

namespace separa::detail {

/// Finishes columns [left, right), from which the earlier ones have been eliminated.
inline bool finish_columns(Matrix& a, Index left, Index right) {
  bool positive = kernel::run(kernel::Eliminate{a.data() + left * a.rows(), a.rows(), right - left, left});
  for (Index j = left; j < right; ++j) positive = positive && is_finite(a(j, j)) && a(j, j) > 0;
  return positive;
}

/// Eliminates the columns before `left`, which are packed, from columns [left, right).
inline void eliminate_earlier(Matrix& a, Index left, Index right, kernel::Panels<double> packed) {
  // Rows of L^-T are taken in bands, so that the products skip most of its zeros.
  constexpr Index band = 3 * kernel::Eliminate::most_cols;
  const auto subtract = [&](Index top, Index bottom, Index first, Store mode, Shape shape) {
    const kernel::Panels<const double> rows{packed.address(top, first), packed.stride};
    const kernel::Panels<const double> pivot_rows{packed.address(left, first), packed.stride};
    run_product<double, double>({rows, pivot_rows, bottom - top, right - left, left - first, &a(top, left),
                                 a.rows(), mode, shape, -1});
  };
  subtract(left, a.rows(), 0, Store::add, Shape::lower_result);
  for (Index top = 0; top < left; top += band) {
    subtract(top, smaller(top + band, left), top, Store::assign, Shape::full);
  }
  // From now on these rows belong to L^-T.
  for (Index i = left; i < right; i += kernel::panel_height<double>) {
    std::fill(packed.address(i, left / band * band), packed.address(i, left), 0.0);
  }
}

/// Replaces A = L L' by the upper triangular U = L^-T, so that U' A U = I and U U' = A^-1. Only A's lower
/// triangle matters. Returns false, and leaves A spoiled, if a pivot is not positive.
inline bool inverse_cholesky(Matrix& a) {
  constexpr Index block = kernel::Eliminate::most_cols;
  const Index n = a.rows();
  if (n <= block) return finish_columns(a, 0, n);
  const PanelScratch<double> packed(n, n);
  for (Index left = 0; left < n; left += block) {
    const Index right = smaller(left + block, n);
    if (left > 0) eliminate_earlier(a, left, right, packed.panels());
    if (!finish_columns(a, left, right)) return false;
    if (right == n) break;
    pack(view(a).middle_cols(left, block), packed.panels().from_col(left));
    for (Index j = left; j < right; ++j) std::fill_n(&a(right, j), n - right, 0.0);
  }
  return true;
}

/// |U' x|^2 for each row x, where U is upper triangular.
inline Vector whitened_squares(View<double> rows, const Matrix& upper) {
  const Index n = upper.rows();
  const PanelScratch<double, kernel::cache_line> left(rows.rows, n);
  const PanelScratch<double, kernel::cache_line> right(n, n);
  pack(rows, left.panels());
  pack(view(upper).transposed(), right.panels());
  Vector sums = filled(kernel::round_up(rows.rows, kernel::panel_height<double>), 0);
  run_product<double, double>(
      {left.panels(), right.panels(), sums.size(), n, n, sums.data(), 0, Store::add_squares, Shape::lower_b});
  return vector_of({sums.data(), rows.rows});
}

/// log det A, from the U of `inverse_cholesky`.
inline double log_determinant_from(const Matrix& upper) {
  return -2 * log_product(upper.rows(), [&upper](Index j) { return upper(j, j); });
}

}  // namespace separa::detail
