// Where EM begins: k-means on one class, seen through one of four lenses. Each finds groups that the others
// miss.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "separa/detail/mixture/em.hpp"
#include "separa/detail/random.hpp"

namespace separa::detail {

/// At most 1,000 points, evenly spaced by weight.
inline ClassPoints thinned(const ClassPoints& points) {
  constexpr Index most = 1000;
  const double total = points.weights.sum();
  if (points.size() <= most && total <= most) return {points.columns, points.weights};
  ClassPoints thin{Matrix(points.columns.rows(), most), Vector::Constant(most, total / most)};
  double passed = points.weights(0);
  for (Index j = 0, i = 0; j < most; ++j) {
    const double target = (static_cast<double>(j) + 0.5) * total / most;
    while (passed < target && i + 1 < points.size()) passed += points.weights(++i);
    thin.columns.col(j) = points.columns.col(i);
  }
  return thin;
}

/// An index with probability in proportion to its mass.
inline Index draw(const Vector& masses, Random& random) {
  double rest = (static_cast<double>(random.below(1 << 30)) + 0.5) * 0x1p-30 * masses.sum();
  Index i = 0;
  while (i + 1 < masses.size() && (rest -= masses(i)) >= 0) ++i;
  return i;
}

/// k-means++ (Arthur and Vassilvitskii, 2007). It gives fewer centers if there are fewer distinct points.
inline Matrix spread_centers(const Matrix& points, const Vector& weights, Index count, Random& random) {
  Matrix centers(points.rows(), count);
  Vector masses = weights;
  for (Index r = 0; r < count; ++r) {
    if (masses.sum() <= 1e-18 * weights.sum()) return centers.leftCols(r);
    centers.col(r) = points.col(draw(masses, random));
    for (Index i = 0; i < points.cols(); ++i) {
      const double mass = weights(i) * (points.col(i) - centers.col(r)).squaredNorm();
      masses(i) = r == 0 ? mass : std::min(masses(i), mass);
    }
  }
  return centers;
}

class Starts {
 public:
  Starts(const Cloud& cloud, const ClassPoints& points)
      : cloud_(cloud), points_(points), thin_(thinned(points)) {}

  /// The start with this number, into at most `count` subclasses.
  Partition operator()(Index number, Index count, Random& random) const {
    const Matrix lens = lens_for(number);
    const Matrix seen = multiply(view(lens), thin_.coordinates());
    ClassPoints flat{Matrix::Ones(1 + seen.rows(), seen.cols()), thin_.weights};
    flat.columns.bottomRows(seen.rows()) = seen;
    // A softmax this sharp gives each point to its nearest center.
    const double sharpness = 1e6 / (1e-12 + seen.cwiseAbs2().maxCoeff());
    Matrix centers = spread_centers(seen, thin_.weights, count, random);
    for (int step = 0; step < 20; ++step) {
      Matrix moved = assign(flat, rule_of(centers, sharpness * centers)).means;
      const bool still = moved.cols() == centers.cols() && (moved - centers).squaredNorm() * sharpness < 1e-6;
      centers = std::move(moved);
      if (still) break;
    }
    Matrix rule(points_.columns.rows(), centers.cols());
    rule << rule_of(centers, sharpness * centers).row(0), sharpness * inner(lens, centers);
    return assign(points_, rule);
  }

 private:
  /// A linear map of the points.
  Matrix lens_for(Index number) const {
    if (number == 2) return most_divided(cloud_.features.rows() > 0 ? cloud_.features : cloud_.axes);
    if (number == 3) return flattest_direction();
    // Standardized, groups stand out if they shift many features; whitened, if they lie across a correlation.
    return number % 2 == 0 ? cloud_.axes : Matrix::Identity(cloud_.dimension(), cloud_.dimension());
  }

  /// The row with the least kurtosis - skewness^2, which is 3 for a Gaussian and 1 for two points.
  Matrix most_divided(const Matrix& candidates) const {
    const Matrix values = multiply(thin_.coordinates().transposed(), view(candidates).transposed());
    const Vector shares = thin_.weights / thin_.weights.sum();
    std::pair<double, Index> best{1e300, 0};
    for (Index j = 0; j < values.cols(); ++j) {
      const Vector squares = values.col(j).cwiseAbs2();
      const double variance = shares.dot(squares);
      if (variance < 1e-18) continue;
      const double third = shares.dot(squares.cwiseProduct(values.col(j)));
      best = std::min(
          best, {(shares.dot(squares.cwiseAbs2()) - third * third / variance) / variance / variance, j});
    }
    return candidates.row(best.second);
  }

  /// The last eigenvector of E |z|^2 z z': for whitened points, the direction of least kurtosis.
  Matrix flattest_direction() const {
    Matrix scaled = thin_.columns.bottomRows(thin_.dimension());
    for (Index i = 0; i < scaled.cols(); ++i)
      scaled.col(i) *= std::sqrt(thin_.weights(i)) * scaled.col(i).norm();
    const Axes axes = column_axes(scaled, scaled.rows());
    if (axes.count() == 0) return cloud_.axes;
    return axes.vectors.rightCols(1).transpose();
  }

  const Cloud& cloud_;
  const ClassPoints& points_;
  ClassPoints thin_;
};

}  // namespace separa::detail
