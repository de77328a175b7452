// Features with no variance within classes. Where the class means differ in one, it separates the classes
// perfectly, and dropping it would throw away the best evidence there is.
#pragma once

#include <algorithm>
#include <vector>

#include "separa/detail/core/covariance/scaling.hpp"
#include "separa/detail/core/covariance/source.hpp"
#include "separa/detail/core/input/priors.hpp"
#include "separa/report.hpp"

namespace separa::detail {

/// The within-class standard deviation that a separator is given. `between` is that of its class means.
inline double separator_scale(double between, double resolution, double gap) {
  return smaller(larger(separator_deviation * between, separator_clearance * resolution),
                 gap / separator_clearance);
}

/// The least difference between two levels that is more than noise of this size, or `most` if that is less.
inline double smallest_gap(const Matrix& levels, double noise, double most) {
  const std::vector<Index> order = ascending_order(vector_of(levels));
  for (Index k = 1; k < levels.size(); ++k) {
    const double gap = levels(at(order, k)) - levels(at(order, k - 1));
    if (gap > std::sqrt(rounding_margin) * noise) most = smaller(most, gap);
  }
  return most;
}

/// Sorts the features that do not vary into the report's ignored and separating ones. `centered_means` is p x
/// K.
SEPARA_COLD inline SeparatingFeatures find_separating_features(const FeatureScales& scales,
                                                               const Matrix& centered_means,
                                                               const Vector& counts, FitReport& report) {
  const Vector between = root_mean_square(centered_means, proportions(counts));
  std::vector<double> shares;  // Of `between`.
  for (Index j = 0; j < between.size(); ++j) {
    if (scales.varies(j)) continue;
    const double resolution = scales.resolution(j);
    const bool separates = between(j) > larger(resolution, least_weight);
    (separates ? report.separating_features : report.ignored_features).push_back(j);
    if (!separates) continue;
    const double gap =
        smallest_gap(matrix_of(view(centered_means).middle_rows(j, 1)), resolution, between(j));
    shares.push_back(separator_scale(between(j), resolution, gap) / between(j));
  }
  // If the classes have no spread at all, one share for all gives the nearest mean on standardized features.
  if (!shares.empty() && size_of(shares) + size_of(report.ignored_features) == between.size()) {
    shares.assign(shares.size(), *std::min_element(shares.begin(), shares.end()));
  }
  SeparatingFeatures result{report.separating_features, Vector(size_of(shares))};
  for (Index s = 0; s < result.size(); ++s)
    result.gains(s) = 1 / (at(shares, s) * between(at(result.features, s)));
  return result;
}

}  // namespace separa::detail
