// What the cells that are there say of each column: the start of EM, and whether there can be an estimate.
#pragma once

#include "separa/detail/core/input/labels.hpp"
#include "separa/detail/core/moments/statistic.hpp"
#include "separa/detail/modules/missing/regression.hpp"

namespace separa::detail {

/// Each matrix is p x K, and covers the rows of positive weight that have the cell.
template <class = OnDemand>
struct ObservedCells {
  Matrix cells;  ///< How many there are.
  Matrix weights = cells;
  Matrix origins = cells;  ///< The first value, so that a constant column has offsets and squares of just 0.
  Matrix offsets = cells;
  Matrix squares = cells;                      ///< About origin + offset, which is the mean.
  Vector variances = filled(cells.rows(), 0);  ///< Pooled over the groups.
  Index rows = 0;                              ///< Of positive weight.

  /// Refuses a column or a class that leaves a mean or a variance unknown. `name` gives a class's label.
  template <class T>
  ObservedCells(const IncompleteSample<T>& sample, Index groups, const Namer& name)
      : cells(zeros(sample.X.cols, groups)) {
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
      if (is_estimable(j)) {
        pool(j);
      } else if (sample.is_fold) {  // It becomes constant.
        for (Index k = 0; k < groups; ++k) origins(j, k) = offsets(j, k) = squares(j, k) = 0;
      } else {
        const char* few = " has at most one value in each class, so its variance is unknown";
        fail(ErrorCode::too_few_rows, AtColumn{j}, row_of(cells, j).sum() == 0 ? " has no values" : few,
             "; remove it");
      }
    }
    for (Index k = 0; k < groups && !sample.is_fold; ++k) {
      if (squared_norm(cells.col(k)) > 0) continue;
      fail(ErrorCode::too_few_rows, "class ", name(k), " has no values in any column; remove its rows");
    }
  }

  /// Each group's own variances, or the pooled one where it has no cell.
  Matrix group_variances() const {
    Matrix result = squares;
    for (Index i = 0; i < result.size(); ++i) {
      result(i) = cells(i) > 0 ? squares(i) / weights(i) : variances(i % cells.rows());
    }
    return result;
  }

  /// The columns that vary, but have no cell in group k.
  Holes unseen(Index k) const {
    Holes columns;
    for (Index j = 0; j < cells.rows(); ++j) {
      if (cells(j, k) == 0 && variances(j) > 0) columns.push_back(j);
    }
    return columns;
  }

  /// The data say nothing of group k's mean in its unseen columns. It gets the one that adds nothing to its
  /// distance from the groups that have those columns: the regression on how it differs in the others.
  /// `means` are offsets from `origins`.
  void regress_unseen(Index k, HoleRegression& regression, Matrix& means) const {
    const Holes columns = unseen(k);
    if (columns.empty()) return;
    Vector shares = filled(cells.cols(), 0);
    for (const Index j : columns) add_scaled(shares, 1, row_of(weights, j));
    divide_by(shares, -shares.sum());
    Matrix others = columns_about(origins, origins.col(k));
    add_scaled(others, 1, columns_about(means, means.col(k)));
    const Vector gap = weighted_sum(others, shares);
    Vector regressed = gap;
    regression.select(columns);
    regression.fill(regressed.data(), 1);
    for (const Index j : columns) means(j, k) += regressed(j) - gap(j);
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

  /// One value in each class would pass for a feature that separates them perfectly.
  bool is_estimable(Index j) const {
    const auto count = static_cast<Index>(row_of(cells, j).sum());
    return count > 0 && (cells.cols() == 1 || count > count_positive(row_of(cells, j)) || count == rows);
  }

  /// Finds column j's variance. Where a group has no cell, it starts from the mean of the groups that have.
  void pool(Index j) {
    const double weight = row_of(weights, j).sum();
    variances(j) = row_of(squares, j).sum() / weight;
    if (!is_finite(variances(j))) Statistic::overflowed(j);
    Index first = 0;
    while (cells(j, first) == 0) ++first;
    double sum = 0;
    for (Index k = first; k < cells.cols(); ++k) {
      sum += weights(j, k) * ((origins(j, k) - origins(j, first)) + offsets(j, k));
    }
    for (Index k = 0; k < cells.cols(); ++k) {
      if (cells(j, k) > 0) continue;
      origins(j, k) = origins(j, first);
      offsets(j, k) = sum / weight;
    }
  }
};

}  // namespace separa::detail
