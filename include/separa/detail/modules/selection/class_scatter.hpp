// What tests of single features need of labeled data: the scatter between classes, and that within them.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "separa/detail/core/moments/wide_statistic.hpp"
#include "separa/detail/linalg/thin_product.hpp"
#include "separa/detail/linalg/tolerances.hpp"
#include "separa/detail/modules/explain/results.hpp"
#include "separa/detail/modules/explain/tails.hpp"

namespace separa::detail {

/// A feature's residual scatter within classes counts as at least this share of its total scatter, which is
/// thousands of times the rounding of a sweep. So a feature that separates the classes has a finite F.
inline constexpr double least_within_share = 1e-12;

/// The scatter matrix yields about this many columns in the time that a pass over the rows takes for one.
inline constexpr Index scatter_columns_a_pass = 64;

/// The total scatter is S = W + F F'. W is formed only a column at a time, from the source that it refers to.
struct ClassScatter {
  Vector within;  ///< The diagonal of W.
  std::function<Vector(Index)> within_column;
  Matrix between_factor;  ///< F, p x K: column k is sqrt(n_k) (m_k - m).
  Vector between;         ///< The diagonal of F F'.
  Vector total;           ///< The diagonal of S.
  Vector within_floors;   ///< What each feature's scatter within classes counts as, at least.
  Vector rounding;        ///< The scatter that rounding the input could give each feature.
  double freedom;         ///< n - K

  ClassScatter(const GroupMeans& means, Vector diagonal, std::function<Vector(Index)> column)
      : within(std::move(diagonal)), within_column(std::move(column)) {
    freedom = degrees_of_freedom(means.count(), means.groups(), Divisor::unbiased);
    if (means.groups() < 2) {
      fail(ErrorCode::class_count, "every row is in one class; comparing features needs at least 2 classes");
    }
    rounding = means.center();
    between_factor = scale_columns(means.means_about(rounding), square_roots(means.counts));
    between = row_squares(between_factor);
    total = within_floors = within;
    add_scaled(total, 1, between);
    set_scaled(within_floors, least_within_share, total);
    scale_by(rounding, rounding_units * means.input_epsilon * std::sqrt(means.count()));
    scale_each(rounding, rounding);
  }

  Index features() const { return within.size(); }
  Index classes() const { return between_factor.cols(); }

  /// Feature j's one-way analysis of variance. A constant has an F of 0.
  FTest test(Index j) const {
    const double ratio = total(j) > rounding(j) ? between(j) / larger(within(j), within_floors(j)) : 0;
    return f_test(1 / (1 + ratio), ratio, static_cast<double>(classes() - 1), freedom);
  }

  std::vector<FTest> tests() const {
    std::vector<FTest> all;
    for (Index j = 0; j < features(); ++j) all.push_back(test(j));
    return all;
  }
};

template <class = OnDemand>
ClassScatter class_scatter_of(const Statistic& statistic) {
  const auto column = [&statistic](Index j) {
    Vector sum = filled(statistic.features(), 0);
    for (const Matrix& lower : statistic.scatters) {
      for (Index i = 0; i < sum.size(); ++i) sum(i) += lower(larger(i, j), smaller(i, j));
    }
    return sum;
  };
  Vector diagonal = filled(statistic.features(), 0);
  for (const Matrix& lower : statistic.scatters) add_scaled(diagonal, 1, diagonal_of(lower));
  return {statistic, std::move(diagonal), column};
}

/// Each column of W then costs a pass over the rows: it is X' r, for the feature's weighted residuals r.
template <class T>
ClassScatter class_scatter_of(const Sample<T>& sample, Index classes) {
  require_data(sample.X);
  if (classes == 0) fail_without_weight();
  const auto statistic = wide_statistic(sample, classes);
  const Vector center = statistic.center();
  const auto column = [sample, center, means = statistic.means_about(center)](Index j) {
    Matrix residuals(sample.X.rows, 1);
    for (Index i = 0; i < sample.X.rows; ++i) {
      const double centered = static_cast<double>(sample.X(i, j)) - center(j);
      residuals(i) = sample.weight(i) * (centered - means(j, sample.code(i)));
    }
    return vector_of(multiply_thin<Shift::rows, kernel::most_thin_vectors>(
        filled(sample.X.cols, 1), sample.X.transposed(), center, filled(sample.X.rows, 1), residuals));
  };
  return {statistic, row_sums(statistic.squares), column};
}

}  // namespace separa::detail
