// What the cells that are there say of each column: its units, and whether there can be an estimate.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "separa/detail/core/input/labels.hpp"
#include "separa/detail/core/moments/statistic.hpp"
#include "separa/detail/modules/missing/holes.hpp"

namespace separa::detail {

inline double row_sum(const Matrix& values, Index j) {
  double sum = 0;
  for (Index k = 0; k < values.cols(); ++k) sum += values(j, k);
  return sum;
}

/// Each matrix is p x K, and covers the rows of positive weight that have the cell.
struct ObservedCells {
  Matrix cells;  ///< How many there are. A column that a fold ignores has none.
  Matrix weights = cells;
  Matrix origins = cells;  ///< The first value, so that a constant column has offsets and squares of just 0.
  Matrix offsets = cells;
  Matrix squares = cells;  ///< About origin + offset, which is the mean.

  /// Refuses a column or a class that leaves a mean or a variance unknown. `name` gives a class's label.
  template <class T>
  ObservedCells(const IncompleteSample<T>& sample, Index groups, const Namer& name)
      : cells(zeros(sample.X.cols, groups)) {
    Index rows = 0;
    for (Index i = 0; i < sample.X.rows; ++i) {
      const double weight = sample.weight(i);
      if (weight == 0) continue;
      ++rows;
      const Index k = sample.code(i);
      for (Index j = 0; j < sample.X.cols; ++j) {
        if (is_finite(*sample.X.address(i, j))) add(j, k, static_cast<double>(sample.X(i, j)), weight);
      }
    }
    for (Index j = 0; j < cells.rows(); ++j) {
      // One value in each class would pass for a feature that separates them perfectly.
      const auto count = static_cast<Index>(row_sum(cells, j));
      if (count > 0 && (groups == 1 || count > classes_with(j) || count == rows)) continue;
      if (!sample.is_fold) {
        const char* few = " has at most one value in each class, so its variance is unknown";
        fail(ErrorCode::too_few_rows, AtColumn{j}, count == 0 ? " has no values" : few, "; remove it");
      }
      for (Index k = 0; k < groups; ++k) cells(j, k) = weights(j, k) = origins(j, k) = 0;
    }
    for (Index k = 0; k < groups && !sample.is_fold; ++k) {
      if (squared_norm(cells.col(k)) > 0) continue;
      fail(ErrorCode::too_few_rows, "class ", name(k), " has no values in any column; remove its rows");
    }
  }

  Index classes_with(Index j, double fewest_cells = 1) const {
    Index count = 0;
    for (Index k = 0; k < cells.cols(); ++k) count += cells(j, k) >= fewest_cells ? 1 : 0;
    return count;
  }

  /// About the means.
  double standard_deviation(Index j) const {
    const double sum = row_sum(squares, j);
    if (!is_finite(sum)) Statistic::overflowed(j);
    return sum > 0 ? std::sqrt(sum / row_sum(weights, j)) : 0;
  }

  Vector standard_deviations(const std::vector<Index>& columns) const {
    Vector result(size_of(columns));
    for (Index a = 0; a < result.size(); ++a) result(a) = standard_deviation(at(columns, a));
    return result;
  }

  /// Gives column j the mean of all its cells, in every class or only in those that have no cell.
  void share_mean(Index j, bool every_class) {
    if (classes_with(j) == 0) return;
    Index first = 0;
    while (cells(j, first) == 0) ++first;
    const double origin = origins(j, first);
    const auto mean = [&](Index k) { return (origins(j, k) - origin) + offsets(j, k); };
    const double weight = row_sum(weights, j);
    double overall = 0;
    for (Index k = first; k < cells.cols(); ++k) overall += weights(j, k) / weight * mean(k);
    for (Index k = 0; k < cells.cols(); ++k) {
      if (cells(j, k) > 0 && !every_class) continue;
      if (cells(j, k) > 0) squares(j, k) += weights(j, k) * square(mean(k) - overall);
      origins(j, k) = origin;
      offsets(j, k) = overall;
    }
  }

 private:
  /// Welford's update.
  void add(Index j, Index k, double value, double weight) {
    if (cells(j, k)++ == 0) origins(j, k) = value;
    const double step = (value - origins(j, k)) - offsets(j, k);
    const double share = weight / (weights(j, k) + weight);
    squares(j, k) += weights(j, k) * share * step * step;
    offsets(j, k) += share * step;
    weights(j, k) += weight;
  }
};

/// The first two of the listed columns that have no row in common, or none.
template <class T>
std::vector<Index> unpaired_columns(View<T> X, const std::vector<Index>& columns) {
  const Index words = (X.rows + 63) / 64;
  std::vector<std::uint64_t> present(static_cast<std::size_t>(words) * columns.size());
  std::vector<Index> counts(columns.size());
  for (Index a = 0; a < size_of(columns); ++a) {
    for (Index i = 0; i < X.rows; ++i) {
      const bool has = is_finite(*X.address(i, at(columns, a)));
      at(present, a * words + i / 64) |= std::uint64_t{has} << i % 64;
      at(counts, a) += has ? 1 : 0;
    }
  }
  const Index fewest = counts.empty() ? 0 : *std::min_element(counts.begin(), counts.end());
  for (Index a = 0; a < size_of(columns); ++a) {
    for (Index b = a + 1; b < size_of(columns) && at(counts, a) + fewest <= X.rows; ++b) {
      Index w = 0;
      while (w < words && (at(present, a * words + w) & at(present, b * words + w)) == 0) ++w;
      if (w == words) return {at(columns, a), at(columns, b)};
    }
  }
  return {};
}

}  // namespace separa::detail
