// Between the caller's rows and EM's, which are standardized by the cells that are there.
#pragma once

#include <utility>
#include <vector>

#include "separa/detail/modules/missing/em.hpp"
#include "separa/detail/modules/missing/observed.hpp"

namespace separa::detail {

template <class T>
struct StandardizedCells {
  Sample<T> sample;
  ObservedCells units;
  std::vector<Index> columns;  ///< Those that vary, which are all that EM sees.
  Vector scale = units.standard_deviations(columns);

  Index rows() const { return sample.X.rows; }
  bool has(Index row, Index column) const { return is_finite(*sample.X.address(row, column)); }

  /// The same with one mean for all classes.
  StandardizedCells without_labels() const {
    ObservedCells shared = units;
    for (const Index j : columns) shared.share_mean(j, /*every_class=*/true);
    return {sample, std::move(shared), columns};
  }

  /// Of the sample's rows, or of others like them: one row a column.
  Matrix values(View<T> X) const {
    Matrix z = allocate(size_of(columns), X.rows);
    for (Index i = 0; i < X.rows; ++i) {
      const Index k = sample.code(i);
      for (Index a = 0; a < z.rows(); ++a) {
        const Index j = at(columns, a);
        z(a, i) = ((static_cast<double>(X(i, j)) - units.origins(j, k)) - units.offsets(j, k)) / scale(a);
      }
    }
    return z;
  }

  /// With 1 group, EM knows no labels.
  Observations observations(Matrix z, Index groups, Scatter kind) const {
    Observations result{std::move(z), groups, kind};
    if (groups > 1) result.codes.assign(sample.codes, sample.codes + rows());
    if (sample.weights != nullptr) result.weights.assign(sample.weights, sample.weights + rows());
    return result;
  }

  /// The sample's rows, with the means in their holes.
  MatrixOf<T> at_means() const {
    auto X = allocate<MatrixOf<T>>(rows(), sample.X.cols);
    for (Index j = 0; j < X.cols(); ++j) {
      for (Index i = 0; i < rows(); ++i) {
        X(i, j) = has(i, j) && units.cells(j, sample.code(i)) > 0 ? sample.X(i, j) : cell(i, j, 0);
      }
    }
    return X;
  }

  /// The same with EM's values.
  template <class Engine>
  MatrixOf<T> completed(const Engine& em) const {
    MatrixOf<T> X = at_means();
    em.for_each_hole([&](Index i, Index a, double z) {
      if (const Index j = at(columns, a); !has(i, j)) X(i, j) = cell(i, j, scale(a) * z);
    });
    return X;
  }

  T cell(Index i, Index j, double residual) const {
    return static_cast<T>(units.origins(j, sample.code(i)) + (units.offsets(j, sample.code(i)) + residual));
  }
};

}  // namespace separa::detail
