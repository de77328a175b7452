// What a fit does when the caller names no amount: the textbook with plenty of rows, and otherwise what its
// own left-out rows favor. Without rows, formulas stand in for those.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "separa/detail/core/tuning/tuner.hpp"

namespace separa::detail {

/// How much of the tuned amounts applies: all up to 5 degrees of freedom a dimension, and none from 10.
inline double tuning_share(double freedom, Index dimensions) {
  if (dimensions <= most_unregularized_dimensions) return 0;
  return std::clamp(2 - freedom / (5 * static_cast<double>(dimensions)), 0.0, 1.0);
}

/// The scores of classes with their own covariances are noisier than the theory of a shared one allows for.
/// On real data they deserve about this share of its scale.
inline constexpr double quadratic_scale_share = 0.5;

struct Shortage {
  Index dimensions;  ///< That tuning must be measured against: 0 where it would do harm.
  /// The share of a formula's amount that stands in for tuning. If it is 0, the covariance has been whitened.
  double formula_share;
  bool is_singular = false;  ///< For want of distinct rows, however many copies or weights there are.
};

/// The number of distinct rows, if the rank is all that they allow, and otherwise 0. Only copies have then
/// made the rows look plenty, and the directions that separate the classes mean nothing.
template <class = OnDemand>
SEPARA_COLD Index exhausted_rows(const PooledCovariance& pooled, Index rank) {
  if (!pooled.source().has_rows() || pooled.source().groups().groups() > most_validated_classes) return 0;
  const ValidationRows sample =
      validation_rows(pooled.source(), pooled.by_target(), most_validation_rows(false, 0));
  const auto is_whole = [](const ValidationRows::Class& own) { return own.whole; };
  const bool counted = std::all_of(sample.classes.begin(), sample.classes.end(), is_whole);
  return counted && sample.rows() - size_of(sample.classes) <= rank ? sample.rows() : 0;
}

template <class = OnDemand>
Shortage measure_shortage(PooledCovariance& pooled, const FitReport& report) {
  const Index varying = pooled.varying();
  const bool many_features = varying > most_unregularized_dimensions;
  if (pooled.has_too_few_rows() && many_features) return {varying, 1, true};
  const Index rank = pooled.decompose(0);
  if (pooled.has_too_few_rows() && rank < varying) return {0, 1};
  if (const double share = few_rows_share(pooled.error_freedom(), rank); share > 0) return {rank, share};
  pooled.screen();
  if (report.separating_directions > 0 && rank > most_unregularized_dimensions) {
    // Distinct rows that span the features, as the levels of a category do, are a table of counts.
    const Index distinct = exhausted_rows(pooled, rank);
    if (distinct > 0) return distinct < varying ? Shortage{varying, 1, true} : Shortage{rank, 0};
  }
  return {pooled.keeps_faint() ? 0 : report.rank, 0};
}

/// Empty if too few rows can be left out, or their scores say nothing.
template <class Settings>
std::optional<Tuning> tune(const PooledCovariance& pooled, const Settings& settings, double share) {
  static constexpr bool quadratic = Settings::scatter == Scatter::per_class;
  ValidationRows rows =
      validation_rows(pooled.source(), pooled.by_target(), most_validation_rows(quadratic, pooled.varying()));
  if (rows.classes.size() < 2 || rows.rows() < fewest_validated_rows) return std::nullopt;
  Tuner<> tuner(pooled, std::move(rows));
  Tuning result;
  if constexpr (quadratic) {
    result = tuner.quadratic(settings.divisor, share);
  } else {
    result = tuner.linear(share);
  }
  return result.calibration.is_valid() ? std::optional(std::move(result)) : std::nullopt;
}

struct Defaults {
  bool few_rows = false;  ///< Whether the fit tuned itself, or would have with rows.
  std::optional<Tuning> tuning{};
};

/// Whitens the pooled covariance under the shrinkage that the settings ask for, and sets the report's
/// calibration.
template <class Settings>
Defaults whiten_as_asked(PooledCovariance& pooled, const Settings& settings, FitReport& report) {
  static constexpr bool quadratic = Settings::scatter == Scatter::per_class;
  const CovarianceSource& source = pooled.source();
  if (!settings.shrinks_automatically()) {
    pooled.whiten(requested_shrinkage(settings.shrinkage, source, pooled.weights(), pooled.by_target()));
    return {};
  }
  const Shortage shortage = settings.chosen_from_many && pooled.varying() > most_unregularized_dimensions
                                ? Shortage{pooled.varying(), 1, true}
                                : measure_shortage(pooled, report);
  const double freedom = shortage.is_singular ? 0
                         : quadratic          ? least_class_freedom(source.groups())
                                              : pooled.error_freedom();
  double share = settings.is_default() ? tuning_share(freedom, shortage.dimensions) : 0;
  if constexpr (quadratic) {
    // Such a class has no textbook covariance to fade towards.
    if (share > 0 && has_constant_in_class(pooled, settings.divisor)) share = 1;
  }
  Defaults result{share > 0};
  if (share > 0 && source.has_rows() && settings.independent_rows)
    result.tuning = tune(pooled, settings, share);
  if (const std::optional<Tuning>& tuning = result.tuning) {
    pooled.whiten(tuning->shrinkage);
    report.validated_rows = tuning->rows;
    report.score_scale = tuning->calibration.scale;
    report.score_offsets.resize(static_cast<std::size_t>(source.groups().groups()));
    for (Index k = 0; k < size_of(tuning->classes); ++k)
      at(report.score_offsets, at(tuning->classes, k)) = tuning->calibration.offsets(k);
    return result;
  }
  if (shortage.formula_share > 0) {
    const ShrinkageIntensity intensity(source, pooled.weights(), pooled.by_target());
    pooled.whiten(shortage.formula_share * intensity.automatic());
  }
  if (share > 0) {
    const double scale = gaussian_scale(pooled, report.shrinkage) * (quadratic ? quadratic_scale_share : 1);
    report.score_scale = faded_scale(scale, share);
  }
  return result;
}

}  // namespace separa::detail
