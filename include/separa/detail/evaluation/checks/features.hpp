// Features that others determine, and features that determine the label.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "separa/detail/covariance/within.hpp"
#include "separa/detail/evaluation/checks/survey.hpp"
#include "separa/detail/models/robust/scales.hpp"
#include "separa/detail/tails.hpp"

namespace separa::detail {

/// The features whose tolerance is under 0.02, and not merely for want of rows.
template <class = OnDemand>
std::vector<Index> collinear_features(const Survey& survey) {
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
    if (std::sqrt(variances(j)) <= pooled->resolution(j) || squares > 0.02 * left) continue;
    if ((1 - chi_square_tail(squares / 0.2, left)) * static_cast<double>(p) < false_alarm) {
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
/// code for the label or for one class does. A code may be wrong in a fiftieth of a class's rows at either
/// end.
template <class = OnDemand>
bool determines_label(const Survey& survey, Index j) {
  std::vector<std::pair<double, double>> ranges;
  bool coded = true;
  for (const Survey::Group& group : survey.groups) {
    const Vector values = vector_of(survey.column(group, j));
    const Index slips = group.count / 50;
    const double middle = order_statistic(values, slips);
    if (middle == order_statistic(values, group.count - 1 - slips)) {
      ranges.emplace_back(middle, middle);
    } else {
      ranges.emplace_back(values.minCoeff(), values.maxCoeff());
      coded = false;
    }
  }
  std::sort(ranges.begin(), ranges.end());
  if (coded) return ranges.front() != ranges.back();
  const auto overlap = [](const auto& low, const auto& high) { return low.second >= high.first; };
  return std::adjacent_find(ranges.begin(), ranges.end(), overlap) == ranges.end();
}

/// None, if the rows are so few that some feature could do it by chance.
template <class = OnDemand>
std::vector<Index> leaking_features(const Survey& survey) {
  std::vector<Index> features;
  if (log_chance_of_sorted_classes(survey) > std::log(false_alarm / static_cast<double>(survey.X.cols())))
    return features;
  for (Index j = 0; j < survey.X.cols(); ++j) {
    if (determines_label(survey, j)) features.push_back(j);
  }
  return features;
}

}  // namespace separa::detail
