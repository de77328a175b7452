// The saved fields of what the models and moments are made of, as docs/file-format.md lists them.
// `Fields` is a Writer, which is given const values, or a Reader, which fills and checks them.
#pragma once

#include <algorithm>
#include <functional>

#include "separa/detail/core/components/principal.hpp"
#include "separa/detail/core/fitted.hpp"
#include "separa/detail/modules/json/reader.hpp"

namespace separa::detail::json {

/// Saved priors sum to 1 within K eps. This allows for the most classes, and for priors typed to ten digits.
inline constexpr double prior_sum_error = 1e-9;

/// A saved PCA's variances may pass their total by this share, which allows for a fit in float.
inline constexpr double variance_sum_error = 1e-3;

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
void describe_symmetric(Fields& fields, const char* key, Symmetric& matrix, Index features) {
  fields.triangle(key, matrix, features);
  fields.require(matrix.diagonal().minCoeff() >= 0, key, "has a negative variance");
}

/// Of EM.
template <class Fields, class Outcome>
void describe_iterations(Fields& fields, Outcome& outcome) {
  fields.value("iterations", outcome.iterations);
  fields.require(outcome.iterations >= 0, "iterations", "must not be negative");
  fields.value("converged", outcome.converged);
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
  const auto& ignored = report.ignored_features;
  for (const Index j : report.separating_features) {
    fields.require(!std::binary_search(ignored.begin(), ignored.end(), j), "separating_features",
                   "names a feature that is also ignored");
  }
  fields.require(
      report.rank + report.separating_directions + size_of(ignored) + size_of(report.separating_features) <=
          features,
      "rank", "must not exceed the number of features that vary");
  fields.value("shrinkage", report.shrinkage);
  fields.require(is_share(report.shrinkage), "shrinkage", "must be from 0 to 1");
  fields.list("pooling", report.pooling, pooled_classes);
  fields.require(std::all_of(report.pooling.begin(), report.pooling.end(), is_share), "pooling",
                 "must be from 0 to 1");
  fields.value("second_look", report.second_look);
  if (fields.has("iterations", report.iterations > 0 || !report.converged))
    describe_iterations(fields, report);
  if (fields.has("unpaired_features", !report.unpaired_features.empty())) {
    describe_columns(fields, "unpaired_features", report.unpaired_features, features);
  }
}

template <class Fields, class AnyStatistic>
void describe_statistic(Fields& fields, AnyStatistic& statistic, Index features, Index groups) {
  constexpr std::int64_t most_rows = std::int64_t{1} << 53;  // So that a double counts them exactly.
  fields.value("rows", statistic.rows);
  fields.require(statistic.rows >= 0 && statistic.rows <= most_rows, "rows", "must be from 0 to 2^53");
  fields.list("counts", statistic.counts, groups);
  fields.require((statistic.counts.array() >= 0).all(), "counts", "must not be negative");
  if (fields.has("mean_weights", true)) {
    fields.list("mean_weights", statistic.mean_weights, groups);
    fields.require(is_positive(statistic.mean_weights), "mean_weights", "must be positive");
  } else if constexpr (!std::is_const_v<AnyStatistic>) {  // Version 1: as if all rows had one weight.
    const bool known = statistic.rows > 0 && statistic.count() > least_weight;
    statistic.mean_weights =
        filled(groups, known ? statistic.count() / static_cast<double>(statistic.rows) : 1);
  }
  fields.columns("origins", statistic.origins, features, groups);
  fields.columns("offsets", statistic.offsets, features, groups);
  fields.objects("within", statistic.scatters, statistic.kind == Scatter::per_class ? groups : 1,
                 [&](auto part, auto& scatter) { describe_symmetric(part, "scatter", scatter, features); });
  if (fields.has("faded", statistic.faded.size() > 0)) {
    fields.columns("faded", statistic.faded, features + 1, size_of(statistic.scatters));
  }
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
                     pca.variances.sum() <= (1 + variance_sum_error) * pca.total_variance,
                 "variances", "must be positive, no more than the features, and within the total");
  fields.columns("components", pca.components, features, pca.variances.size());
  fields.value("count", pca.count);
  fields.require(pca.count > 0, "count", "must be positive");
  fields.value("whiten", pca.whiten);
  describe_report(fields.object("report"), pca.report, features, 0);
}

/// The classes of a classifier, and how often they occur.
template <class Fields, class Labels, class Priors>
void describe_classes(Fields& fields, Labels& classes, Priors& priors) {
  describe_ascending(fields, "classes", classes);
  fields.require(classes.size() >= 2, "classes", "must hold at least 2");
  require_class_limit(size_of(classes));
  fields.list("priors", priors, size_of(classes));
  fields.require(priors.minCoeff() >= 0 && std::abs(priors.sum() - 1) < prior_sum_error, "priors",
                 "must be 0 or more, and sum to 1");
}

}  // namespace separa::detail::json
