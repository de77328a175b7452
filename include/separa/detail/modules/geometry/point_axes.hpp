// The principal axes of any number of points in any dimension, from their moments.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "separa/detail/core/moments/add_rows.hpp"
#include "separa/detail/linalg/graded_eigen.hpp"
#include "separa/detail/linalg/signs.hpp"
#include "separa/detail/modules/geometry/constants.hpp"

namespace separa::detail {

struct PointAxes {
  Vector mean;
  Spectrum axes;
};

/// Whether an orthogonal matrix has determinant -1, by Gaussian elimination on its columns.
inline bool is_reflection(Matrix q) {
  bool negative = false;
  for (Index k = q.rows() - 1; k >= 0; --k) {
    Index pivot = k;
    for (Index j = 0; j < k; ++j) pivot = std::abs(q(k, j)) > std::abs(q(k, pivot)) ? j : pivot;
    if (pivot != k) std::swap_ranges(&q(0, k), &q(0, k) + q.rows(), &q(0, pivot));
    negative ^= (pivot != k) != (q(k, k) < 0);
    for (Index j = 0; j < k; ++j) add_scaled({&q(0, j), k}, -q(k, j) / q(k, k), {&q(0, k), k});
  }
  return negative;
}

/// The moments of magnification (X - mean) axes.
template <class T>
Statistic moments_along(View<T> X, const Vector& mean, double magnification, const Matrix& axes) {
  Statistic statistic(Scatter::pooled, axes.cols(), 1);
  Matrix centered;
  for (Index top = 0; top < X.rows; top += centered.rows()) {
    centered.resize(smaller(X.rows - top, 4 * block_depth), X.cols);
    for (Index j = 0; j < X.cols; ++j) {
      for (Index i = 0; i < centered.rows(); ++i) {
        centered(i, j) = (static_cast<double>(X(top + i, j)) - mean[j]) * magnification;
      }
    }
    add_rows<double>(statistic, {view(multiply(centered, axes))});
  }
  return statistic;
}

template <class T>
PointAxes point_axes(View<T> X) {
  require_data(X);
  const Index p = X.cols;
  Statistic statistic(Scatter::pooled, p, 1);
  add_rows<T>(statistic, {X});
  const Vector mean = vector_of(statistic.means());
  Matrix scatter = statistic.within_scatter();
  const double magnification =
      largest_on_diagonal(scatter) < least_safe_scatter ? underflow_magnification : 1;
  const auto scatter_along = [&](const Matrix& axes) {
    return moments_along(X, mean, magnification, axes).within_scatter();
  };
  if (magnification != 1) scatter = scatter_along(identity(p));
  Axes axes = graded_eigen(scatter, p, {filled(p, 0), statistic.noise()}, scatter_along);
  axes.complete(0);
  for (Index j = 0; j < p; ++j) {
    axes.values[j] /= static_cast<double>(larger<Index>(X.rows - 1, 1));
    axes.values[j] = axes.values[j] / magnification / magnification;
    orient_component(axes.vectors.col(j));
  }
  if (is_reflection(axes.vectors)) scale_by(axes.vectors.col(p - 1), -1);
  return {mean, std::move(axes)};
}

}  // namespace separa::detail
