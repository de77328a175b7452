// The saved fields of Gaussian classes. What can be derived from the rest is left out, and derived on
// loading.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "separa/detail/core/covariance/without_rows.hpp"
#include "separa/detail/modules/json/parts.hpp"
#include "separa/detail/modules/json/writer.hpp"

namespace separa::detail::json {

/// Whether a matrix of p x d has only zeros at (i, j) for i > j + p - d.
inline bool is_triangular(const Matrix& m) {
  for (Index j = 0; j < m.cols(); ++j) {
    if (!m.col(j).tail(m.cols() - 1 - j).isZero(0)) return false;
  }
  return true;
}

inline bool is_equal(const Matrix& a, const Matrix& b) {
  return a.rows() == b.rows() && a.cols() == b.cols() && std::equal(a.data(), a.data() + a.size(), b.data());
}

/// The inverse Cholesky factor over the features that vary, which is how a fit whitens a regular covariance.
inline std::optional<Factor> cholesky_factor(const Matrix& covariance, const FitReport& report) {
  FeatureScales scales{filled(covariance.rows(), 1), filled(covariance.rows(), 0)};
  for (const Index j : report.ignored_features) scales.standard_deviations(j) = 0;
  for (const Index j : report.separating_features) scales.standard_deviations(j) = 0;
  const Scaling varying(scales);
  Matrix upper = varying.used_block(covariance);
  if (varying.size() == 0 || !inverse_cholesky(upper)) return std::nullopt;
  return Factor{varying.over_all_features(std::move(upper)), /*triangular=*/true};
}

/// The dimension of a whitener's form.
inline Index form_size(const FitReport& report) { return report.rank + report.separating_directions; }

template <class Fields, class AnyFactor>
void describe_factor(Fields& fields, AnyFactor& factor, Index features, const FitReport& report) {
  fields.columns("whitening", factor.matrix, features, form_size(report));
  fields.value("triangular", factor.triangular);
  fields.require(!factor.triangular || is_triangular(factor.matrix), "whitening", "is not triangular");
}

template <class Fields, class AnyCovariance>
void describe_wide(Fields& fields, AnyCovariance& wide, Index axes) {
  fields.list("axis_weights", wide.row_roots, axes);
  fields.value("shrinkage", wide.shrinkage);
  fields.require(is_share(wide.shrinkage), "shrinkage", "must be from 0 to 1");
}

/// Without shrinkage, all the diagonal term is what automatic pooling gave to constant features.
template <class Fields, class AnyCovariance>
void describe_extra_variances(Fields& fields, AnyCovariance& wide, Index features) {
  if (!fields.has("extra_variances", largest_magnitude(wide.diagonal) > 0)) return;
  fields.list("extra_variances", wide.diagonal, features);
  fields.require(wide.diagonal.minCoeff() >= 0, "extra_variances", "must not be negative");
}

/// What a whitener has in every form.
template <class Fields, class AnyWhitener>
void describe_whitener(Fields& fields, AnyWhitener& whitener, const FitReport& report) {
  fields.value("log_determinant", whitener.log_determinant);
  fields.list("separating_gains", whitener.separating.gains, size_of(report.separating_features));
  fields.require(is_positive(whitener.separating.gains), "separating_gains", "must be positive");
}

/// A linear model needs none to predict, and one column that varies in a single row would give that row away.
inline bool keeps_covariance(const Writer& fields, const Estimate& estimate) {
  return !estimate.classes.empty() || fields.options().covariance;
}

/// `axes` is null for tall data, and where the covariance is left out.
inline void write_whitener(Writer fields, const Whitener& whitener, const Estimate& estimate,
                           const ResidualAxes* axes) {
  const Index features = whitener.features();
  describe_whitener(fields, whitener, estimate.report);
  if (const DenseCovariance* dense = whitener.dense();
      dense != nullptr && keeps_covariance(fields, estimate)) {
    describe_symmetric(fields, "covariance", dense->matrix, features);
    const Factor& factor = *whitener.factor();
    const auto derived = factor.triangular ? cholesky_factor(dense->matrix, estimate.report) : std::nullopt;
    if (!derived || !is_equal(derived->matrix, factor.matrix))
      describe_factor(fields, factor, features, estimate.report);
  } else if (axes != nullptr) {
    WideCovariance wide = *whitener.wide();
    wide.row_roots = axes->roots(wide);
    describe_wide(fields, wide, axes->axes.cols());
    if (const Woodbury* woodbury = whitener.woodbury()) {
      fields.list("scale", woodbury->scale, features);
    } else {
      describe_extra_variances(fields, wide, features);
      describe_factor(fields, *whitener.factor(), features, estimate.report);
    }
  } else {
    fields.list("variances", whitener.variances(), features);
    fields.columns("whitening_of_means", means_factor(estimate).on_means.matrix, features, any_length);
  }
}

inline void read_tall(const Reader& fields, Whitener& whitener, Index features, const FitReport& report) {
  DenseCovariance dense;
  describe_symmetric(fields, "covariance", dense.matrix, features);
  std::optional<Factor> factor;
  if (fields.has("whitening")) {
    describe_factor(fields, factor.emplace(), features, report);
  } else {
    factor = cholesky_factor(dense.matrix, report);
    fields.require(factor && factor->size() == report.rank && report.separating_directions == 0, "covariance",
                   "must be positive definite and of the report's rank, or come with \"whitening\"");
  }
  whitener.form = Whitener::Tall{std::move(*factor), std::move(dense)};
}

inline void read_wide(const Reader& fields, Whitener& whitener,
                      const std::shared_ptr<const DenseResiduals>& axes, const FitReport& report) {
  const Index features = axes->features();
  WideCovariance wide{axes, {}, 0, filled(features, 0)};
  describe_wide(fields, wide, axes->count());
  if (!fields.has("scale")) {
    Factor factor;
    describe_extra_variances(fields, wide, features);
    describe_factor(fields, factor, features, report);
    whitener.form = Whitener::Wide{std::move(factor), std::move(wide)};
    return;
  }
  Vector scale;
  fields.list("scale", scale, features);
  fields.require(wide.shrinkage > 0, "shrinkage", "must be positive beside \"scale\"");
  fields.require((scale.array() > 0).count() == report.rank && scale.minCoeff() >= 0 &&
                     report.separating_directions == 0,
                 "scale", "must be positive for as many features as the report's rank, and otherwise 0");
  for (Index j = 0; j < features; ++j)
    wide.diagonal(j) = scale(j) > 0 ? wide.shrinkage / scale(j) / scale(j) : 0;
  whitener.form = woodbury_of_axes(wide, scale);
}

inline void read_omitted(const Reader& fields, Whitener& whitener, Index features, const FitReport& report) {
  OmittedCovariance omitted;
  fields.list("variances", omitted.diagonal, features);
  fields.require(omitted.diagonal.minCoeff() >= 0, "variances", "must not be negative");
  // Woodbury's form, which all shrunk wide data have, counts the constant features too.
  MeansFactor factor{{}, report.shrinkage > 0 ? features : form_size(report), std::move(omitted)};
  fields.columns("whitening_of_means", factor.on_means.matrix, features, any_length);
  whitener.form = std::move(factor);
}

/// `axes` is null unless the file has them. Only a `linear` model can do without its covariance.
inline Whitener read_whitener(const Reader& fields, const Estimate& estimate,
                              const std::shared_ptr<const DenseResiduals>& axes, bool linear) {
  const Index features = estimate.center.size();
  Whitener whitener;
  whitener.rank = estimate.report.rank;
  whitener.separating.features = estimate.report.separating_features;
  describe_whitener(fields, whitener, estimate.report);
  if (axes) {
    read_wide(fields, whitener, axes, estimate.report);
  } else if (linear && fields.has("whitening_of_means")) {
    read_omitted(fields, whitener, features, estimate.report);
  } else {
    read_tall(fields, whitener, features, estimate.report);
  }
  return whitener;
}

/// Whether a class of a QDA was given the pooled covariance itself.
inline bool is_copy(const Whitener& own, const Whitener& pooled) {
  return own.factor() != nullptr && pooled.factor() != nullptr &&
         own.log_determinant == pooled.log_determinant &&
         is_equal(own.factor()->matrix, pooled.factor()->matrix);
}

/// What only the report of a classifier has, and then only where it applies.
template <class Fields, class Report>
void describe_defaults(Fields fields, Report& report, Index features, Index groups) {
  if (fields.has("score_scale", report.score_scale != 1)) {
    fields.value("score_scale", report.score_scale);
    fields.require(report.score_scale > 0, "score_scale", "must be positive");
  }
  if (fields.has("validated_rows", report.validated_rows > 0)) {
    fields.value("validated_rows", report.validated_rows);
    fields.require(report.validated_rows > 0, "validated_rows", "must be positive");
    fields.list("score_offsets", report.score_offsets, groups);
  }
  if (fields.has("rare_features", !report.rare_features.empty()))
    describe_columns(fields, "rare_features", report.rare_features, features);
  if (fields.has("unresolved_directions", report.unresolved_directions > 0)) {
    fields.value("unresolved_directions", report.unresolved_directions);
    fields.require(report.unresolved_directions > 0, "unresolved_directions", "must be positive");
  }
}

/// All but the covariances of Gaussian groups, `own` of which have one beside the pooled one.
template <class Fields, class AnyEstimate>
void describe_groups(Fields& fields, AnyEstimate& estimate, Index features, Index groups, Index own) {
  fields.list("counts", estimate.counts, groups);
  fields.require(is_positive(estimate.counts), "counts", "must be positive");
  fields.value("degrees_of_freedom", estimate.freedom);
  fields.require(estimate.freedom > 0, "degrees_of_freedom", "must be positive");
  fields.columns("means", estimate.means, features, groups);
  fields.list("center", estimate.center, features);
  fields.list("resolution", estimate.resolution, features);
  fields.require(estimate.resolution.minCoeff() >= 0, "resolution", "must not be negative");
  describe_report(fields.object("report"), estimate.report, features, own);
  describe_defaults(fields.object("report"), estimate.report, features, groups);
  if (!fields.has("target", estimate.target.size() > 0)) return;
  fields.list("target", estimate.target, features);
}

template <class = OnDemand>
void write_estimate(Writer& fields, const Estimate& estimate) {
  const Index features = estimate.center.size();
  const Index own = size_of(estimate.classes);
  describe_groups(fields, estimate, features, estimate.counts.size(), own);
  Matrix remainders = estimate.centered_means;  // They have more digits than the means less the center.
  add_scaled(remainders, -1, columns_about(estimate.means, estimate.center));
  fields.columns("mean_remainders", remainders, features, any_length);

  if (fields.options().covariance) estimate.pooled.require_covariance();
  std::optional<ResidualAxes> axes;
  if (const WideCovariance* wide = estimate.pooled.wide();
      wide != nullptr && keeps_covariance(fields, estimate)) {
    fields.require_within_limit(static_cast<double>(features) *
                                static_cast<double>(wide->residuals->count()));
    axes = residual_axes(estimate);
    fields.columns("axes", axes->axes, features, any_length);
  }
  const ResidualAxes* shared = axes ? &*axes : nullptr;
  write_whitener(fields.object("pooled"), estimate.pooled, estimate, shared);
  if (own == 0) return;
  fields.objects("per_class", estimate.classes, own, [&](Writer part, const Whitener& whitener) {
    if (is_copy(whitener, estimate.pooled)) return part.value("same_as_pooled", true);
    write_whitener(part, whitener, estimate, shared);
  });
}

template <class = OnDemand>
std::shared_ptr<const Estimate> read_estimate(const Reader& fields, Index features, Index groups, Index own) {
  Estimate estimate;
  describe_groups(fields, estimate, features, groups, own);
  fields.columns("mean_remainders", estimate.centered_means, features, groups);
  add_scaled(estimate.centered_means, 1, columns_about(estimate.means, estimate.center));

  std::shared_ptr<const DenseResiduals> axes;
  if (fields.has("axes")) {
    Matrix loaded;
    fields.columns("axes", loaded, features, any_length);
    fields.require(loaded.cols() > 0, "axes", "is empty");
    axes = std::make_shared<const DenseResiduals>(std::make_shared<const Matrix>(std::move(loaded)));
  }
  estimate.pooled = read_whitener(fields.object("pooled"), estimate, axes, /*linear=*/own == 0);
  fields.require(estimate.pooled.woodbury() == nullptr || estimate.report.shrinkage > 0, "report",
                 "must give the shrinkage of the pooled covariance");
  // The discriminants are solved again from these, by an eigensolver that needs finite input.
  fields.require(is_finite(4 * larger(estimate.report.score_scale, 1.0) *
                           squared_norm(estimate.pooled.whiten_means(estimate.centered_means))),
                 "means", "overflows when whitened");
  if (own > 0) {
    // A class can cost a few bytes in the file, and two matrices here.
    require_room(2 * own, axes ? axes->count() : features, "load it where the limit is higher");
    fields.objects("per_class", estimate.classes, own, [&](const Reader& part, Whitener& whitener) {
      whitener = part.has("same_as_pooled") ? estimate.pooled
                                            : read_whitener(part, estimate, axes, /*linear=*/false);
      part.require(whitener.form.index() == estimate.pooled.form.index(), "scale",
                   "must be in every covariance or in none");
    });
  }
  return std::make_shared<const Estimate>(std::move(estimate));
}

}  // namespace separa::detail::json
