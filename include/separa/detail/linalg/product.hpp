// Matrix products on the kernels. Eigen's own would run two doubles wide in a plain -O2 build.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "separa/detail/columns.hpp"
#include "separa/detail/linalg/portable.hpp"
#include "separa/detail/parallel.hpp"
#include "separa/kernel/dispatch.hpp"
#include "separa/kernel/pack.hpp"
#include "separa/kernel/product.hpp"
#include "separa/kernel/sizes.hpp"

namespace separa::detail {

using kernel::block_depth;
using kernel::Shape;
using kernel::Store;

template <class Source, class T>
void pack(View<Source> from, kernel::Panels<T> to, const T* shift = nullptr,
          kernel::Lookahead* next = nullptr, Index spacing = 1) {
  kernel::run(kernel::Pack<Source, T>{from, to, shift, next, spacing});
}

/// Copies a matrix to columns that are `stride` apart: whole cache lines, which it may fill.
template <class Source, class T>
View<T> copy_columns(View<Source> from, T* to, Index stride) {
  // With this stride and this spacing, panels are a plain column-major matrix.
  pack<Source, T>(from, {to, kernel::panel_height<T>}, nullptr, nullptr, stride / kernel::panel_height<T>);
  return {to, from.rows, from.cols, 1, stride, to + from.cols * stride};
}

/// Runs a packed product: on the tile kernel or, for a compiler without vector extensions, on Eigen.
template <class T, class Out>
void run_product(const kernel::Product<T, Out>& job,
                 [[maybe_unused]] kernel::Path path = kernel::active_path()) {
#ifdef SEPARA_VECTOR_EXTENSIONS
  kernel::run(job, path);
#else
  portable_product(job);
#endif
}

/// `multiply_into` on one thread.
template <class A, class B>
void multiply_serially(double* c, Index c_stride, View<A> a, View<B> b, Store mode, double alpha) {
  constexpr Index most_rows = kernel::product_block_rows;
  constexpr Index most_cols = kernel::product_block_cols;
  const Index depth = smaller(a.cols, block_depth);
  const PanelScratch<double> left(smaller(a.rows, most_rows), depth);
  const PanelScratch<double> right(smaller(b.cols, most_cols), depth);
  for (Index j = 0; j < b.cols; j += most_cols) {
    const Index cols = smaller(most_cols, b.cols - j);
    for (Index k = 0; k == 0 || k < a.cols; k += block_depth) {
      const Index terms = smaller(depth, a.cols - k);
      pack(b.block(k, j, terms, cols).transposed(), right.panels());
      for (Index i = 0; i < a.rows; i += most_rows) {
        const Index rows = smaller(most_rows, a.rows - i);
        kernel::Lookahead next(i + rows < a.rows ? a.rows_from(i + rows, most_rows).cols_from(k, depth)
                                                 : a.rows_from(0, most_rows).cols_from(k + terms, depth));
        pack<A, double>(a.block(i, k, rows, terms), left.panels(), nullptr,
                        b.cols < kernel::fewest_prefetching_cols ? &next : nullptr);
        run_product<double, double>({left.panels(), right.panels(), rows, cols, terms, c + i + j * c_stride,
                                     c_stride, k == 0 ? mode : Store::add, Shape::full, alpha, &next});
      }
    }
  }
}

/// `multiply_into` without packing.
template <class A, class B>
void multiply_directly(double* c, Index c_stride, View<A> a, View<B> b, Store mode, double alpha) {
  for (Index j = 0; j < b.cols; ++j, c += c_stride) {
    for (Index i = 0; i < a.rows; ++i) {
      double sum = 0;
      for (Index k = 0; k < a.cols; ++k) sum += static_cast<double>(a(i, k)) * static_cast<double>(b(k, j));
      c[i] = alpha * sum + (mode == Store::add ? c[i] : 0);
    }
  }
}

/// C = alpha A B or C += alpha A B, in double. C is column-major and overlaps neither factor.
template <class A, class B>
SEPARA_NOINLINE void multiply_into(double* c, Index c_stride, View<A> a, View<B> b,
                                   Store mode = Store::assign, double alpha = 1) {
  const double work = static_cast<double>(a.rows * a.cols) * static_cast<double>(b.cols);
  if (work <= kernel::direct_work) return multiply_directly(c, c_stride, a, b, mode, alpha);
  const Index parts = part_count(work);
  const bool by_rows = a.rows >= b.cols;
  for_each_part(parts, by_rows ? a.rows : b.cols, [&](Index, Index begin, Index end) {
    multiply_serially(c + begin * (by_rows ? 1 : c_stride), c_stride,
                      by_rows ? a.middle_rows(begin, end - begin) : a,
                      by_rows ? b : b.middle_cols(begin, end - begin), mode, alpha);
  });
}

template <class A, class B>
SEPARA_NOINLINE Matrix multiply(View<A> a, View<B> b) {
  Matrix c = allocate(a.rows, b.cols);
  multiply_into(c.data(), c.rows(), a, b);
  return c;
}

/// A B
SEPARA_NOINLINE inline Matrix multiply(const Matrix& a, const Matrix& b) {
  return multiply(view(a), view(b));
}

/// A' B
SEPARA_NOINLINE inline Matrix inner(const Matrix& a, const Matrix& b) {
  return multiply(view(a).transposed(), view(b));
}

/// Adds alpha A A' to the lower triangle of C. The upper one may be overwritten.
template <class A>
void rank_update(double* c, Index c_stride, View<A> a, double alpha = 1, kernel::Lookahead* next = nullptr) {
  const PanelScratch<double> block(a.rows, smaller(a.cols, block_depth));
  for (Index k = 0; k < a.cols; k += block_depth) {
    const Index terms = smaller(block_depth, a.cols - k);
    pack(a.middle_cols(k, terms), block.panels());
    run_product<double, double>({block.panels(), block.panels(), a.rows, a.rows, terms, c, c_stride,
                                 Store::add, Shape::lower_result, alpha, next});
  }
}

/// The sum of the threads' lower triangles, mirrored.
inline Matrix symmetric_sum(std::vector<Matrix> parts) {
  for (std::size_t part = 1; part < parts.size(); ++part) add_scaled(parts[0], 1, parts[part]);
  mirror_lower(parts[0]);
  return std::move(parts[0]);
}

/// A A', both triangles.
template <class A>
Matrix gram(View<A> a) {
  const double work = static_cast<double>(a.rows * a.rows) * static_cast<double>(a.cols);
  if (work <= kernel::direct_work) return multiply(a, a.transposed());
  const Index parts = part_count(work);
  std::vector<Matrix> sums(static_cast<std::size_t>(parts));
  for_each_part(parts, a.cols, [&](Index part, Index begin, Index end) {
    at(sums, part) = zeros(a.rows, a.rows);
    rank_update(at(sums, part).data(), a.rows, a.middle_cols(begin, end - begin));
  });
  return symmetric_sum(std::move(sums));
}

}  // namespace separa::detail
