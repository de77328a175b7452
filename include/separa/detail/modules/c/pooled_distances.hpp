// A row's squared Mahalanobis distance from a group under the pooled covariance, as C.
#pragma once

#include <string>

#include "separa/detail/core/covariance/without_rows.hpp"
#include "separa/detail/modules/c/steps.hpp"

namespace separa::detail::c {

/// Writes the tables of |T' u|^2, and returns the statements that add it to `sum`.
inline std::string write_pooled_factor(Source& out, const Factor& factor) {
  out.list("whitening", without_zeros(factor.matrix, factor));
  return with_marks(R"(
  /* The rows of the whitening matrix stand end to end, without their trailing zeros. */
  const @work@* entry = $_whitening;
  for (int i = 0; i < @rank@; ++i) {
    @work@ z = 0;
    for (int j = 0; j < @length@; ++j) z += *entry++ * u[j];
    sum += z * z;
  })",
                    {{"rank", to_text(factor.size())},
                     {"length", factor.triangular ? "i + " + to_text(factor.height(0)) : "@inputs@"}});
}

/// The same in the terms of covariance/woodbury.hpp, with principal axes in place of the training rows. They
/// are orthogonal, so the regression takes them one at a time.
inline std::string write_pooled_axes(Source& out, const Estimate& estimate) {
  const Woodbury& form = *estimate.pooled.woodbury();
  const double ridge = form.covariance.shrinkage;
  const ResidualAxes principal = residual_axes(estimate);
  Matrix axes = scale_columns(scale_rows(principal.axes, form.scale), principal.roots(form.covariance));
  scale_by(axes, std::sqrt((1 - ridge) / ridge));
  Vector scale = form.scale;
  divide_by(scale, std::sqrt(ridge));
  Vector variances = squared_norms(view(axes));
  add_scaled(variances, 1, filled(variances.size(), 1));
  out.list("scales", scale);
  out.columns("axes", axes);
  out.list("axis_variances", variances);
  return with_marks(R"(
  /* By Woodbury's identity: the cost of a ridge regression of u on the covariance's principal axes. */
  for (int j = 0; j < @inputs@; ++j) u[j] *= $_scales[j];
  for (int i = 0; i < @axes@; ++i) {
    @work@ y = 0;
    for (int j = 0; j < @inputs@; ++j) y += $_axes[i][j] * u[j];
    y /= $_axis_variances[i];
    for (int j = 0; j < @inputs@; ++j) u[j] -= y * $_axes[i][j];
    sum += y * y;
  }
  for (int j = 0; j < @inputs@; ++j) sum += u[j] * u[j];)",
                    {{"axes", to_text(axes.cols())}});
}

/// Writes `work $_squared_distance_from(const input* x, int group)`, after a projection about the center.
inline void write_pooled_distances(Source& out, const Input& input, const Estimate& estimate) {
  const Whitener& pooled = estimate.pooled;
  const Matrix center = out.rounded(matrix_of(view(estimate.center)));
  out.code("\n");
  out.columns("centered_means",
              columns_about(estimate.centered_means, vector_of(columns_about(center, estimate.center))));
  std::string terms;
  if (pooled.separating.size() > 0) {
    out.indices("separating_features", pooled.separating.features);
    out.list("separating_gains", pooled.separating.gains);
    terms = R"(
  for (int s = 0; s < @separators@; ++s) {
    const @work@ z = $_separating_gains[s] * u[$_separating_features[s]];
    sum += z * z;
  })";
  }
  terms += pooled.factor() != nullptr ? write_pooled_factor(out, *pooled.factor())
                                      : write_pooled_axes(out, estimate);
  out.code(R"(
static inline @work@ $_squared_distance_from(const @input@* x, int k) {
  @work@ u[@inputs@];
  @work@ sum = 0;
  for (int j = 0; j < @inputs@; ++j) u[j] = (@work@)x[j] - $_project_center[j] - $_centered_means[k][j];@terms@
  return sum;
}
)",
           input.marks({{"terms", terms}, {"separators", to_text(pooled.separating.size())}}));
}

}  // namespace separa::detail::c
