// A fit to wide data keeps its residuals, and any covariance can spell out a row that has a feature to
// itself. These are the forms that may leave the program: they give the same model to rounding.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "separa/detail/core/covariance/estimate.hpp"
#include "separa/detail/linalg/eigen.hpp"
#include "separa/detail/linalg/tolerances.hpp"

namespace separa::detail {

/// An orthonormal basis of the columns' span, by Gram-Schmidt with one repetition.
inline Matrix orthonormal_basis(Matrix columns) {
  Index kept = 0;
  for (Index j = 0; j < columns.cols() && kept < columns.rows(); ++j) {
    const double largest = largest_magnitude(columns.col(j));
    if (largest == 0) continue;
    divide_by(columns.col(j), largest);
    const double first = orthogonalize(columns.col(j), columns, kept);
    const double second = orthogonalize(columns.col(j), columns, kept);
    // Kahan and Parlett's test: if the repetition still takes half, what the first pass left was rounding.
    if (second > first / 2) set_scaled(columns.col(kept++), 1 / second, columns.col(j));
  }
  return columns_of(columns, 0, kept);
}

/// The pooled whitener, cut down to what the class means and the center need.
inline MeansFactor means_factor(const Estimate& estimate) {
  if (const auto* known = std::get_if<MeansFactor>(&estimate.pooled.form)) return *known;
  const Matrix points = side_by_side(estimate.centered_means, matrix_of(view(estimate.center)));
  const auto restrict_form = [&](const auto& form) {
    const Matrix basis = orthonormal_basis(form.whiten(points));
    return MeansFactor{{basis.cols() > 0 ? form.to_features(basis, /*noisy=*/true) : zeros(points.rows(), 0)},
                       form.size(),
                       {estimate.pooled.variances()}};
  };
  return std::visit(restrict_form, estimate.pooled.form);
}

/// The residuals that every covariance of a model weights alike, as lists of columns: all of them for a
/// linear model, and each class's for QDA.
inline std::vector<std::vector<Index>> equally_weighted(const Estimate& estimate) {
  std::map<std::vector<double>, std::size_t> known;
  std::vector<std::vector<Index>> groups;
  const Vector& pooled = estimate.pooled.wide()->row_roots;
  for (Index i = 0; i < pooled.size(); ++i) {
    std::vector<double> roots{pooled(i)};
    for (const Whitener& own : estimate.classes) roots.push_back(own.wide()->row_roots(i));
    const std::size_t group = known.emplace(roots, groups.size()).first->second;
    if (group == groups.size()) groups.emplace_back();
    groups[group].push_back(i);
  }
  return groups;
}

/// Z V, where V holds the eigenvectors of Z' S^2 Z: the principal axes of the scatter Z Z' in the units 1 /
/// S, each as long as the root of its eigenvalue. They have the same scatter as Z and tell nothing else,
/// since the rows' coordinates V are thrown away. Axes that are mere rounding are left out.
inline Matrix scatter_axes(Matrix z, const Vector& scale) {
  const Matrix standardized = scale_rows(z, scale);
  Matrix products = gram(view(standardized).transposed());
  const double largest = largest_on_diagonal(products);
  if (!is_finite(squared_norm(products))) {
    fail(ErrorCode::out_of_range, "the covariance's principal axes overflow a double; rescale the weights");
  }
  if (largest == 0) return zeros(z.rows(), 0);
  // Residuals sum to zero, so only axes that were loaded from a file are orthogonal. They keep their bits.
  bool orthogonal = true;
  for (Index j = 0; j < products.cols(); ++j) {
    for (Index i = 0; i < j; ++i)
      orthogonal = orthogonal && std::abs(products(i, j)) <= orthogonal_axes * largest;
  }
  if (orthogonal) return z;

  const Spectrum spectrum = symmetric_eigen(std::move(products), z.cols());
  z = multiply(z, spectrum.vectors);
  const double rounding = static_cast<double>(z.cols()) * null_axis_share * spectrum.values(0);
  const Vector weights = scale.cwiseAbs2();
  Index kept = 0;
  for (Index j = 0; j < z.cols(); ++j) {
    if (weighted_squares(z.col(j), weights) > rounding) set_scaled(z.col(kept++), 1, z.col(j));
  }
  return columns_of(z, 0, kept);
}

/// The Woodbury form of a covariance that is held as axes, with its `scale` known.
inline Woodbury woodbury_of_axes(const WideCovariance& covariance, const Vector& scale) {
  const Matrix standardized =
      scale_columns(scale_rows(covariance.residuals->dense(), scale), covariance.row_roots);
  return Woodbury::of(covariance, gram(view(standardized).transposed()), scale);
}

/// Principal axes that can stand in for a model's residuals.
struct ResidualAxes {
  Matrix axes;              ///< p x m.
  std::vector<Index> like;  ///< For each axis, a residual that is weighted as it must be.

  /// The `row_roots` that give the same covariance from the axes.
  Vector roots(const WideCovariance& covariance) const { return select_entries(covariance.row_roots, like); }
};

inline ResidualAxes residual_axes(const Estimate& estimate) {
  const ResidualOperator& residuals = *estimate.pooled.wide()->residuals;
  constexpr Index copies = 5;  // The residuals, the result, and up to three in `scatter_axes`.
  require_room(
      copies, residuals.features(), residuals.count(),
      "the covariance's principal axes are dense, so reduce the features first, or use LDA without it");
  const Matrix z = residuals.dense();
  Vector scale = estimate.pooled.variances();
  for (Index j = 0; j < scale.size(); ++j) {
    const double deviation = std::sqrt(scale(j));
    scale(j) = deviation > estimate.resolution(j) ? 1 / deviation : 0;
  }
  ResidualAxes result{zeros(z.rows(), z.cols()), {}};
  for (const std::vector<Index>& group : equally_weighted(estimate)) {
    const Matrix axes = scatter_axes(select_columns(view(z), group), scale);
    copy_to(column_range(result.axes, size_of(result.like), axes.cols()), axes);
    result.like.insert(result.like.end(), static_cast<std::size_t>(axes.cols()), group.front());
  }
  if (result.like.empty()) result.like.push_back(0);  // One axis of zeros stands for no variance at all.
  result.axes = columns_of(result.axes, 0, size_of(result.like));
  return result;
}

}  // namespace separa::detail
