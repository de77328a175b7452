// The saved fields of what the models and moments are made of, as docs/saved-models.md lists them.
// `Fields` is a Writer, which is given const values, or a Reader, which fills and checks them.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>

#include "separa/detail/io/json/reader.hpp"
#include "separa/detail/models/components/principal.hpp"
#include "separa/detail/models/fitted.hpp"

namespace separa::detail::json {

inline bool is_share(double value) { return value >= 0 && value <= 1; }
inline bool is_positive(const Vector& values) {
  return (values.array() > 0).all() && is_finite(values.sum());
}

template <class Fields, class Sequence>
void describe_ascending(Fields& fields, const char* key, Sequence& items) {
  fields.list(key, items, any_length);
  fields.require(std::adjacent_find(items.begin(), items.end(), std::greater_equal<>()) == items.end(), key,
                 "must ascend, with no repeats");
}

template <class Fields, class Indices>
void describe_columns(Fields& fields, const char* key, Indices& columns, Index features) {
  describe_ascending(fields, key, columns);
  fields.require(columns.empty() || (columns.front() >= 0 && columns.back() < features), key,
                 "names a feature that does not exist");
}

template <class Fields, class Symmetric>
void describe_spread(Fields& fields, const char* key, Symmetric& matrix, Index features) {
  fields.triangle(key, matrix, features);
  fields.require(matrix.diagonal().minCoeff() >= 0, key, "has a negative variance");
}

template <class Fields, class Report>
void describe_report(Fields fields, Report& report, Index features, Index pooled_classes) {
  fields.value("rank", report.rank);
  fields.require(report.rank >= 0 && report.rank <= features, "rank",
                 "must be from 0 to the number of features");
  describe_columns(fields, "ignored_features", report.ignored_features, features);
  describe_columns(fields, "separating_features", report.separating_features, features);
  fields.value("separating_directions", report.separating_directions);
  fields.require(report.separating_directions >= 0 && report.separating_directions <= features - report.rank,
                 "separating_directions", "must be from 0 to the number of features less the rank");
  fields.value("shrinkage", report.shrinkage);
  fields.require(is_share(report.shrinkage), "shrinkage", "must be from 0 to 1");
  fields.list("pooling", report.pooling, pooled_classes);
  fields.require(std::all_of(report.pooling.begin(), report.pooling.end(), is_share), "pooling",
                 "must be from 0 to 1");
  fields.value("second_look", report.second_look);
}

template <class Fields, class AnyStatistic>
void describe_statistic(Fields& fields, AnyStatistic& statistic, Index features, Index groups) {
  fields.value("rows", statistic.rows);
  fields.require(statistic.rows >= 0 && statistic.rows <= std::int64_t{1} << 53, "rows",
                 "must be from 0 to 2^53");
  fields.list("counts", statistic.counts, groups);
  fields.require((statistic.counts.array() >= 0).all(), "counts", "must not be negative");
  fields.columns("origins", statistic.origins, features, groups);
  fields.columns("offsets", statistic.offsets, features, groups);
  fields.objects("within", statistic.scatters, statistic.kind == Scatter::per_class ? groups : 1,
                 [&](auto part, auto& scatter) { describe_spread(part, "scatter", scatter, features); });
  for (const auto& [key, rounding] : {std::pair{"input_epsilon", &statistic.input_epsilon},
                                      std::pair{"sum_epsilon", &statistic.sum_epsilon}}) {
    fields.value(key, *rounding);
    fields.require(*rounding >= epsilon<double> && *rounding < 1, key, "must be from 2^-52 to 1");
  }
}

template <class Fields, class AnyPrincipal>
void describe_principal(Fields& fields, AnyPrincipal& pca, Index features) {
  fields.list("mean", pca.mean, features);
  fields.list("scale", pca.scale, features);
  fields.require(is_positive(pca.scale), "scale", "must be positive");
  fields.list("variances", pca.variances, any_length);
  fields.value("total_variance", pca.total_variance);
  fields.require(is_positive(pca.variances) && pca.variances.size() <= features &&
                     pca.variances.sum() <= 1.001 * pca.total_variance,
                 "variances", "must be positive, no more than the features, and within the total");
  fields.columns("components", pca.components, features, pca.variances.size());
  fields.value("count", pca.count);
  fields.require(pca.count > 0, "count", "must be positive");
  fields.value("whiten", pca.whiten);
  describe_report(fields.object("report"), pca.report, features, 0);
}

/// Whether a matrix of p x d has only zeros at (i, j) for i > j + p - d.
inline bool is_triangular(const Matrix& m) {
  for (Index j = 0; j < m.cols(); ++j) {
    if (!m.col(j).tail(m.cols() - 1 - j).isZero(0)) return false;
  }
  return true;
}

/// The `Form` in a variant. A Reader puts it there.
template <class Form, class Fields, class Variant>
auto& form_in(Variant& variant) {
  if constexpr (Fields::loads) variant = Form{};
  return *std::get_if<Form>(&variant);
}

/// A covariance, and the map that whitens it. `residuals` is null unless the data are wide.
template <class Fields, class AnyWhitener>
void describe_whitener(Fields fields, AnyWhitener& whitener, Index features,
                       const std::shared_ptr<const ResidualOperator>& residuals) {
  if (residuals) {
    auto& wide = form_in<WideCovariance, Fields>(whitener.covariance_form);
    if constexpr (Fields::loads) wide.residuals = residuals;
    fields.list("residual_scales", wide.row_roots, residuals->count());
    if (fields.has("extra_variances", wide.extra.size() > 0))
      fields.list("extra_variances", wide.extra, features);
    fields.value("shrinkage", wide.shrinkage);
    fields.require(is_share(wide.shrinkage), "shrinkage", "must be from 0 to 1");
  } else {
    describe_spread(fields, "covariance", form_in<DenseCovariance, Fields>(whitener.covariance_form).matrix,
                    features);
  }
  fields.value("log_determinant", whitener.log_determinant);
  if (residuals && fields.has("low_rank", whitener.woodbury() != nullptr)) {
    auto& woodbury = form_in<Woodbury, Fields>(whitener.form);
    if constexpr (Fields::loads) woodbury.covariance = *whitener.wide();
    fields.require(whitener.wide()->shrinkage > 0, "shrinkage", "must be positive beside \"low_rank\"");
    auto low_rank = fields.object("low_rank");
    low_rank.list("scale", woodbury.scale, features);
    low_rank.columns("inverse_factor", woodbury.factor, residuals->count(), residuals->count());
    low_rank.require(is_triangular(woodbury.factor), "inverse_factor", "is not triangular");
  } else {
    auto& factor = form_in<Factor, Fields>(whitener.form);
    fields.columns("whitening", factor.matrix, features, any_length);
    fields.require(factor.size() <= features, "whitening", "has more directions than there are features");
    fields.value("triangular", factor.triangular);
    fields.require(!factor.triangular || is_triangular(factor.matrix), "whitening", "is not triangular");
  }
  describe_columns(fields, "separating_features", whitener.separating.features, features);
  fields.list("separating_gains", whitener.separating.gains, whitener.separating.size());
}

/// Wide data's residuals stand once in a file, though every covariance refers to them.
template <class Fields>
std::shared_ptr<const ResidualOperator> describe_residuals(Fields& fields, const Whitener& pooled,
                                                           Index features) {
  if (!fields.has("residuals", pooled.wide() != nullptr)) return nullptr;
  if constexpr (Fields::loads) {
    Matrix loaded;
    fields.columns("residuals", loaded, features, any_length);
    fields.require(loaded.cols() > 0, "residuals", "is empty");
    return std::make_shared<const DenseResiduals>(std::make_shared<const Matrix>(std::move(loaded)));
  } else {
    fields.columns("residuals", pooled.wide()->residuals->dense(), features, any_length);
    return pooled.wide()->residuals;
  }
}

/// Gaussian groups, `own` of which have a covariance beside the pooled one.
template <class Fields, class AnyEstimate>
void describe_estimate(Fields& fields, AnyEstimate& estimate, Index features, Index groups, Index own) {
  fields.list("counts", estimate.counts, groups);
  fields.require(is_positive(estimate.counts), "counts", "must be positive");
  fields.value("degrees_of_freedom", estimate.freedom);
  fields.require(estimate.freedom > 0, "degrees_of_freedom", "must be positive");
  fields.columns("means", estimate.means, features, groups);
  fields.list("center", estimate.center, features);
  fields.columns("centered_means", estimate.deviations, features, groups);
  fields.list("resolution", estimate.resolution, features);
  describe_report(fields.object("report"), estimate.report, features, own);

  const auto residuals = describe_residuals(fields, estimate.pooled, features);
  describe_whitener(fields.object("pooled"), estimate.pooled, features, residuals);
  if constexpr (Fields::loads) {
    // The discriminants are solved again from these, by an eigensolver that needs finite input.
    fields.require(is_finite(4 * estimate.pooled.whiten(estimate.deviations).squaredNorm()), "centered_means",
                   "overflows when whitened");
  }
  if (own == 0) return;
  fields.objects("per_class", estimate.classes, own,
                 [&](auto part, auto& whitener) { describe_whitener(part, whitener, features, residuals); });
}

/// The classes of a classifier, and how often they occur.
template <class Fields, class Labels, class Priors>
void describe_classes(Fields& fields, Labels& classes, Priors& priors) {
  describe_ascending(fields, "classes", classes);
  fields.require(classes.size() >= 2, "classes", "must hold at least 2");
  require_class_limit(size_of(classes));
  fields.list("priors", priors, size_of(classes));
  fields.require(priors.minCoeff() >= 0 && std::abs(priors.sum() - 1) < 1e-9, "priors",
                 "must be 0 or more, and sum to 1");
}

}  // namespace separa::detail::json
