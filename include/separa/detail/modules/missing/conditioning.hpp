// A fitted covariance, in the form that suits the regression of holes.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>

#include "separa/detail/core/components/principal.hpp"
#include "separa/detail/core/covariance/shrinkage.hpp"
#include "separa/detail/core/covariance/whitener.hpp"
#include "separa/detail/modules/missing/constants.hpp"
#include "separa/detail/modules/missing/latent_regression.hpp"
#include "separa/detail/modules/missing/singular_regression.hpp"

namespace separa::detail {

/// Holds what all threads share, and makes a regression for each. It must outlive those.
using Conditioning = std::function<std::unique_ptr<HoleRegression>()>;

template <class Regression, class Shared>
Conditioning conditioning(Shared shared) {
  return [kept = std::move(shared)] { return std::make_unique<Regression>(kept); };
}

/// For C = L L' + a I, where `scale` standardizes the features.
template <class = OnDemand>
Conditioning latent_conditioning(Vector scale, const Matrix& loadings, double noise) {
  return conditioning<LatentRegression<>>(
      LatentCovariance{std::move(scale), matrix_of(view(loadings).transposed()), noise});
}

/// T T'. A feature with no part in T gets a 1 on the diagonal, so that its holes take its mean.
template <class = OnDemand>
Matrix precision_from(const Matrix& factor) {
  Matrix precision = gram(view(factor));
  for (Index j = 0; j < precision.rows(); ++j) precision(j, j) = precision(j, j) > 0 ? precision(j, j) : 1;
  return precision;
}

/// For a whitener T whose columns span less than the features that vary. On standardized features they span
/// the range of C, so that T (T' T)^-1 is a root of C.
template <class = OnDemand>
Conditioning singular_conditioning(const Whitener& whitener, const Vector& standard_deviations) {
  const Index p = standard_deviations.size();
  Vector scale = reciprocals(standard_deviations);
  const Matrix factor = scale_rows(whitener.factor()->matrix, standard_deviations);
  const Matrix orthonormalizer = definite_factor(inner(factor, factor));
  const Matrix range = multiply(factor, orthonormalizer);
  if (whitener.dense() == nullptr) {
    return latent_conditioning(scale, multiply(view(range), view(orthonormalizer).transposed()), 0);
  }
  SingularPrecision model{std::move(scale), precision_from(factor), gram(view(range))};
  scale_by(model.null, -1);
  for (Index j = 0; j < p; ++j) model.null(j, j) += standard_deviations(j) > 0 ? 1 : 0;
  // The variance that was dropped as rounding has turned the null space towards features with no part in it.
  const Matrix dropped = scale_rows(model.null, model.scale);
  const double leakage =
      dot(dropped, whitener.covariance_times(dropped)) * largest_on_diagonal(model.precision);
  model.least_share = std::clamp(leakage, faint_variance, std::sqrt(faint_variance));
  return conditioning<SingularRegression<>>(std::move(model));
}

template <class = OnDemand>
bool is_singular(const Whitener& whitener, const Vector& standard_deviations) {
  return whitener.factor() != nullptr && whitener.factor()->size() < count_positive(standard_deviations);
}

/// `standard_deviations` are the pooled ones, and 0 for the features that are constant within classes.
template <class = OnDemand>
Conditioning conditioning_of(const Whitener& whitener, const Vector& standard_deviations) {
  whitener.require_covariance();
  if (const Woodbury* woodbury = whitener.woodbury()) {
    const WideCovariance& wide = woodbury->covariance;
    const Vector roots = wide.shrunk_roots();
    Matrix basis = zeros(roots.size(), roots.size());  // Picks the residuals that have a share.
    Index used = 0;
    for (Index i = 0; i < roots.size(); ++i) {
      if (roots(i) > 0) basis(i, used++) = roots(i);
    }
    const Matrix loadings = scale_rows(wide.residuals->times(columns_of(basis, 0, used)), woodbury->scale);
    return latent_conditioning(woodbury->scale, loadings, wide.shrinkage);
  }
  const Matrix& factor = whitener.factor()->matrix;
  if (is_singular(whitener, standard_deviations)) return singular_conditioning(whitener, standard_deviations);
  if (factor.cols() == 0) return latent_conditioning(standard_deviations, factor, 0);
  return conditioning<PrecisionRegression<>>(precision_from(factor));
}

/// The covariance of probabilistic PCA (Tipping and Bishop, 1999): the components' own, with the variance
/// that they leave spread evenly over the other directions. With all components, it is that of the data.
template <class T>
Conditioning conditioning_of(const Principal<T>& pca) {
  const Index p = pca.mean.size();
  const Index kept = pca.variances.size();
  const Index others = p - size_of(pca.report.ignored_features) - kept;
  Vector scale = reciprocals(pca.scale);
  for (const Index j : pca.report.ignored_features) scale(j) = 0;
  const double rest = pca.total_variance - pca.variances.sum();
  const bool has_rest = others > 0 && rest > least_unexplained_share * pca.total_variance;
  double noise = has_rest ? rest / static_cast<double>(others) : 0;

  const bool is_regular = others <= 0 && kept > 0;
  Matrix axes = allocate(p, kept);
  for (Index a = 0; a < kept; ++a) {
    const double root = std::sqrt(larger(pca.variances(a) - noise, 0.0));
    for (Index j = 0; j < p; ++j) {
      axes(j, a) = static_cast<double>(pca.components(j, a)) * (is_regular ? scale(j) / root : root);
    }
  }
  if (is_regular) return conditioning<PrecisionRegression<>>(precision_from(axes));
  if (noise == 0) {  // Any units will do, and equal variances make the rank plain.
    const Vector factors = reciprocals(square_roots(row_squares(axes)));
    axes = scale_rows(std::move(axes), factors);
    scale_each(scale, factors);
    // Where the rows ran out, the other directions have variance too. Without it, a row with about as many
    // cells as there are components would be fitted exactly, and its holes filled with wild values.
    if (kept > 0 && pca.count <= static_cast<double>(kept + 1)) {
      const Matrix products = inner(axes, axes);
      noise = oas_amount(dot(products, products), static_cast<double>(kept + others),
                         static_cast<double>(kept + 1));
      scale_by(axes, std::sqrt(1 - noise));
    }
  }
  return latent_conditioning(std::move(scale), axes, noise);
}

}  // namespace separa::detail
