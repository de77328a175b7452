// A statistic from counts, means and covariances that the caller already has.
#pragma once

#include <string>

#include "separa/detail/core/input/input.hpp"
#include "separa/detail/core/moments/statistic.hpp"
#include "separa/detail/linalg/cholesky.hpp"

namespace separa::detail {

/// Whether a matrix is symmetric and has no negative variance in any direction, up to `slack` on the
/// correlation scale.
inline bool is_covariance(Matrix c, double slack) {
  Vector standard_deviations(c.rows());
  for (Index j = 0; j < c.rows(); ++j) {
    if (c(j, j) < 0) return false;
    standard_deviations(j) = std::sqrt(c(j, j));
  }
  for (Index j = 0; j < c.cols(); ++j) {
    for (Index i = j + 1; i < c.rows(); ++i) {
      const double unit = standard_deviations(i) * standard_deviations(j);
      if (std::abs(c(i, j) - c(j, i)) > slack * unit || (unit == 0 && c(i, j) != 0)) return false;
      if (unit > 0) c(i, j) /= unit;
    }
    c(j, j) = 1 + slack;
  }
  mirror_lower(c);
  return inverse_cholesky(c);
}

/// Sets a statistic's counts, and its means from one a row.
template <class T>
void set_means(Statistic& statistic, const Vector& counts, View<T> means) {
  if (counts.size() != statistic.groups() || means.rows != statistic.groups()) {
    fail(ErrorCode::size_mismatch, "there are ", statistic.groups(), " classes but ", counts.size(),
         " counts and ", means.rows, " means; give one mean a row");
  }
  require_finite(means);
  for (Index k = 0; k < means.rows; ++k) {
    if (!is_finite(counts(k)) || counts(k) <= 0) {
      fail(ErrorCode::invalid_weight, "count ", k, " is ", counts(k), "; counts must be positive and finite");
    }
    for (Index j = 0; j < means.cols; ++j) statistic.origins(j, k) = static_cast<double>(means(k, j));
  }
  statistic.counts = counts;
  statistic.input_epsilon = epsilon<T>;
}

/// Sets the scatter that holds `group` to `freedom` times a covariance, called `name` in messages.
template <class Derived>
void set_covariance(Statistic& statistic, Index group, const Eigen::DenseBase<Derived>& covariance,
                    double freedom, const std::string& name) {
  const Index features = statistic.features();
  if (covariance.rows() != features || covariance.cols() != features) {
    fail(ErrorCode::size_mismatch, name, " is ", covariance.rows(), " x ", covariance.cols(),
         ", but the means have ", features, " features");
  }
  const Matrix c = covariance.derived().matrix().template cast<double>();
  const double rounding = epsilon<ScalarOf<Derived>>;
  require_finite(view(c));
  if (!is_covariance(c, given_covariance_error(rounding, features))) {
    fail(ErrorCode::invalid_option, name, " is not symmetric and positive semidefinite");
  }
  statistic.scatter_of(group) = freedom * c;
  statistic.sum_epsilon = larger(statistic.sum_epsilon, rounding);
  statistic.require_in_range();
}

}  // namespace separa::detail
