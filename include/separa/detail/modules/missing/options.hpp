// The choices that shape a fit to rows with missing values, and the filling of their holes.
#pragma once

#include <optional>

#include "separa/detail/matrix.hpp"

namespace separa {

/// For the fits to `with_missing(X, options)`.
struct MissingOptions {
  /// The most steps of EM. It needs more the more is missing.
  Index max_iterations = 1000;
  /// EM stops when a step moves no mean or covariance by more than this, in standard deviations. By default
  /// that is 1e-8 or, where few rows call for a prior, a small share of the sampling error.
  std::optional<double> tolerance{};
};

/// What `impute` puts in a hole.
enum class Fill {
  expected,  ///< Its mean, given the row's other cells.
  /// The same, but if most of its column in X is one value and the mean is near that, then that value. Use it
  /// before `find_outliers` and `check_assumptions`, which judge flags and counts by their ties.
  keeping_ties
};

}  // namespace separa
