// The covariance that the classes share, and the defaults for few rows and for faint directions.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/faint_directions.hpp"
#include "separa/detail/core/covariance/settings.hpp"
#include "separa/detail/core/covariance/shrinkage.hpp"
#include "separa/detail/core/covariance/whiten.hpp"

namespace separa::detail {

/// Whitens W / freedom, and writes what it did to the report.
class PooledCovariance {
 public:
  /// `centered_means` is p x K.
  PooledCovariance(const CovarianceSource& source, const LinearSettings& settings,
                   const Matrix& centered_means, double freedom, FitReport& report)
      : source_(source),
        weights_{1 / freedom},
        scales_(without_faded_features(source.scales(weights_))),
        standardize_(scales_),
        report_(report) {
    const double rows = source.groups().effective_size();
    const double error_freedom = rows - static_cast<double>(source.groups().groups());
    const Index varying = standardize_.size();
    const bool too_few = !settings.known && error_freedom < static_cast<double>(varying);
    const bool automatic = !settings.known && settings.shrinkage.method() == Shrinkage::Method::automatic;

    // With fewer degrees of freedom than features, the rank says nothing of the data and is not looked for.
    double share = automatic && too_few ? few_rows_share(error_freedom, varying) : 0;
    if (share == 0) {
      decompose(requested_shrinkage(settings.shrinkage, source, weights_, standardize_));
      if (automatic) share = too_few && rank() < varying ? 1 : few_rows_share(error_freedom, rank());
    }
    if (share > 0) decompose(share * ShrinkageIntensity(source, weights_, standardize_, rows).automatic());

    if (varying < source.features()) {
      separating_features_ =
          find_separating_features(scales_, centered_means, source.groups().counts, report);
    }
    if (!whitener_) {
      FaintDirections faint(source, standardize_, axes_, centered_means, freedom);
      const std::vector<Index> kept =
          faint.screen(settings.known || report.shrinkage > 0 ? 0 : faint_variance);
      // With too few rows, directions without variance always exist and mean nothing.
      if (!too_few && axes_.count() < varying) faint.search_null_space();
      separating_directions_ = faint.separating();
      whiten_by_axes(kept);
    }
    report.rank = whitener_->rank;
    report.separating_directions = separating_directions_.cols();
  }

  const PoolingWeights& weights() const { return weights_; }
  const FeatureScales& scales() const { return scales_; }
  /// How many features vary within classes.
  Index varying() const { return standardize_.size(); }
  /// It does not yet have the separators.
  const Whitener& whitener() const { return *whitener_; }
  Whitener& whitener() { return *whitener_; }

  /// Gives a whitener a coordinate for each feature and direction that separates the classes.
  Whitener with_separators(Whitener whitener) const {
    whitener.separating = separating_features_;
    if (separating_directions_.cols() > 0) {
      whitener.form = Factor{side_by_side(whitener.factor()->matrix, separating_directions_)};
    }
    return whitener;
  }

 private:
  /// A feature that has long stopped varying in a stream counts as constant.
  FeatureScales without_faded_features(FeatureScales scales) const {
    for (Index j = 0; j < source_.features(); ++j) {
      if (source_.recency(j, std::nullopt) >= faded_in_all) continue;
      scales.resolution(j) = larger(scales.resolution(j), scales.standard_deviations(j));
    }
    return scales;
  }

  /// Sets `whitener_` if factoring succeeds, and `axes_` otherwise.
  void decompose(double shrinkage) {
    report_.shrinkage = shrinkage;
    report_.second_look = false;
    whitener_ = source_.factor({weights_, shrinkage}, scales_);
    if (whitener_) return;
    axes_ =
        source_.axes(weights_, shrinkage, standardize_, {shrinkage == 0 ? source_.rank_bound() : varying()});
    report_.second_look = axes_.second_look;
  }

  Index rank() const { return whitener_ ? whitener_->rank : axes_.count(); }

  SEPARA_COLD void whiten_by_axes(const std::vector<Index>& kept) {
    axes_.keep(kept);
    axes_.vectors = scale_rows(std::move(axes_.vectors), standardize_.factors);
    whitener_ = with_axes(source_.unfactored({weights_, report_.shrinkage}), std::move(axes_),
                          standardize_.log_determinant());
  }

  const CovarianceSource& source_;
  PoolingWeights weights_;
  FeatureScales scales_;
  Scaling standardize_;
  FitReport& report_;
  std::optional<Whitener> whitener_;
  Axes axes_;
  SeparatingFeatures separating_features_;
  Matrix separating_directions_;
};

}  // namespace separa::detail
