// From rows or moments to Gaussian classes: the choice of a source, and the steps that follow it.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/gram_source.hpp"
#include "separa/detail/core/covariance/pooling.hpp"
#include "separa/detail/core/covariance/scatter_source.hpp"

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
  FitReport report;
};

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
  if constexpr (Settings::scatter == Scatter::per_class) {
    ClassCovariances<Settings> classes(source, settings, pooled, report);
    report.pooling = classes.pooling().amounts;
    result->added_variances = classes.pooling().added;
    for (ClassWhitener& own : classes.whiteners()) {
      report.second_look = report.second_look || own.second_look;
      result->classes.push_back(pooled.with_separators(std::move(own.whitener)));
    }
  }
  result->resolution = pooled.scales().resolution;
  result->pooled = pooled.with_separators(std::move(pooled.whitener()));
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
