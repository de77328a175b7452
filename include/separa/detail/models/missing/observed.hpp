// What the cells that are there say of each column: the start of EM, and whether there can be an estimate.
#pragma once

#include <string>
#include <vector>

#include "separa/detail/input/holes.hpp"
#include "separa/detail/input/labels.hpp"
#include "separa/detail/moments/statistic.hpp"

namespace separa::detail {

/// Each matrix is p x K, and covers the rows of positive weight that have the cell.
template <class = OnDemand>
struct ObservedCells {
  Matrix cells;  ///< How many there are.
  Matrix weights;
  Matrix origins;  ///< The first value, so that a constant column has offsets and squares of exactly 0.
  Matrix offsets;
  Matrix squares;  ///< About origin + offset, which is the mean.
  Index rows = 0;  ///< Of positive weight.

  template <class T>
  ObservedCells(const Sample<T>& sample, Index groups)
      : cells(zeros(sample.X.cols, groups)), weights(cells), origins(cells), offsets(cells), squares(cells) {
    for (Index i = 0; i < sample.X.rows; ++i) {
      const double weight = sample.weight(i);
      if (weight == 0) continue;
      ++rows;
      const Index k = sample.code(i);
      for (Index j = 0; j < sample.X.cols; ++j) {
        if (is_finite(*sample.X.address(i, j))) add(j, k, static_cast<double>(sample.X(i, j)), weight);
      }
    }
  }

  /// The variance of column j within group k or, if k is -1, pooled over the groups.
  double variance(Index j, Index k) const {
    double sum = 0;
    double weight = 0;
    for (Index g = k < 0 ? 0 : k; g < (k < 0 ? cells.cols() : k + 1); ++g) {
      sum += squares(j, g);
      weight += weights(j, g);
    }
    return weight > 0 ? sum / weight : 0;
  }

  /// Refuses a column that leaves a mean or a variance unknown. `name` gives a class's label.
  void require_estimable(const Namer& name) const {
    for (Index j = 0; j < cells.rows(); ++j) {
      if (is_estimable(j)) continue;
      if (cells_in(j) == 0) fail(ErrorCode::too_few_rows, "column ", j, " has no values; remove it");
      if (const Index k = empty_group(j); k >= 0) {
        fail(ErrorCode::too_few_rows, "column ", j, " has no values in class ", name(k),
             ", so that class has no mean there; remove the column or the class");
      }
      fail(ErrorCode::too_few_rows, "column ", j,
           " has only one value in each class, so its variance is unknown; remove it");
    }
  }

  /// Makes such columns constant instead, so that a fit ignores them.
  void ignore_inestimable() {
    for (Index j = 0; j < cells.rows(); ++j) {
      if (is_estimable(j)) continue;
      for (Index k = 0; k < cells.cols(); ++k) origins(j, k) = offsets(j, k) = squares(j, k) = 0;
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

  Index cells_in(Index j) const {
    double sum = 0;
    for (Index k = 0; k < cells.cols(); ++k) sum += cells(j, k);
    return static_cast<Index>(sum);
  }

  Index empty_group(Index j) const {
    for (Index k = 0; k < cells.cols(); ++k) {
      if (cells(j, k) == 0) return k;
    }
    return -1;
  }

  /// One value in each class would pass for a feature that separates them perfectly.
  bool is_estimable(Index j) const {
    const Index groups = cells.cols();
    return empty_group(j) < 0 && (groups == 1 || cells_in(j) > groups || cells_in(j) == rows);
  }
};

}  // namespace separa::detail
