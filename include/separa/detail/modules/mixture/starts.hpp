// Where EM begins: k-means on one class, through one of four projections. Each finds groups that others miss.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "separa/detail/modules/mixture/em.hpp"
#include "separa/detail/random.hpp"

namespace separa::detail {

/// At most `most_start_points` points, evenly spaced by weight.
inline ClassPoints thinned(const ClassPoints& points) {
  constexpr Index most = mda::most_start_points;
  const double total = points.weights.sum();
  if (points.size() <= most && total <= most) return {points.columns, points.weights, points.share_squares};
  ClassPoints thin{Matrix(points.columns.rows(), most), filled(most, total / most), Vector(most)};
  double passed = points.weights(0);
  for (Index j = 0, i = 0; j < most; ++j) {
    const double target = (static_cast<double>(j) + 0.5) * total / most;
    while (passed < target && i + 1 < points.size()) passed += points.weights(++i);
    copy_to(thin.columns.col(j), points.columns.col(i));
    thin.share_squares(j) = thin.weights(j) / points.weights(i) * points.share_squares(i);
  }
  return thin;
}

/// An index with probability in proportion to its mass.
inline Index draw(const Vector& masses, Random& random) {
  double rest = random.uniform() * masses.sum();
  Index i = 0;
  while (i + 1 < masses.size() && (rest -= masses(i)) >= 0) ++i;
  return i;
}

/// k-means++ (Arthur and Vassilvitskii, 2007). It gives fewer centers if there are fewer distinct points.
inline Matrix kmeans_plus_plus(const Matrix& points, const Vector& weights, Index count, Random& random) {
  Matrix centers(points.rows(), count);
  Vector masses = weights;
  for (Index r = 0; r < count; ++r) {
    if (masses.sum() <= mda::no_variance * weights.sum()) return columns_of(centers, 0, r);
    copy_to(centers.col(r), points.col(draw(masses, random)));
    for (Index i = 0; i < points.cols(); ++i) {
      const double mass = weights(i) * squared_distance(points.col(i), centers.col(r));
      masses(i) = r == 0 ? mass : smaller(masses(i), mass);
    }
  }
  return centers;
}

template <class = OnDemand>
class Starts {
 public:
  Starts(const WhitenedRows& data, const ClassPoints& points)
      : data_(data), points_(points), thin_(thinned(points)) {}

  /// The start with this number, into at most `count` subclasses.
  Partition operator()(Index number, Index count, Random& random) const {
    const Matrix projection = with_bias(projection_for(number));
    const ClassPoints projected{multiply(projection, thin_.columns), thin_.weights, thin_.share_squares};
    const Matrix coordinates = matrix_of(projected.coordinates());
    const double sharpness =
        mda::hard_assignment / (mda::least_squared_length + square(largest_magnitude(coordinates)));
    Matrix centers = kmeans_plus_plus(coordinates, thin_.weights, count, random);
    for (int step = 0; step < mda::most_kmeans_steps; ++step) {
      Matrix moved = assign(projected, rule_of(centers, sharpness * centers)).means;
      const bool still = moved.cols() == centers.cols() &&
                         squared_distance(moved, centers) * sharpness < 1 / mda::hard_assignment;
      centers = std::move(moved);
      if (still) break;
    }
    return assign(points_, inner(projection, rule_of(centers, sharpness * centers)));
  }

 private:
  /// The same map on [1, z].
  static Matrix with_bias(const Matrix& map) {
    Matrix result = zeros(1 + map.rows(), 1 + map.cols());
    result(0, 0) = 1;
    for (Index j = 0; j < map.cols(); ++j) copy_to({&result(1, 1 + j), map.rows()}, map.col(j));
    return result;
  }

  /// A linear map of the points.
  Matrix projection_for(Index number) const {
    if (number == 2) return most_bimodal(data_.features.rows() > 0 ? data_.features : data_.axes);
    if (number == 3) return least_kurtosis_direction();
    // Standardized, groups stand out if they shift many features; whitened, if they lie across a correlation.
    return number % 2 == 0 ? data_.axes : identity(data_.dimension());
  }

  /// The row with the least kurtosis - skewness^2, which is 3 for a Gaussian and 1 for two points.
  Matrix most_bimodal(const Matrix& candidates) const {
    const Matrix values = multiply(thin_.coordinates().transposed(), view(candidates).transposed());
    const Vector shares = proportions(thin_.weights);
    std::pair<double, Index> best{highest<double>, 0};
    for (Index j = 0; j < values.cols(); ++j) {
      Vector squares = vector_of(values.col(j));
      scale_each(squares, values.col(j));
      const double variance = dot(shares, squares);
      if (variance < mda::no_variance) continue;
      const double fourth = weighted_squares(squares, shares);
      scale_each(squares, shares);
      const double third = dot(squares, values.col(j));
      best = smaller(best, {(fourth - third * third / variance) / variance / variance, j});
    }
    return matrix_of(view(candidates).middle_rows(best.second, 1));
  }

  /// The last eigenvector of E |z|^2 z z': for whitened points, the direction of least kurtosis.
  Matrix least_kurtosis_direction() const {
    Matrix scaled = matrix_of(thin_.coordinates());
    for (Index i = 0; i < scaled.cols(); ++i) {
      scale_by(scaled.col(i), std::sqrt(thin_.weights(i)) * std::sqrt(squared_norm(scaled.col(i))));
    }
    const Axes axes = column_axes(scaled, scaled.rows());
    if (axes.count() == 0) return data_.axes;
    return matrix_of(view(axes.vectors).middle_cols(axes.count() - 1, 1).transposed());
  }

  const WhitenedRows& data_;
  const ClassPoints& points_;
  ClassPoints thin_;
};

}  // namespace separa::detail
