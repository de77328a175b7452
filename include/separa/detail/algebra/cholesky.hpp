// The Cholesky factor and its inverse.
//
// Both go through the matrix in blocks of columns. A finished block is packed once, and one product brings
// all the finished blocks to bear on the next.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "separa/detail/algebra/product.hpp"
#include "separa/kernel/eliminate.hpp"

namespace separa::detail {

inline constexpr Index triangular_block = 16;

/// Factors columns [left, right), from which the earlier columns have been eliminated.
inline bool factor_block(Matrix& a, Index left, Index right) {
  for (Index j = left; j < right; ++j) {
    double row[triangular_block];
    double pivot = a(j, j);
    for (Index k = left; k < j; ++k) {
      row[k - left] = a(j, k);
      pivot -= a(j, k) * a(j, k);
    }
    if (!is_finite(pivot) || pivot <= 0) return false;
    const double root = std::sqrt(pivot);
    kernel::run(kernel::Eliminate{&a(0, j), &a(0, left), a.rows(), row, j - left, 1 / root, j + 1, a.rows()});
    std::fill_n(&a(0, j), j, 0.0);
    a(j, j) = root;
  }
  return true;
}

/// Replaces A by the lower triangular L with A = L L'. Only A's lower triangle matters. Returns false, and
/// leaves A spoiled, if a pivot is not positive.
inline bool cholesky(Matrix& a) {
  const Index n = a.rows();
  if (n <= triangular_block) return factor_block(a, 0, n);
  const PanelScratch<double> scratch(n, n);
  const kernel::Panels<double> finished = scratch.panels();
  for (Index left = 0; left < n; left += triangular_block) {
    const Index right = std::min(left + triangular_block, n);
    if (left > 0) {
      const kernel::Panels<const double> rows{finished.address(left, 0), finished.stride};
      run_product<double, double>(
          {rows, rows, n - left, right - left, left, &a(left, left), n, Store::add, Shape::lower_result, -1});
    }
    if (!factor_block(a, left, right)) return false;
    if (right == n) break;
    pack(view(a).block(right, left, n - right, right - left),
         kernel::Panels<double>{finished.address(right, left), finished.stride});
  }
  return true;
}

/// log det L, which is half of log det A.
inline double log_diagonal(const Matrix& l) {
  return log_product(l.rows(), [&l](Index j) { return l(j, j); });
}

/// Solves X L = I for columns [left, right), in place. Below the block, later columns are eliminated.
inline void invert_block(Matrix& l, Index left, Index right) {
  for (Index j = right - 1; j >= left; --j) {
    double column[triangular_block];
    for (Index i = j + 1; i < right; ++i) column[i - j - 1] = std::exchange(l(i, j), 0.0);
    const double inverse = 1 / l(j, j);
    double* x = &l(0, j);
    kernel::run(
        kernel::Eliminate{x, x + l.rows(), l.rows(), column, right - j - 1, inverse, j + 1, l.rows()});
    l(j, j) = inverse;
  }
}

/// Replaces a lower triangular matrix, with zeros above its diagonal and none on it, by its inverse.
inline void invert_lower(Matrix& l) {
  const Index n = l.rows();
  if (n <= triangular_block) return invert_block(l, 0, n);
  constexpr Index band = 3 * triangular_block;  // Rows per product, which stops at their last column.
  const PanelScratch<double> scratch(n, n);
  const PanelScratch<double> block(triangular_block, n);
  const kernel::Panels<double> finished = scratch.panels();
  for (Index left = (n - 1) / triangular_block * triangular_block; left >= 0; left -= triangular_block) {
    const Index right = std::min(left + triangular_block, n);
    if (right < n) pack(view(l).block(right, left, n - right, right - left).transposed(), block.panels());
    for (Index top = right; top < n; top += band) {
      const Index rows = std::min(band, n - top);
      run_product<double, double>({{finished.address(top, right), finished.stride},
                                   block.panels(),
                                   rows,
                                   right - left,
                                   top + rows - right,
                                   &l(top, left),
                                   n,
                                   Store::assign,
                                   Shape::full,
                                   -1});
    }
    invert_block(l, left, right);
    if (left == 0) break;
    const Index top = std::max<Index>(left - band + triangular_block, 0);
    pack(view(l).block(top, left, n - top, right - left),
         kernel::Panels<double>{finished.address(top, left), finished.stride});
  }
}

/// Replaces a lower triangular matrix by its transpose.
inline void transpose_lower(Matrix& l) {
  for_each_mirrored(l, [](double& lower, double& upper) { upper = std::exchange(lower, 0.0); });
}

}  // namespace separa::detail
