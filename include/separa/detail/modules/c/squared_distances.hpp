// u' C^-1 u for each of a model's covariances, as C.
#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "separa/detail/core/covariance/without_rows.hpp"
#include "separa/detail/modules/c/steps.hpp"

namespace separa::detail::c {

/// The covariances are those of the classes, or else the pooled one alone.
class SquaredDistances {
 public:
  SquaredDistances(const Estimate& estimate, Source& out) : estimate_(estimate), out_(out) {}

  /// Writes `work $_squared_distance(work* u, int k)` for covariance k. It may overwrite u.
  void write() {
    const SeparatingFeatures& separating = whitener(0).separating;
    std::string terms;
    if (separating.size() > 0) {
      out_.indices("separating_features", separating.features);
      table("separating_gains", [&](Index k) { return whitener(k).separating.gains; });
      terms = R"(
  for (int s = 0; s < @separators@; ++s) {
    const @work@ z = $_separating_gains[k][s] * u[$_separating_features[s]];
    sum += z * z;
  })";
    }
    terms += whitener(0).woodbury() == nullptr ? by_factors() : by_axes();
    out_.code(R"(
static inline @work@ $_squared_distance(@work@* u, int k) {
  @work@ sum = 0;@terms@
  return sum;
}
)",
              {{"terms", terms},
               {"separators", to_text(separating.size())},
               {"inputs", to_text(estimate_.center.size())}});
  }

 private:
  Index count() const { return larger<Index>(size_of(estimate_.classes), 1); }
  const Whitener& whitener(Index k) const {
    return estimate_.classes.empty() ? estimate_.pooled : at(estimate_.classes, k);
  }

  /// One row of the table for each covariance.
  void table(const std::string& name, const std::function<Vector(Index)>& row) {
    Matrix all;
    for (Index k = 0; k < count(); ++k) {
      const Vector own = row(k);
      all.resize(own.size(), count());
      copy_to(all.col(k), own);
    }
    out_.columns(name, all);
  }

  /// This and the next write their tables, and return the statements that add to `sum`.
  std::string by_factors() {
    const Factor* shape = whitener(0).factor();  // A triangular one only if all are.
    for (Index k = 1; k < count(); ++k) {
      if (!whitener(k).factor()->triangular) shape = whitener(k).factor();
    }
    table("whitening", [&](Index k) { return without_zeros(whitener(k).factor()->matrix, *shape); });
    return with_marks(R"(
  /* The rows of the whitening matrix stand end to end, without their trailing zeros. */
  const @work@* entry = $_whitening[k];
  for (int i = 0; i < @rank@; ++i) {
    @work@ z = 0;
    for (int j = 0; j < @length@; ++j) z += *entry++ * u[j];
    sum += z * z;
  })",
                      {{"rank", to_text(shape->size())},
                       {"length", shape->triangular ? "i + " + to_text(shape->height(0)) : "@inputs@"}});
  }

  /// In the terms of covariance/woodbury.hpp, with principal axes in place of the training rows.
  std::string by_axes() {
    const ResidualAxes principal = residual_axes(estimate_);
    if (count() == 1) return by_orthogonal_axes(principal);
    const auto axes = std::make_shared<const DenseResiduals>(std::make_shared<const Matrix>(principal.axes));
    const auto covariance = [&](Index k) {
      const WideCovariance& own = *whitener(k).wide();
      return WideCovariance{axes, principal.roots(own), own.shrinkage};
    };
    out_.columns("axes", principal.axes);
    table("axis_weights", [&](Index k) { return covariance(k).shrunk_roots(); });
    table("scales", [&](Index k) { return whitener(k).woodbury()->scale; });
    table("shrinkages", [&](Index k) { return filled(1, covariance(k).shrinkage); });
    table("ridge_factors", [&](Index k) {
      const Factor upper{woodbury_of_axes(covariance(k), whitener(k).woodbury()->scale).factor, true};
      return without_zeros(upper.matrix, upper);
    });
    return with_marks(R"(
  /* By Woodbury's identity: the cost of a ridge regression of u on the weighted axes. */
  const double* scale = $_scales[k];
  const double* entry = $_ridge_factors[k];
  double products[@axes@];
  double y[@axes@];
  for (int i = 0; i < @axes@; entry += ++i) {
    double whitened = 0;
    products[i] = y[i] = 0;
    for (int j = 0; j < @inputs@; ++j) products[i] += $_axes[i][j] * scale[j] * (u[j] * scale[j]);
    products[i] *= $_axis_weights[k][i];
    for (int m = 0; m <= i; ++m) whitened += entry[m] * products[m];
    for (int m = 0; m <= i; ++m) y[m] += entry[m] * whitened;
  }
  for (int i = 0; i < @axes@; ++i) {
    for (int j = 0; j < @inputs@; ++j) u[j] -= y[i] * $_axis_weights[k][i] * $_axes[i][j];
    sum += y[i] * y[i];
  }
  for (int j = 0; j < @inputs@; ++j) sum += u[j] * scale[j] * (u[j] * scale[j]) / $_shrinkages[k][0];)",
                      {{"axes", to_text(axes->count())}});
  }

  /// One covariance has axes that are orthogonal. The regression then takes them one at a time, which needs
  /// no second table and holds in float.
  std::string by_orthogonal_axes(const ResidualAxes& principal) {
    const Woodbury& form = *whitener(0).woodbury();
    const double ridge = form.covariance.shrinkage;
    Vector scale = form.scale;
    divide_by(scale, std::sqrt(ridge));
    Matrix axes = scale_columns(scale_rows(principal.axes, scale), principal.roots(form.covariance));
    scale_by(axes, std::sqrt(1 - ridge));
    axes = scatter_axes(std::move(axes), filled(scale.size(), 1));
    Vector variances = squared_norms(view(axes));
    add_scaled(variances, 1, filled(variances.size(), 1));
    out_.list("scales", scale);
    out_.columns("axes", axes);
    out_.list("axis_variances", variances);
    return with_marks(R"(
  /* By Woodbury's identity: the cost of a ridge regression of u on the covariance's principal axes. */
  (void)k;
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

  const Estimate& estimate_;
  Source& out_;
};

/// Writes `work $_squared_distance_from(const input* x, int k)`, for the mean of group k.
inline void write_group_distances(Source& out, const Input& input, const Estimate& estimate) {
  const Matrix means = out.rounded(estimate.means);
  Matrix remainders = estimate.means;  // Without them, a large offset would cost digits.
  add_scaled(remainders, -1, means);
  const bool has_remainders = largest_magnitude(remainders) > 0;
  out.code("\n");
  out.columns("means", means);
  if (has_remainders) out.columns("mean_remainders", remainders);
  SquaredDistances(estimate, out).write();
  out.code(R"(
static inline @work@ $_squared_distance_from(const @input@* x, int k) {
  @work@ u[@inputs@];
  for (int j = 0; j < @inputs@; ++j) u[j] = (@work@)x[j] - $_means[k][j]@remainder@;
  return $_squared_distance(u, @covariance@);
}
)",
           input.marks({{"remainder", has_remainders ? " - $_mean_remainders[k][j]" : ""},
                        {"covariance", estimate.classes.empty() ? "0" : "k"}}));
}

}  // namespace separa::detail::c
