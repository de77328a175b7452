// The sum of the outer products of sparse rows: a scatter matrix, or a Gram matrix.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "separa/detail/linalg/product.hpp"
#include "separa/detail/modules/sparse/constants.hpp"
#include "separa/detail/modules/sparse/view.hpp"
#include "separa/kernel/sizes.hpp"

namespace separa::detail {

/// What a row's outer product costs from its entries, and as a dense row, in the product kernel's operations.
inline double sparse_outer_cost(double entries) {
  return scattered_update_cost * entries * (entries + sparse_run_cost);
}
inline double dense_outer_cost(double cols) { return cols * (cols + sparse_run_cost); }

/// Of all the rows of X, if they are about equally full.
inline double outer_products_cost(const SparseView& X) {
  const auto rows = static_cast<double>(X.rows);
  return rows * smaller(sparse_outer_cost(X.entries() / larger(rows, 1.0)),
                        dense_outer_cost(static_cast<double>(X.cols)));
}

/// Expands the listed rows, a few at a time, for the dense product.
inline void add_expanded_products(const SparseBlock& block, const std::vector<Index>& rows, Matrix& lower) {
  Matrix expanded;
  for (Index first = 0; first < size_of(rows); first += block_depth) {
    expanded.setZero(block.cols, smaller(block_depth, size_of(rows) - first));
    for (Index c = 0; c < expanded.cols(); ++c) block.expand_row(at(rows, first + c), &expanded(0, c));
    rank_update(lower.data(), lower.rows(), view(expanded));
  }
}

/// Gustavson's order: one column of the sum at a time, so that the scattered updates stay in cache. Column j
/// gains, from each row that has an entry there, the tail of the row from that entry on, times the entry.
inline void add_scattered_products(const SparseBlock& block, const std::vector<Index>& rows, Matrix& lower) {
  struct Tail {
    Index begin;
    Index end;
  };
  if (rows.empty()) return;
  std::vector<Index> starts(static_cast<std::size_t>(block.cols + 2));
  for (const Index i : rows) {
    for (Index k = block.begin(i); k < block.end(i); ++k) ++at(starts, block.column(k) + 2);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const Scratch<Tail> tails(starts.back());
  for (const Index i : rows) {
    for (Index k = block.begin(i); k < block.end(i); ++k)
      tails[at(starts, block.column(k) + 1)++] = {k, block.end(i)};
  }

  const std::uint32_t* columns = block.columns.data();
  const double* values = block.values.data();
  const auto add_tails = [&](Index first, Index last, double* sum) {
    constexpr Index ahead = 4;  // Tails, which lie all over the block.
    for (Index t = first; t < last; ++t) {
      const Index next = tails[smaller(t + ahead, starts.back() - 1)].begin;
      kernel::prefetch(columns, next);
      kernel::prefetch(values, next);
      const double factor = values[tails[t].begin];
      for (Index k = tails[t].begin, end = tails[t].end; k < end; ++k) sum[columns[k]] += factor * values[k];
    }
  };
  // Long sums are taken in parts, as the dense product takes them, or their rounding would pass for variance.
  Vector part = filled(block.cols, 0);
  for (Index j = 0; j < block.cols; ++j) {
    Index first = at(starts, j);
    for (const Index count = block.cols - j; first + block_depth <= at(starts, j + 1); first += block_depth) {
      add_tails(first, first + block_depth, part.data());
      add_scaled({&lower(j, j), count}, 1, {&part(j), count});
      std::fill_n(&part(j), count, 0.0);
    }
    add_tails(first, at(starts, j + 1), &lower(0, j));
  }
}

/// Adds r r' to the lower triangle of `lower[sum_of(i)]`, for each row r = row i of the block, by the way
/// that is cheaper for that row. The upper triangles may be overwritten.
template <class SumOf>
void add_outer_products(const SparseBlock& block, std::vector<Matrix>& lower, const SumOf& sum_of) {
  std::vector<std::vector<Index>> scattered(lower.size());
  std::vector<std::vector<Index>> expanded(lower.size());
  const double dense_cost = dense_outer_cost(static_cast<double>(block.cols));
  for (Index i = 0; i < block.rows(); ++i) {
    const double cost = sparse_outer_cost(static_cast<double>(block.end(i) - block.begin(i)));
    if (cost > 0) at(cost < dense_cost ? scattered : expanded, sum_of(i)).push_back(i);
  }
  for (Index s = 0; s < size_of(lower); ++s) {
    add_scattered_products(block, at(scattered, s), at(lower, s));
    add_expanded_products(block, at(expanded, s), at(lower, s));
  }
}

}  // namespace separa::detail
