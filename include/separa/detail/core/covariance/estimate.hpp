// From rows or moments to Gaussian classes: the choice of a source, and the steps that follow it.
#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/rare_features.hpp"
#include "separa/detail/core/tuning/defaults.hpp"

namespace separa::detail {

/// All that a discriminant model knows of its data. It does not depend on the priors.
struct Estimate {
  Vector counts;
  Matrix means;                   ///< p x K.
  Vector center;                  ///< A point at the overall mean.
  Matrix centered_means;          ///< p x K: the means less the center, with all their digits.
  Vector resolution;              ///< The standard deviation that rounding the input could give each feature.
  double freedom = 0;             ///< W = freedom C.
  Whitener pooled;                ///< Of C.
  std::vector<Whitener> classes;  ///< Of each C_k, for QDA.
  Matrix added_variances;         ///< `ClassPooling::added`, for refits. It is not saved.
  Vector target;                  ///< The standard deviations that C was shrunk towards, unless its own.
  bool few_rows = false;          ///< `Defaults::few_rows`, for refits. It is not saved.
  FitReport report;
};

/// Whitens the classes of a QDA, and hands them to the estimate with the pooled covariance.
template <class = OnDemand>
void whiten_classes(PooledCovariance& pooled, const QuadraticSettings& settings, Estimate& result) {
  FitReport& report = result.report;
  ClassCovariances<> classes(settings, pooled, report);
  report.pooling = classes.pooling().amounts;
  result.added_variances = classes.pooling().added;
  for (ClassWhitener& own : classes.whiteners()) {
    report.second_look = report.second_look || own.second_look;
    result.classes.push_back(pooled.with_separators(std::move(own.whitener)));
  }
  result.pooled = pooled.with_separators(std::move(pooled.whitener()));
}

/// The same under any tuned pooling and, by default, without the correlations of rare features.
template <class = OnDemand>
void whiten_classes(PooledCovariance& pooled, QuadraticSettings settings, const std::optional<Tuning>& tuning,
                    Estimate& result) {
  FitReport& report = result.report;
  const GroupMeans& groups = pooled.source().groups();
  const bool can_mask = (settings.is_default() || settings.holds_defaults) &&
                        (pooled.source().wide() == nullptr || report.shrinkage > 0);
  for (Index k = 0; tuning && k < groups.groups(); ++k)
    settings.held.amounts.push_back(pooling_amount(groups, k, settings.divisor, tuning->pooled_rows));
  if (!can_mask) return whiten_classes(pooled, settings, result);
  const RareFeatures<> rare(
      pooled, result.few_rows || settings.holds_defaults || has_constant_in_class(pooled, settings.divisor));
  report.rare_features = rare.columns();
  if (report.rare_features.empty()) return whiten_classes(pooled, settings, result);
  rare.with_source(report.shrinkage, settings.divisor,
                   [&](const CovarianceSource& source, const Vector& target) {
                     report.ignored_features.clear();
                     report.separating_features.clear();
                     PooledCovariance masked(source, settings, result.centered_means, result.freedom, report);
                     if (target.size() > 0) masked.set_target(target);
                     masked.whiten(report.shrinkage);
                     whiten_classes(masked, settings, result);
                   });
  if (!tuning) return;
  // The offsets were fitted beside the determinants that the classes had before.
  Vector changes = tuning->log_determinants;
  for (Index k = 0; k < changes.size(); ++k)
    changes(k) -= at(result.classes, at(tuning->classes, k)).log_determinant;
  const double common = changes.sum() / static_cast<double>(changes.size());
  for (Index k = 0; k < changes.size(); ++k)
    at(report.score_offsets, at(tuning->classes, k)) -= report.score_scale * (changes(k) - common) / 2;
}

/// `Settings` is `LinearSettings` or `QuadraticSettings`.
template <class Settings = LinearSettings>
std::shared_ptr<const Estimate> estimate(const CovarianceSource& source, const Settings& settings) {
  const GroupMeans& groups = source.groups();
  auto result = std::make_shared<Estimate>();
  FitReport& report = result->report;
  result->freedom = degrees_of_freedom(groups.count(), groups.groups(), settings.divisor);
  result->counts = groups.counts;
  result->means = source.means();
  result->center = groups.center();
  result->centered_means = groups.means_about(result->center);
  PooledCovariance pooled(source, settings, result->centered_means, result->freedom, report);
  const Defaults defaults = whiten_as_asked(pooled, settings, report);
  result->few_rows = defaults.few_rows;
  result->resolution = pooled.scales().resolution;
  if (report.shrinkage > 0 && !pooled.has_own_target()) result->target = pooled.target();
  if constexpr (Settings::scatter == Scatter::per_class) {
    whiten_classes(pooled, settings, defaults.tuning, *result);
  } else {
    result->pooled = pooled.with_separators(std::move(pooled.whitener()));
  }
  return result;
}

/// Refuses too few classes, and matrices of `size` x `size` that would pass the memory limit.
template <class Settings>
void require_fittable(Index classes, Index size, const Settings& settings) {
  if (classes == 0) fail_without_weight();
  if (classes == 1) {
    fail(ErrorCode::class_count, "every row is in one class, ", settings.name(0),
         "; a classifier needs at least 2 classes");
  }
  const Index own = Settings::scatter == Scatter::per_class ? classes : 0;
  require_room(matrices_a_fit * (own + 1), size, Statistic::remedy(own));
}

/// QDA on classes of a few rows each is all but LDA, so it gets only a small share of the memory limit.
inline void require_populated(Index classes, Index rows, Index size) {
  constexpr Index few_rows = 4;
  constexpr double share = 1.0 / 8;
  const double bytes = sizeof(double) * static_cast<double>(matrices_a_fit * classes * size * size);
  if (rows >= few_rows * classes || bytes <= share * SEPARA_MEMORY_LIMIT) return;
  fail(ErrorCode::too_large, "the ", rows, " rows hold ", classes, " classes, whose ", size, " x ", size,
       " matrices would take ", std::ceil(bytes / 0x1p30),
       " GiB; if the labels are a continuous target, bin them, and otherwise use LDA");
}

/// From moments, and from the rows again if `rows` can read them.
template <class Settings = LinearSettings>
std::shared_ptr<const Estimate> estimate(const Statistic& statistic, RowReader rows,
                                         const Settings& settings) {
  require_fittable(statistic.groups(), statistic.features(), settings);
  return estimate(ScatterSource(statistic, std::move(rows)), settings);
}

/// Refuses at once what the shape of a dense or sparse sample rules out.
template <class Rows, class Settings>
void require_fittable_rows(const Rows& sample, Index classes, const Settings& settings) {
  require_data(sample.X);
  const Index size = matrix_order(sample.X.rows, sample.X.cols);
  require_fittable(classes, size, settings);
  if (Settings::scatter == Scatter::per_class) require_populated(classes, sample.X.rows, size);
  if (sample.weights == nullptr)
    degrees_of_freedom(static_cast<double>(sample.X.rows), classes, settings.divisor);
}

/// `mean_weights` replace those of the sample, where its rows are parts of fewer real ones.
template <class T, class Settings = LinearSettings>
std::shared_ptr<const Estimate> estimate(const Sample<T>& sample, Index classes, const Settings& settings,
                                         const Vector* mean_weights = nullptr) {
  require_fittable_rows(sample, classes, settings);
  if (is_wide(sample.X.rows, sample.X.cols)) {
    WideStatistic statistic = wide_statistic(sample, classes, Extras::residuals);
    if (mean_weights != nullptr) statistic.mean_weights = *mean_weights;
    return estimate(GramSource(statistic, Residuals(sample, statistic)), settings);
  }
  Statistic statistic = statistic_of(sample, Settings::scatter, classes);
  if (mean_weights != nullptr) statistic.mean_weights = *mean_weights;
  return estimate(statistic, reader_of(Residuals(sample, statistic)), settings);
}

}  // namespace separa::detail
