// The covariance that the classes share, whitened under any amount of shrinkage.
#pragma once

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/faint_directions.hpp"
#include "separa/detail/core/covariance/settings.hpp"
#include "separa/detail/core/covariance/shrinkage.hpp"
#include "separa/detail/core/covariance/whiten.hpp"
#include "separa/kernel/sizes.hpp"

namespace separa::detail {

/// Whitens W / freedom, and writes what it did to the report. It refers to its arguments.
class PooledCovariance {
 public:
  /// `centered_means` is p x K.
  PooledCovariance(const CovarianceSource& source, const LinearSettings& settings,
                   const Matrix& centered_means, double freedom, FitReport& report)
      : source_(source),
        centered_means_(centered_means),
        freedom_(freedom),
        known_(settings.known),
        weights_{1 / freedom},
        scales_(without_faded_features(source.scales(weights_))),
        standardize_(scales_),
        report_(report) {
    if (settings.target.size() > 0) set_relative_target(settings.target);
    if (varying() < source.features()) {
      separating_features_ =
          find_separating_features(scales_, centered_means, source.groups().counts, report);
    }
  }

  const CovarianceSource& source() const { return source_; }
  const Matrix& centered_means() const { return centered_means_; }
  const PoolingWeights& weights() const { return weights_; }
  const FeatureScales& scales() const { return scales_; }
  /// How many features vary within classes.
  Index varying() const { return standardize_.size(); }

  /// Whether shrinkage is towards the features' own variances.
  bool has_own_target() const { return !other_target_; }
  /// The standard deviations that shrinkage is towards.
  const Vector& target() const { return other_target_ ? target_ : scales_.standard_deviations; }
  /// Divides by those.
  const Scaling& by_target() const { return other_target_ ? *other_target_ : standardize_; }

  void set_target(Vector standard_deviations) {
    target_ = std::move(standard_deviations);
    other_target_.emplace(scales_, target_);
  }

  /// n - K
  double error_freedom() const {
    return source_.groups().effective_size() - static_cast<double>(source_.groups().groups());
  }

  /// With fewer degrees of freedom than features, the rank says nothing of the data. No weights make up for
  /// that in wide data.
  bool has_too_few_rows() const {
    const bool wide = varying() > larger(source_.rank_bound(), kernel::most_features_without_gram);
    return !known_ && (wide || error_freedom() < static_cast<double>(varying()));
  }

  /// Any blend of the scatter matrices, shrunk as this one is.
  Regularized regularized(const PoolingWeights& weights) const {
    return {weights, report_.shrinkage, report_.shrinkage > 0 ? target() : Vector()};
  }

  void whiten(double shrinkage) {
    decompose(shrinkage);
    screen();
  }

  /// The first half of `whiten`, which finds the rank with any faint directions in it.
  Index decompose(double shrinkage) {
    report_.shrinkage = shrinkage;
    report_.second_look = false;
    whitener_ = source_.factor(regularized(weights_), scales_);
    if (whitener_) return whitener_->rank;
    axes_ = source_.axes(weights_, shrinkage, scaling(), {shrinkage == 0 ? source_.rank_bound() : varying()});
    report_.second_look = axes_.second_look;
    return axes_.count();
  }

  /// The second half, which drops those along which the classes do not differ.
  void screen() {
    separating_directions_ = Matrix();
    report_.unresolved_directions = 0;
    keeps_faint_ = false;
    if (!whitener_) screen_axes();
    report_.rank = whitener_->rank;
    report_.separating_directions = separating_directions_.cols();
  }

  /// Whether the classes differ along a direction that any shrinkage would drown.
  bool keeps_faint() const { return keeps_faint_; }

  /// It does not yet have the separators.
  const Whitener& whitener() const { return *whitener_; }
  Whitener& whitener() { return *whitener_; }

  /// Gives a whitener a coordinate for each feature and direction that separates the classes.
  Whitener with_separators(Whitener whitener) const {
    whitener.separating = separating_features_;
    if (separating_directions_.cols() > 0) {
      whitener.set_factor(side_by_side(whitener.factor()->matrix, separating_directions_));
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

  /// Scales the target so that shrinkage keeps the mean variance in its units.
  SEPARA_COLD void set_relative_target(const Vector& relative) {
    if (varying() == 0) return;
    target_ = Scaling(scales_, relative).factors;
    scale_each(target_, scales_.standard_deviations);
    const double size = std::sqrt(squared_norm(target_) / static_cast<double>(varying()));
    set_scaled(target_, size, relative);
    set_target(target_);
  }

  const Scaling& scaling() const { return report_.shrinkage > 0 ? by_target() : standardize_; }

  SEPARA_COLD void screen_axes() {
    FaintDirections faint(source_, scaling(), axes_, centered_means_, freedom_);
    const std::vector<Index> kept = faint.screen(known_ || report_.shrinkage > 0 ? 0 : faint_variance);
    // With too few rows, directions without variance always exist and mean nothing.
    if (!has_too_few_rows() && axes_.count() < varying()) faint.search_null_space();
    separating_directions_ = faint.separating();
    report_.unresolved_directions = faint.unresolved();
    keeps_faint_ =
        separating_directions_.cols() > 0 || (!kept.empty() && axes_.values(kept.back()) < faint_variance);
    axes_.keep(kept);
    axes_.vectors = scale_rows(std::move(axes_.vectors), scaling().factors);
    whitener_ =
        with_axes(source_.unfactored(regularized(weights_)), std::move(axes_), scaling().log_determinant());
  }

  const CovarianceSource& source_;
  const Matrix& centered_means_;
  double freedom_;
  bool known_;
  PoolingWeights weights_;
  FeatureScales scales_;
  Scaling standardize_;
  Vector target_;
  std::optional<Scaling> other_target_;
  FitReport& report_;
  std::optional<Whitener> whitener_;
  Axes axes_;
  bool keeps_faint_ = false;
  SeparatingFeatures separating_features_;
  Matrix separating_directions_;
};

}  // namespace separa::detail
