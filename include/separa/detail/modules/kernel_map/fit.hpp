// From training rows to the scales and landmarks of a kernel map.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/core/moments/wide_statistic.hpp"
#include "separa/detail/modules/kernel_map/nystroem.hpp"

namespace separa::detail {

/// The mean, the bandwidth and the factors. Two standardized rows in p varying features lie sqrt(2 p) apart
/// in the mean square, so by default their kernel is about 1 / e. Narrower ones fit more of the noise.
template <class T>
Landmarks kernel_scales(const Sample<T>& sample, std::optional<double> bandwidth) {
  const auto statistic = wide_statistic(sample, 1);
  Landmarks result{statistic.center(), filled(sample.X.cols, 0), {}};
  double varying = 0;
  for (Index j = 0; j < sample.X.cols; ++j) {
    const double deviation = std::sqrt(statistic.squares(j) / statistic.count());
    if (deviation <= rounding_units * statistic.input_epsilon * std::abs(result.mean(j))) continue;
    result.factors(j) = 1 / deviation;
    ++varying;
  }
  if (varying == 0) fail(ErrorCode::singular, "all rows are equal, so a kernel map has nothing to describe");
  result.bandwidth = bandwidth.value_or(std::sqrt(varying));
  divide_by(result.factors, result.bandwidth);
  return result;
}

template <class T>
Landmarks find_landmarks(const Sample<T>& sample, Index most, std::optional<double> bandwidth,
                         std::uint64_t seed) {
  constexpr Index rows_an_output = 3;        // So a classifier has enough rows for its features.
  constexpr Index most_rows_a_landmark = 8;  // More would hardly move the centers.
  constexpr Index least_drawn = 1000;        // They cost nothing, and place a few centers better.
  require_data(sample.X);
  if (most < 1 || most > most_landmarks)
    fail(ErrorCode::invalid_option, AtOption{"landmarks"}, "landmarks must be from 1 to ", most_landmarks,
         ", not ", most);
  if (bandwidth && !(is_finite(*bandwidth) && *bandwidth > 0)) {
    fail(ErrorCode::invalid_option, AtOption{"bandwidth"}, "the bandwidth must be a positive number, not ",
         *bandwidth);
  }
  std::vector<Index> rows = std::move(rows_by_class(sample, 1)[0]);
  const Index count = smaller(most, size_of(rows) / rows_an_output);
  if (count == 0) {
    fail(ErrorCode::too_few_rows, "a kernel map needs 3 rows or more that have weight, not ", rows.size());
  }
  Landmarks result = kernel_scales(sample, bandwidth);
  Random random(seed);
  rows = sample_of(rows, larger(most_rows_a_landmark * count, least_drawn), random);
  Matrix points = allocate(sample.X.cols, size_of(rows));
  for (Index i = 0; i < points.cols(); ++i) scale_row(result, sample.X, at(rows, i), &points(0, i));
  Vector deviations = result.factors;
  for (double& deviation : deviations) deviation = deviation > 0 ? 1 / result.bandwidth : 0;
  result.points = without_redundant(landmarks_for(points, deviations, count, random));
  return result;
}

}  // namespace separa::detail
