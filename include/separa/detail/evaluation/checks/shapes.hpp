// The shape of each feature on its own.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "separa/detail/columns.hpp"
#include "separa/detail/evaluation/checks/survey.hpp"
#include "separa/detail/input/levels.hpp"

namespace separa::detail {

enum class Profile { constant, regular, binary, zero_inflated, skewed };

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

/// Whether a feature, standardized within each class, has a skewness over 1 that is not just a few outliers'.
template <class = OnDemand>
bool is_skewed(const Survey& survey, Index j) {
  Vector scores(survey.X.rows());
  Index count = 0;
  for (const Survey::Group& group : survey.groups) {
    const auto [mean, deviation] = mean_and_deviation(survey.column(group, j));
    for (Index i = 0; i < group.count && deviation > 0; ++i) {
      scores(count++) = (survey.X(group.first + i, j) - mean) / deviation;
    }
  }
  if (count < 8) return false;
  double skewness = 0;
  for (Index i = 0; i < count; ++i) skewness += scores(i) * square(scores(i)) / static_cast<double>(count);
  const double chance =
      skewness_tail(skewness, static_cast<double>(count)) * static_cast<double>(survey.X.cols());
  if (std::abs(skewness) < 1 || chance > false_alarm) return false;
  std::sort(scores.data(), scores.data() + count);
  const double low = scores(count / 20);
  const double high = scores(count - 1 - count / 20);
  return (low + high - 2 * scores(count / 2)) * (skewness > 0 ? 1 : -1) > 0.2 * (high - low);
}

template <class = OnDemand>
Profile profile_of(const Survey& survey, Index j) {
  const std::vector<double> levels = levels_of(survey.sample(), j);
  if (levels.size() == 1) return Profile::constant;
  if (survey.X.rows() < 8) return Profile::regular;
  if (levels.size() == 2) return Profile::binary;
  // Coarsely rounded values about 0 also hold many zeros.
  const Index zero_count = std::count(&survey.X(0, j), &survey.X(0, j) + survey.X.rows(), 0.0);
  if (zero_count >= 5 && 4 * zero_count >= survey.X.rows() && (levels.empty() || levels.front() == 0)) {
    return Profile::zero_inflated;
  }
  return is_skewed(survey, j) ? Profile::skewed : Profile::regular;
}

}  // namespace separa::detail
