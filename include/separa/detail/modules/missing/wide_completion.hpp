// Fills the holes of wide data, where EM on p x p moments would be far too slow, with n x n matrices only.
//
// Let Z (n x p) hold the weighted, standardized residuals. The holes are chosen to minimize
// log det(Z' Z / n + I): the likelihood at a shrunk covariance. By Sylvester's identity that is also
// log det(Z Z' / n + I), in which the features are the observations. So each step regresses a feature's holes
// on its other cells through an n x n precision matrix, as the E-step does for a row, and lowers the
// determinant. The class means are projected out of that matrix, so the same step estimates them.
//
// Filled cells vary less than real ones. At the end, each feature's residuals are therefore scaled to the sum
// of squares that they are expected to have.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "separa/detail/modules/missing/fixed_point.hpp"
#include "separa/detail/modules/missing/latent_regression.hpp"
#include "separa/detail/modules/missing/observed.hpp"

namespace separa::detail {

template <class T>
class WideCompletion {
 public:
  WideCompletion(const IncompleteSample<T>& sample, Index groups, const Namer& name)
      : sample_(sample), observed_(sample, groups, name), counts_(class_weights(sample, groups)) {
    for (Index i = 0; i < sample.X.rows; ++i) {
      if (sample.weight(i) > 0) rows_.push_back(i);
    }
    const double mean_weight = counts_.sum() / static_cast<double>(count());
    divide_by(counts_, mean_weight);
    roots_.resize(count());
    for (Index i = 0; i < count(); ++i) roots_(i) = std::sqrt(sample.weight(at(rows_, i)) / mean_weight);
    for (Index j = 0; j < sample.X.cols; ++j) standardize(j);
  }

  FixedPoint<MatrixOf<T>> solve() && {
    const FixedPoint<Vector> found =
        places_.empty()
            ? FixedPoint<Vector>{{}, 1, true}
            : find_fixed_point(filled(size_of(places_), 0), sample_.options.max_iterations, *this);
    regress_unseen();
    auto X = allocate<MatrixOf<T>>(sample_.X.rows, sample_.X.cols);
    const Matrix precision = row_precision();
    const Matrix gradients = multiply(precision, residuals_);
    for (Index j = 0; j < X.cols(); ++j)
      write(j, precision, dot(gradients.col(j), residuals_.col(j)), &X(0, j));
    return {std::move(X), found.iterations, found.converged};
  }

  /// A point lists the holes' residuals, feature after feature.
  bool step(const Vector& from, Vector& to) {
    for (Index a = 0; a < from.size(); ++a) residuals_(at(places_, a)) = from(a);
    const Matrix precision = row_precision();
    const Index parts = part_count(static_cast<double>(residuals_.size() * count()));
    for_each_part(parts, residuals_.cols(), [&](Index, Index begin, Index end) {
      PrecisionRegression<> regression(precision);
      for (Index j = begin; j < end; ++j) {
        if (at(holes_, j).empty()) continue;
        regression.select(at(holes_, j));
        regression.fill(&residuals_(0, j), 1);
      }
    });
    for (Index a = 0; a < to.size(); ++a) to(a) = residuals_(at(places_, a));
    return largest_magnitude(standardized_change(from, to, to)) <= sample_.options.tolerance;
  }

  static bool accepts(const Vector& /*jump*/, const Vector& /*third*/) { return true; }

 private:
  Index count() const { return residuals_.rows(); }
  Index code(Index i) const { return sample_.code(at(rows_, i)); }

  /// Holes start at the observed class means. A feature that is constant within classes keeps them. Where a
  /// class has no cell, its first row stays at 0: nothing else would fix that class's level.
  void standardize(Index j) {
    holes_.emplace_back();
    std::vector<int> pinned(static_cast<std::size_t>(counts_.size()));
    for (Index i = 0; i < count() && standard_deviations_(j) > 0; ++i) {
      const T& cell = *sample_.X.address(at(rows_, i), j);
      const Index k = code(i);
      if (is_finite(cell)) {
        const double residual = (static_cast<double>(cell) - observed_.origins(j, k)) - means_(j, k);
        residuals_(i, j) = residual / standard_deviations_(j) * roots_(i);
      } else if (observed_.cells(j, k) > 0 || std::exchange(at(pinned, k), 1) != 0) {
        at(holes_, j).push_back(i);
        places_.push_back(i + j * count());
      }
    }
  }

