// What the cells that are there say of each column: the start of EM, and whether there can be an estimate.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "separa/detail/input/holes.hpp"
#include "separa/detail/input/labels.hpp"
#include "separa/detail/models/missing/regression.hpp"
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
    for (Index j = 0; j < sample.X.cols; ++j) share_mean(j);
  }

  /// The variance of column j within group k. It is pooled over the groups if k is -1 or has no cell there.
  double variance(Index j, Index k) const {
    if (k >= 0 && cells(j, k) == 0) k = -1;
    double sum = 0;
    double weight = 0;
    for (Index g = k < 0 ? 0 : k; g < (k < 0 ? cells.cols() : k + 1); ++g) {
      sum += squares(j, g);
      weight += weights(j, g);
    }
    return weight > 0 ? sum / weight : 0;
  }

  /// The columns that vary, but have no cell in group k.
  Holes unseen(Index k) const {
    Holes columns;
    for (Index j = 0; j < cells.rows(); ++j) {
      if (cells(j, k) == 0 && variance(j, -1) > 0) columns.push_back(j);
    }
    return columns;
  }

  /// The data say nothing of group k's mean in its unseen columns. It gets the one that adds nothing to its
  /// distance from the groups that have those columns: the regression on how it differs in the others.
  /// `means` are offsets from `origins`.
  void regress_unseen(Index k, HoleRegression& regression, Matrix& means) const {
    const Holes columns = unseen(k);
    Vector shares = filled(cells.cols(), 0);
    for (Index g = 0; g < cells.cols(); ++g) {
      for (const Index j : columns) shares(g) += weights(j, g);
    }
    divide_by(shares, shares.sum());
    Vector gap = filled(cells.rows(), 0);
    for (Index g = 0; g < cells.cols(); ++g) {
      for (Index j = 0; j < cells.rows(); ++j) {
        gap(j) += shares(g) * ((origins(j, k) - origins(j, g)) + (means(j, k) - means(j, g)));
      }
    }
    for (const Index j : columns) means(j, k) -= std::exchange(gap(j), 0);
    regression.select(columns);
    regression.fill(gap.data());
    for (const Index j : columns) means(j, k) += gap(j);
  }

  /// Refuses a column or a class that leaves a mean or a variance unknown. `name` gives a class's label.
  void require_estimable(const Namer& name) const {
    for (Index j = 0; j < cells.rows(); ++j) {
      if (is_estimable(j)) continue;
      if (cells_in(j) == 0) fail(ErrorCode::too_few_rows, "column ", j, " has no values; remove it");
      fail(ErrorCode::too_few_rows, "column ", j,
           " has at most one value in each class, so its variance is unknown; remove it");
    }
    for (Index k = 0; k < cells.cols(); ++k) {
      if (squared_norm(cells.col(k)) > 0) continue;
      fail(ErrorCode::too_few_rows, "class ", name(k), " has no values in any column; remove its rows");
    }
  }

  /// Makes those columns constant instead, so that a fit ignores them.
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

  /// Where a group has no cell, it starts from the mean of the groups that have.
  void share_mean(Index j) {
    Index first = 0;
    while (first < cells.cols() && cells(j, first) == 0) ++first;
    double sum = 0;
    double weight = 0;
    for (Index k = first; k < cells.cols(); ++k) {
      sum += weights(j, k) * ((origins(j, k) - origins(j, first)) + offsets(j, k));
      weight += weights(j, k);
    }
    for (Index k = 0; k < cells.cols() && weight > 0; ++k) {
      if (cells(j, k) > 0) continue;
      origins(j, k) = origins(j, first);
      offsets(j, k) = sum / weight;
    }
  }

  /// One value in each class would pass for a feature that separates them perfectly.
  bool is_estimable(Index j) const {
    Index groups = 0;
    for (Index k = 0; k < cells.cols(); ++k) groups += cells(j, k) > 0 ? 1 : 0;
    return groups > 0 && (cells.cols() == 1 || cells_in(j) > groups || cells_in(j) == rows);
  }
};

}  // namespace separa::detail
