// Tests of single features on sparse rows, and the columns that they select.
#pragma once

#include <cstdint>
#include <vector>

#include "separa/detail/modules/selection/class_scatter.hpp"
#include "separa/detail/modules/sparse/sources.hpp"

namespace separa::detail {

/// Each column of W costs a pass over the nonzeros.
template <class = OnDemand>
ClassScatter class_scatter_of(const SparseSample& sample, Index classes) {
  require_data(sample.X);
  degrees_of_freedom(static_cast<double>(classes), 0, Divisor::unbiased);  // Some row must have weight.
  require_room_for_classes(sample.X.cols, classes);
  const SparseStatistic statistic(sample, classes);
  const auto column = [z = statistic.rows_less_means](Index j) {
    Matrix unit = zeros(z->features(), 1);
    unit(j) = 1;
    return vector_of(z->scatter_times(filled(z->features(), 1), unit));
  };
  return {statistic, row_sums(statistic.squares), column};
}

template <class = OnDemand>
std::vector<std::uint64_t> row_hashes(const SparseView& X) {
  std::vector<std::uint64_t> hashes(static_cast<std::size_t>(X.rows));
  X.for_each_entry([&](Index i, Index j, double value) {
    if (value != 0) at(hashes, i) = hash_with(hash_with(at(hashes, i), static_cast<double>(j)), value);
  });
  return hashes;
}

/// Copies distinct columns to a dense matrix.
template <class T>
void copy_selected(const SparseView& X, const std::vector<Index>& columns, MatrixOf<T>& out) {
  std::vector<Index> places(static_cast<std::size_t>(X.cols), -1);
  for (Index f = 0; f < size_of(columns); ++f) at(places, at(columns, f)) = f;
  out.setZero();
  X.for_each_entry([&](Index i, Index j, double value) {
    if (at(places, j) >= 0) out(i, at(places, j)) = static_cast<T>(value);
  });
}

}  // namespace separa::detail
