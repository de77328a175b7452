// From sparse rows to a `Statistic`.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/core/moments/add_rows.hpp"
#include "separa/detail/modules/sparse/centering.hpp"
#include "separa/detail/modules/sparse/constants.hpp"
#include "separa/detail/modules/sparse/outer_products.hpp"

namespace separa::detail {

/// W = sum w s s' - n offset offset', as centering.hpp explains, on one thread.
inline Statistic sparse_statistic(const SparseSample& sample, Scatter kind, Index groups) {
  Statistic result(kind, sample.X.cols, groups);
  center_rows(sample, sparse_origins(sample, groups), result, [&](Index first, const SparseBlock& block) {
    add_outer_products(block, result.scatters,
                       [&](Index i) { return kind == Scatter::per_class ? sample.code(first + i) : 0; });
  });
  const Matrix offsets = scale_columns(result.offsets, square_roots(result.counts));
  const Index sharing = kind == Scatter::per_class ? 1 : groups;
  for (Index k = 0; k < groups; k += sharing) {
    Matrix& scatter = result.scatter_of(k);
    rank_update(scatter.data(), scatter.rows(), view(offsets).middle_cols(k, sharing), -1);
    for (Index j = 0; j < scatter.rows(); ++j) scatter(j, j) = std::abs(scatter(j, j));
  }
  return result;
}

/// Each thread fills a statistic of its own, so it must have enough rows to pay for the merge.
inline Statistic statistic_of(const SparseSample& sample, Scatter kind, Index groups) {
  const SparseView& X = sample.X;
  const double merge_cost = scattered_update_cost * square(static_cast<double>(X.cols)) *
                            static_cast<double>(kind == Scatter::per_class ? groups : 1);
  const double work = outer_products_cost(X);
  const auto parts =
      static_cast<Index>(smaller(static_cast<double>(part_count(work)), 1 + work / merge_cost));
  std::vector<std::optional<Statistic>> found(static_cast<std::size_t>(parts));
  for_each_part(parts, X.rows, [&](Index part, Index begin, Index end) {
    at(found, part) = sparse_statistic(sample.middle_rows(begin, end - begin), kind, groups);
  });
  for (Index part = 1; part < parts; ++part) found[0]->merge(*at(found, part));
  found[0]->require_in_range();
  return std::move(*found[0]);
}

/// On an error, the statistic is unchanged.
inline void add_rows(Statistic& statistic, const SparseSample& sample) {
  require_width(sample.X.rows, sample.X.cols, statistic.features());
  if (statistic.groups() == 0 || sample.X.rows == 0) {
    statistic.rows += sample.X.rows;
  } else if (sample.X.rows <= block_depth) {  // One dense block costs less than a statistic of its own.
    SparseBlock block;
    Matrix buffer;
    sample.X.read(block);
    add_rows<double>(statistic,
                     {block.expand({0, block.rows()}, buffer).transposed(), sample.codes, sample.weights});
    statistic.input_epsilon = larger(statistic.input_epsilon, sample.X.input_epsilon());
  } else {
    statistic.merge_checked(statistic_of(sample, statistic.kind, statistic.groups()));
  }
}

}  // namespace separa::detail
