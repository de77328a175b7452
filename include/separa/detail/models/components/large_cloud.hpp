// The principal axes of any number of points in any dimension, from their moments.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "separa/detail/linalg/eigen.hpp"
#include "separa/detail/linalg/signs.hpp"
#include "separa/detail/models/components/small_cloud.hpp"
#include "separa/detail/moments/add_rows.hpp"

namespace separa::detail {

struct CloudAxes {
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

/// The scatter of magnification (X - mean) axes.
template <class T>
Matrix scatter_along(View<T> X, const Vector& mean, double magnification, const Matrix& axes) {
  Statistic statistic(Scatter::pooled, X.cols, 1);
  Matrix centered;
  for (Index top = 0; top < X.rows; top += centered.rows()) {
    centered.resize(std::min<Index>(X.rows - top, 1024), X.cols);
    for (Index j = 0; j < X.cols; ++j) {
      for (Index i = 0; i < centered.rows(); ++i) {
        centered(i, j) = (static_cast<double>(X(top + i, j)) - mean[j]) * magnification;
      }
    }
    add_rows<double>(statistic, {view(multiply(centered, axes))});
  }
  return statistic.mixed_scatter(filled(1, 1));
}

/// Corrects the axes from `first` on, given the nearly diagonal scatter along all of them. Jacobi's rotations
/// keep its small entries accurate, where a reflection would mix them with the large ones.
inline void correct_axes(Matrix scatter, Index first, Spectrum& axes) {
  const Index p = scatter.rows();
  const double noise = static_cast<double>(4 * p * p) * epsilon<double> * epsilon<double> * scatter(0, 0);
  for (int sweep = 0, rotated = 1; rotated != 0 && sweep < 30; ++sweep) {
    rotated = 0;
    for (Index j = first; j < p; ++j) {
      for (Index i = 0; i < j; ++i) {
        const Entries2x2 pair{scatter(i, i), scatter(i, j), scatter(j, j)};
        const double rounding = epsilon<double> * std::sqrt(std::abs(pair.a)) * std::sqrt(std::abs(pair.d));
        if (std::abs(pair.b) <= rounding + noise && pair.d <= pair.a + noise) continue;
        const Axes2x2 turn = diagonalize(pair);
        rotate_pair(&axes.vectors(0, j), &axes.vectors(0, i), p, turn.cosine, turn.sine);
        rotate_pair(&scatter(0, j), &scatter(0, i), p, turn.cosine, turn.sine);
        scatter(i, i) = turn.first;
        scatter(j, j) = turn.second;
        scatter(i, j) = scatter(j, i) = 0;
        for (Index k = 0; k < p; ++k) {
          scatter(i, k) = scatter(k, i);
          scatter(j, k) = scatter(k, j);
        }
        rotated = 1;
      }
    }
  }
  for (Index j = 0; j < p; ++j) {
    axes.values[j] = j > 0 ? std::min(scatter(j, j), axes.values[j - 1]) : scatter(0, 0);
  }
}

template <class T>
CloudAxes large_cloud_axes(View<T> X) {
  require_data(X);
  const Index p = X.cols;
  Statistic statistic(Scatter::pooled, p, 1);
  add_rows<T>(statistic, {X});
  const Vector mean = vector_of(statistic.means());
  Spectrum axes = symmetric_eigen(statistic.mixed_scatter(filled(1, 1)), p);
  double magnification = 1;
  if (axes.values[0] < 1e-250) {  // The squares may have underflowed.
    magnification = 1e180;
    axes = symmetric_eigen(scatter_along(X, mean, magnification, identity(p)), p);
  }
  // Float rows are summed in float within a block, which leaves fewer digits to lose.
  const double limit = (sizeof(T) == 4 ? 1e-3 : poorly_resolved) * axes.values[0];
  Index resolved = 1;
  while (resolved < p && axes.values[resolved] >= limit) ++resolved;
  if (resolved < p) correct_axes(scatter_along(X, mean, magnification, axes.vectors), resolved, axes);
  for (Index j = 0; j < p; ++j) {
    const double variance = axes.values[j] / static_cast<double>(std::max<Index>(X.rows - 1, 1));
    axes.values[j] = std::max(variance, 0.0) / magnification / magnification;
    orient_component(axes.vectors.col(j));
  }
  if (is_reflection(axes.vectors)) scale_by(axes.vectors.col(p - 1), -1);
  return {mean, std::move(axes)};
}

}  // namespace separa::detail
