// The shape of each feature, and whether others determine it or it determines the label.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/within.hpp"
#include "separa/detail/core/input/levels.hpp"
#include "separa/detail/modules/checks/survey.hpp"
#include "separa/detail/modules/explain/tails.hpp"
#include "separa/detail/modules/outliers/standardized.hpp"
#include "separa/finding.hpp"

namespace separa::detail {

enum class Profile { constant, regular, binary, zero_inflated, skewed };

/// D'Agostino's transformation holds from this many values on, and fewer show no shape.
inline constexpr Index least_shaped_rows = 8;

/// The two-sided p-value of the skewness of n Gaussian values, by D'Agostino's transformation (1970).
inline double skewness_tail(double skewness, double n) {
  const double y = skewness * std::sqrt((n + 1) * (n + 3) / (6 * (n - 2)));
  const double kurtosis =
      3 * (n * n + 27 * n - 70) * (n + 1) * (n + 3) / ((n - 2) * (n + 5) * (n + 7) * (n + 9));
  const double w = std::sqrt(2 * (kurtosis - 1)) - 1;
  return std::erfc(std::asinh(std::abs(y) * std::sqrt((w - 1) / 2)) / std::sqrt(std::log(w)));
}

/// Summed about the first value, so that equal values have a deviation of exactly 0. The divisor is n.
inline std::pair<double, double> mean_and_deviation(Span<const double> values) {
  const auto n = static_cast<double>(values.size);
  double shift = 0;
  for (Index i = 0; i < values.size; ++i) shift += values.data[i] - values.data[0];
  const double mean = values.data[0] + shift / n;
  double squares = 0;
  for (Index i = 0; i < values.size; ++i) squares += square(values.data[i] - mean);
  return {mean, std::sqrt(squares / n)};
}

/// Bulmer's "highly skewed".
inline constexpr double marked_skewness = 1;

/// Feature j after a transform, standardized within each class in which it varies.
template <class = OnDemand>
Vector class_scores(const Survey& survey, Index j, Finding::Transform transform = Finding::Transform::none) {
  Vector scores(survey.X.rows());
  Index count = 0;
  for (const Survey::Group& group : survey.groups) {
    Vector values = vector_of(survey.column(group, j));
    for (double& value : values) {
      if (transform == Finding::Transform::logarithm) value = std::log(value);
      if (transform == Finding::Transform::square_root) value = std::sqrt(value);
    }
    const auto [mean, deviation] = mean_and_deviation(values);
    for (Index i = 0; i < group.count && deviation > 0; ++i) scores(count++) = (values(i) - mean) / deviation;
  }
  return vector_of({scores.data(), count});
}

inline double skewness_of(const Vector& scores) {
  return scores.size() > 0 ? weighted_squares(scores, scores) / static_cast<double>(scores.size()) : 0;
}

/// Whether a feature has a marked skewness that is not just a few outliers'.
template <class = OnDemand>
bool is_skewed(const Survey& survey, Index j) {
  // Bowley's measure on the 5% and 95% quantiles, which outliers do not move. A gamma of skewness 1 has 0.28.
  constexpr double least_quantile_skewness = 0.2;
  constexpr Index rows_a_tail_row = 20;
  Vector scores = class_scores(survey, j);
  const Index count = scores.size();
  if (count < least_shaped_rows) return false;
  const double skewness = skewness_of(scores);
  const double chance =
      skewness_tail(skewness, static_cast<double>(count)) * static_cast<double>(survey.X.cols());
  if (std::abs(skewness) < marked_skewness || chance > false_alarm) return false;
  Partitioner(count).sort(scores.data(), count);
  const double low = scores(count / rows_a_tail_row);
  const double high = scores(count - 1 - count / rows_a_tail_row);
  return (low + high - 2 * scores(count / 2)) * (skewness > 0 ? 1 : -1) >
         least_quantile_skewness * (high - low);
}

/// The transform that feature j allows, given its `least` value in all rows, and that takes off a good part
/// of its skewness. The logarithm is preferred, unless it leaves a marked skewness and the root leaves less.
template <class = OnDemand>
Finding::Transform transform_for(const Survey& survey, Index j, double least) {
  using Transform = Finding::Transform;
  constexpr double most_left = 0.8;  // Of the skewness. Both leave more where the values lie far from 0.
  const double before = skewness_of(class_scores(survey, j));
  if (least < 0 || before <= 0) return Transform::none;
  const auto after = [&](Transform transform) {
    return std::abs(skewness_of(class_scores(survey, j, transform)));
  };
  const double rooted = after(Transform::square_root);
  if (least > 0 &&
      after(Transform::logarithm) < smaller(most_left * before, larger(marked_skewness, rooted))) {
    return Transform::logarithm;
  }
  return rooted < most_left * before ? Transform::square_root : Transform::none;
}

template <class = OnDemand>
Profile profile_of(const Survey& survey, Index j) {
  constexpr Index least_zeros = 5;  // Fewer are no spike, however few the rows.
  constexpr Index rows_a_zero = 4;
  const std::vector<double> levels = levels_of(survey.sample(), j);
  if (levels.size() == 1) return Profile::constant;
  if (survey.X.rows() < least_shaped_rows) return Profile::regular;
  if (levels.size() == 2) return Profile::binary;
  // Coarsely rounded values about 0 also hold many zeros.
  const Index zero_count = std::count(&survey.X(0, j), &survey.X(0, j) + survey.X.rows(), 0.0);
  if (zero_count >= least_zeros && rows_a_zero * zero_count >= survey.X.rows() &&
      (levels.empty() || levels.front() == 0)) {
    return Profile::zero_inflated;
  }
  return is_skewed(survey, j) ? Profile::skewed : Profile::regular;
}

/// The features whose tolerance is low, and not merely for want of rows.
template <class = OnDemand>
std::vector<Index> collinear_features(const Survey& survey) {
  constexpr double low_tolerance = 0.02;   // A variance inflation of 50.
  constexpr double sound_tolerance = 0.2;  // One of 5, a common limit, which the test must rule out.
  const Index p = survey.X.cols();
  const Index groups = size_of(survey.groups);
  std::vector<Index> features;
  if (survey.X.rows() - groups < p) return features;
  const auto pooled = estimate(survey.sample(), groups, {Shrinkage::none()});
  const Vector tolerance = tolerances_of(*pooled);
  const Vector variances = pooled->pooled.variances();
  const double freedom = error_freedom(*pooled);
  const double left = freedom - static_cast<double>(pooled->report.rank) + 1;
  for (Index j = 0; j < p; ++j) {
    const double squares = tolerance(j) * freedom;  // The true tolerance times a chi-square.
    if (std::sqrt(variances(j)) <= pooled->resolution(j) || squares > low_tolerance * left) continue;
    if ((1 - chi_square_tail(squares / sound_tolerance, left)) * static_cast<double>(p) < false_alarm) {
      features.push_back(j);
    }
  }
  return features;
}

/// The logarithm of the chance that a feature without ties and without information leaves every class a range
/// of its own: K! prod n_k! / n!.
template <class = OnDemand>
double log_chance_of_sorted_classes(const Survey& survey) {
  const auto log_factorial = [](Index n) {
    return log_product(n, [](Index i) { return static_cast<double>(i + 1); });
  };
  double sum = log_factorial(size_of(survey.groups)) - log_factorial(survey.X.rows());
  for (const Survey::Group& group : survey.groups) sum += log_factorial(group.count);
  return sum;
}

/// Whether feature j gives each class a range of its own, as a sorted row number does, or one value, as a
/// code for the label or for one class does.
template <class = OnDemand>
bool determines_label(const Survey& survey, Index j, bool ranges_count) {
  constexpr Index rows_an_error = 50;  // A code may be wrong in one of so many rows, at either end.
  std::vector<std::pair<double, double>> ranges;
  bool coded = true;
  for (const Survey::Group& group : survey.groups) {
    const auto values = survey.column(group, j);
    const Index errors = group.count / rows_an_error;
    const double middle = median_of({values.data, 4 * errors + 1});  // A code would be most of these.
    Index below = 0;
    Index above = 0;
    for (Index i = 0; i < values.size; ++i) {
      below += values.data[i] < middle ? 1 : 0;
      above += values.data[i] > middle ? 1 : 0;
    }
    if (larger(below, above) <= errors) {
      ranges.emplace_back(middle, middle);
    } else {
      ranges.emplace_back(values.vector().minCoeff(), values.vector().maxCoeff());
      coded = false;
    }
  }
  std::sort(ranges.begin(), ranges.end());
  if (coded) return ranges.front() != ranges.back();
  const auto overlap = [](const auto& low, const auto& high) { return low.second >= high.first; };
  return ranges_count && std::adjacent_find(ranges.begin(), ranges.end(), overlap) == ranges.end();
}

/// None, if the rows are so few that some feature could do it by chance. If only the `independent` rows are
/// that few, codes still count.
template <class = OnDemand>
std::vector<Index> leaking_features(const Survey& survey, const Survey& independent) {
  const double log_limit = std::log(false_alarm / static_cast<double>(survey.X.cols()));
  std::vector<Index> features;
  if (log_chance_of_sorted_classes(survey) > log_limit) return features;
  const bool ranges_count = log_chance_of_sorted_classes(independent) <= log_limit;
  for (Index j = 0; j < survey.X.cols(); ++j) {
    if (determines_label(survey, j, ranges_count)) features.push_back(j);
  }
  return features;
}

}  // namespace separa::detail