  /// Takes the class means out of a column of weighted residuals, and returns them.
  Vector center(double* column) const {
    Vector means = filled(counts_.size(), 0);
    for (Index i = 0; i < count(); ++i) means(code(i)) += roots_(i) * column[i] / counts_(code(i));
    for (Index i = 0; i < count(); ++i) column[i] -= roots_(i) * means(code(i));
    return means;
  }

  void center_both_ways(Matrix& symmetric) const {
    for (Index i = 0; i < count(); ++i) center(&symmetric(0, i));
    symmetric = matrix_of(view(symmetric).transposed());
    for (Index i = 0; i < count(); ++i) center(&symmetric(0, i));
  }

  /// (Z Z' + n I)^-1, on the contrasts within classes.
  Matrix row_precision() const {
    Matrix products = gram(view(residuals_));
    center_both_ways(products);
    for (Index i = 0; i < count(); ++i) products(i, i) += static_cast<double>(count());
    Matrix precision = gram(view(definite_factor(products)));
    center_both_ways(precision);
    return precision;
  }

  /// Under the covariance that filled the holes.
  void regress_unseen() {
    if (observed_.cells.minCoeff() > 0) return;
    for (Index k = 0; k < counts_.size(); ++k) {
      for (const Index j : observed_.unseen(k)) {  // The level that the first row gave them means nothing.
        const double level = center(vector_of(residuals_.col(j)).data())(k);
        for (Index i = 0; i < count(); ++i) residuals_(i, j) -= code(i) == k ? roots_(i) * level : 0;
      }
    }
    const LatentCovariance covariance{reciprocals(standard_deviations_), residuals_,
                                      static_cast<double>(count())};
    LatentRegression<> regression(covariance);
    for (Index k = 0; k < counts_.size(); ++k) observed_.regress_unseen(k, regression, means_);
  }

  /// Writes feature j, whose residuals z have z' P z = `distance`. Given the other cells, cell i has a
  /// variance of about `distance` / (freedom P_ii), of which centering keeps all but its share of its class.
  void write(Index j, const Matrix& precision, double distance, T* column) {
    const Holes& holes = at(holes_, j);
    const Vector shifts = center(&residuals_(0, j));
    const auto freedom = static_cast<double>(count() - size_of(holes) - counts_.size());
    double lost = 0;
    for (const Index i : holes) {
      if (precision(i, i) <= 0 || freedom <= 0) continue;
      lost += distance / freedom / precision(i, i) * (1 - square(roots_(i)) / counts_(code(i)));
    }
    const double squares = squared_norm(residuals_.col(j));
    const double scale = squares > 0 ? std::sqrt(1 + larger(lost, 0.0) / squares) : 1;
    std::fill_n(column, sample_.X.rows, T(0));
    for (Index i = 0; i < count(); ++i) {
      const Index k = code(i);
      const double residual = standard_deviations_(j) * (shifts(k) + scale * residuals_(i, j) / roots_(i));
      column[at(rows_, i)] = static_cast<T>(observed_.origins(j, k) + (means_(j, k) + residual));
    }
  }

  IncompleteSample<T> sample_;
  ObservedCells<> observed_;
  Matrix means_ = observed_.offsets;  // As offsets from the observed origins.
  std::vector<Index> rows_;           // Those of positive weight.
  Vector roots_;                      // Of their weights, which are scaled to a mean of 1.
  Vector counts_;                     // Each class's sum of those weights.
  Vector standard_deviations_ = square_roots(observed_.variances);
  Matrix residuals_ = zeros(observed_.rows, sample_.X.cols);  // About the observed means.
  std::vector<Holes> holes_;                                  // Of each feature.
  std::vector<Index> places_;                                 // Of all the holes, in `residuals_`.
};

}  // namespace separa::detail
