// Arithmetic on vectors and columns, compiled once.
//
// Each distinct Eigen expression is instantiated in every file that includes it, called or not. So code that
// is not a template uses these functions on long arrays, and plain loops on short ones.
#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <vector>

#include "separa/detail/memory.hpp"
#include "separa/kernel/arrays.hpp"
#include "separa/kernel/dispatch.hpp"
#include "separa/kernel/sizes.hpp"

namespace separa::detail {

/// Adjacent doubles: a vector, a column, or all of a matrix.
template <class T>
struct Span {
  T* data;
  Index size;

  Span(T* first, Index count) : data(first), size(count) {}
  template <class Dense, class Plain = std::decay_t<Dense>,
            std::enable_if_t<Plain::InnerStrideAtCompileTime == 1, int> = 0>
  Span(Dense&& dense) : Span(dense.data(), dense.size()) {
    static_assert(std::is_same_v<Plain, Matrix> || Plain::IsVectorAtCompileTime != 0);
  }

  auto vector() const {
    return Eigen::Map<std::conditional_t<std::is_const_v<T>, const Vector, Vector>>(data, size);
  }
};

SEPARA_NOINLINE inline double dot(Span<const double> x, Span<const double> y) {
  if (x.size >= kernel::long_span) return kernel::run(kernel::Dot{x.data, y.data, x.size});
  return x.vector().cwiseProduct(y.vector()).sum();
}

inline double squared_norm(Span<const double> x) { return dot(x, x); }

inline double squared_distance(Span<const double> x, Span<const double> y) {
  return (x.vector() - y.vector()).cwiseAbs2().sum();
}

SEPARA_NOINLINE inline double largest_magnitude(Span<const double> x) {
  return x.vector().cwiseAbs().maxCoeff();
}

/// out = a x + b y, where out may be x or y.
SEPARA_NOINLINE inline void combine(Span<double> out, double a, const double* x, double b, const double* y) {
  if (out.size >= kernel::long_span) return kernel::run(kernel::Combine{out.data, a, x, b, y, out.size});
  out.vector() = a * Span<const double>(x, out.size).vector() + b * Span<const double>(y, out.size).vector();
}

/// y += factor x
inline void add_scaled(Span<double> y, double factor, Span<const double> x) {
  combine(y, factor, x.data, 1, y.data);
}

/// y = factor x, where y may be x.
SEPARA_NOINLINE inline void set_scaled(Span<double> y, double factor, Span<const double> x) {
  y.vector() = factor * x.vector();
}

inline void scale_by(Span<double> x, double factor) { set_scaled(x, factor, {x.data, x.size}); }

SEPARA_NOINLINE inline void divide_by(Span<double> x, double divisor) { x.vector() /= divisor; }

/// x_i *= factors_i
SEPARA_NOINLINE inline void scale_each(Span<double> x, Span<const double> factors) {
  x.vector() = Span<const double>(x.data, x.size).vector().cwiseProduct(factors.vector());
}

/// sum_i x_i^2 weights_i
SEPARA_NOINLINE inline double weighted_squares(Span<const double> x, Span<const double> weights) {
  return x.vector().cwiseAbs2().cwiseProduct(weights.vector()).sum();
}

inline void copy_to(Span<double> to, Span<const double> from) { std::copy_n(from.data, from.size, to.data); }

inline Index count_positive(Span<const double> x) {
  return std::count_if(x.data, x.data + x.size, [](double value) { return value > 0; });
}

inline Vector square_roots(Vector x) {
  for (Index i = 0; i < x.size(); ++i) x(i) = std::sqrt(x(i));
  return x;
}

/// 1 / x_i, or 0 where x_i is not positive, so that a constant feature drops out.
inline Vector reciprocals(Vector x) {
  for (Index i = 0; i < x.size(); ++i) x(i) = x(i) > 0 ? 1 / x(i) : 0;
  return x;
}

SEPARA_NOINLINE inline Vector filled(Index size, double value) {
  Vector result(size);
  for (Index i = 0; i < size; ++i) result(i) = value;
  return result;
}

SEPARA_NOINLINE inline Matrix zeros(Index rows, Index cols) {
  Matrix result = allocate(rows, cols);
  std::fill_n(result.data(), result.size(), 0.0);
  return result;
}

inline Matrix identity(Index size) {
  Matrix result = zeros(size, size);
  for (Index j = 0; j < size; ++j) result(j, j) = 1;
  return result;
}

SEPARA_NOINLINE inline Vector vector_of(Span<const double> x) {
  Vector result(x.size);
  copy_to(result, x);
  return result;
}

template <class T>
void copy_column(View<T> from, Index j, T* to) {
  if (from.row_stride == 1 && from.rows > 0) {
    std::copy_n(from.address(0, j), from.rows, to);
  } else {
    for (Index i = 0; i < from.rows; ++i) to[i] = *from.address(i, j);
  }
}

/// A copy of a block, transposed or not.
SEPARA_NOINLINE inline Matrix matrix_of(View<double> block) {
  Matrix result = allocate(block.rows, block.cols);
  for (Index j = 0; j < block.cols; ++j) copy_column(block, j, result.data() + j * block.rows);
  return result;
}

/// A copy of row i.
inline Vector row_of(const Matrix& m, Index i) { return vector_of(matrix_of(view(m).middle_rows(i, 1))); }

/// Columns [first, first + count), in place.
inline Span<double> column_range(Matrix& m, Index first, Index count) {
  return {m.data() + first * m.rows(), count * m.rows()};
}

/// A copy of columns [first, first + count).
inline Matrix columns_of(const Matrix& m, Index first, Index count) {
  return matrix_of(view(m).middle_cols(first, count));
}

inline Vector select_entries(const Vector& from, const std::vector<Index>& indices) {
  Vector result(size_of(indices));
  for (Index i = 0; i < result.size(); ++i) result(i) = from(at(indices, i));
  return result;
}

/// Writes the listed rows and columns of a square matrix to one of that size.
inline void copy_submatrix(const Matrix& from, const std::vector<Index>& indices, Matrix& to) {
  for (Index b = 0; b < to.cols(); ++b) {
    for (Index a = 0; a < to.rows(); ++a) to(a, b) = from(at(indices, a), at(indices, b));
  }
}

/// A copy of the listed rows, in that order.
template <class T>
MatrixOf<T> select_rows(View<T> from, const std::vector<Index>& rows) {
  auto result = allocate<MatrixOf<T>>(size_of(rows), from.cols);
  for (Index j = 0; j < from.cols; ++j) {
    for (Index i = 0; i < result.rows(); ++i) result(i, j) = *from.address(at(rows, i), j);
  }
  return result;
}

/// A copy of the listed columns.
template <class T>
MatrixOf<T> select_columns(View<T> from, const std::vector<Index>& columns) {
  auto result = allocate<MatrixOf<T>>(from.rows, size_of(columns));
  for (Index j = 0; j < result.cols(); ++j) copy_column(from, at(columns, j), result.data() + j * from.rows);
  return result;
}

/// [left, right]
SEPARA_NOINLINE inline Matrix side_by_side(const Matrix& left, const Matrix& right) {
  Matrix result(left.rows(), left.cols() + right.cols());
  copy_to(column_range(result, 0, left.cols()), left);
  copy_to(column_range(result, left.cols(), right.cols()), right);
  return result;
}

SEPARA_NOINLINE inline Vector diagonal_of(const Matrix& m) {
  Vector result(m.rows());
  for (Index j = 0; j < m.rows(); ++j) result(j) = m(j, j);
  return result;
}

inline double largest_on_diagonal(const Matrix& m) {
  double largest = m(0, 0);
  for (Index j = 1; j < m.rows(); ++j) largest = larger(largest, m(j, j));
  return largest;
}

/// Multiplies each row of a matrix by its factor.
SEPARA_NOINLINE inline Matrix scale_rows(Matrix m, const Vector& factors) {
  for (Index j = 0; j < m.cols(); ++j) scale_each(m.col(j), factors);
  return m;
}

/// Multiplies each column of a matrix by its factor.
SEPARA_NOINLINE inline Matrix scale_columns(Matrix m, const Vector& factors) {
  for (Index j = 0; j < m.cols(); ++j) scale_by(m.col(j), factors(j));
  return m;
}

/// Each column as seen from a point.
SEPARA_NOINLINE inline Matrix columns_about(Matrix m, const Vector& point) {
  for (Index j = 0; j < m.cols(); ++j) add_scaled(m.col(j), -1, point);
  return m;
}

/// Takes from x its part along each of the first `count` columns of an orthonormal basis, in turn (modified
/// Gram-Schmidt). Returns the length of what is left.
inline double orthogonalize(Span<double> x, const Matrix& basis, Index count) {
  for (Index k = 0; k < count; ++k) add_scaled(x, -dot(basis.col(k), {x.data, x.size}), basis.col(k));
  return std::sqrt(squared_norm({x.data, x.size}));
}

/// Of each column, whose entries must be adjacent.
inline Vector squared_norms(View<double> columns) {
  Vector result(columns.cols);
  for (Index j = 0; j < columns.cols; ++j) result(j) = squared_norm({columns.address(0, j), columns.rows});
  return result;
}

/// The sum of log factor(i) over `count` positive factors, with a logarithm only where the product nears the
/// end of its range.
template <class Factor>
double log_product(Index count, const Factor& factor) {
  constexpr double least = 1e-200;  // Far enough from 1e-308 that no digit has been lost to underflow.
  constexpr double most = 1e200;
  double sum = 0;
  double product = 1;
  for (Index i = 0; i < count; ++i) {
    const double next = product * factor(i);
    if (next > least && next < most) {
      product = next;
    } else {
      sum += std::log(product);
      product = factor(i);
    }
  }
  return sum + std::log(product);
}

/// sum_k weights_k columns_k
SEPARA_NOINLINE inline Vector weighted_sum(const Matrix& columns, const Vector& weights) {
  Vector sum = filled(columns.rows(), 0);
  for (Index k = 0; k < columns.cols(); ++k) add_scaled(sum, weights(k), columns.col(k));
  return sum;
}

inline Vector row_sums(const Matrix& m) { return weighted_sum(m, filled(m.cols(), 1)); }

/// Each row's squared length.
inline Vector row_squares(Matrix rows) {
  scale_each(rows, rows);
  return row_sums(rows);
}

}  // namespace separa::detail
