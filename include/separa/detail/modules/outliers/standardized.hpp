// Rows in robust units: less their medians, and over their median absolute deviations.
#pragma once

#include <cmath>
#include <utility>

#include "separa/detail/linalg/product.hpp"
#include "separa/detail/modules/outliers/order_statistics.hpp"

namespace separa::detail {

/// The standard deviation of a Gaussian over its median absolute deviation: 1 / Phi^-1(3/4).
inline constexpr double mad_to_deviation = 1.482602218505602;

struct MedianAndScale {
  double median;
  double scale;  ///< The median absolute deviation, scaled to estimate a Gaussian's standard deviation.
};

inline MedianAndScale median_and_scale(Vector values) {
  const double median = median_of(values);
  for (Index i = 0; i < values.size(); ++i) values(i) = std::abs(values(i) - median);
  return {median, mad_to_deviation * median_of(values)};
}

/// Rows less their medians and over their scales, without the columns that have no scale.
struct Standardized {
  Matrix rows;
  Vector ridges;  ///< In the same units.
};

/// Gives each column a median of 0 and, with its ridge, a scale of 1.
template <class = OnDemand>
Standardized restandardized(Standardized data) {
  for (Index j = 0; j < data.rows.cols(); ++j) {
    const auto [median, scale] = median_and_scale(vector_of(data.rows.col(j)));
    const double deviation = std::sqrt(square(scale) + data.ridges(j));
    for (Index i = 0; i < data.rows.rows(); ++i) data.rows(i, j) = (data.rows(i, j) - median) / deviation;
    data.ridges(j) /= square(deviation);
  }
  return data;
}

/// The rows' scores along some axes, each with a median and a scale of its own.
template <class = OnDemand>
Standardized standardized_scores(const Standardized& data, const Matrix& axes) {
  Vector ridges(axes.cols());
  for (Index j = 0; j < axes.cols(); ++j) ridges(j) = weighted_squares(axes.col(j), data.ridges);
  return restandardized({multiply(data.rows, axes), std::move(ridges)});
}

/// Each row's squared length, with the ridges.
template <class = OnDemand>
Vector ridged_squares(Standardized data) {
  Vector squares = filled(data.rows.rows(), data.ridges.sum());
  add_scaled(squares, 1, row_squares(std::move(data.rows)));
  return squares;
}

/// Z - Z A A'
template <class = OnDemand>
Matrix less_projection(Matrix rows, const Matrix& axes) {
  multiply_into(rows.data(), rows.rows(), view(multiply(rows, axes)), view(axes).transposed(), Store::add,
                -1);
  return rows;
}

/// The rows, each cut to at most `factor` times their median length, so that a far one has a bounded say.
inline Matrix shortened(const Matrix& rows, double factor) {
  Vector factors = row_squares(rows);
  const double most = square(factor) * larger(median_of(factors), 1.0);
  for (double& own : factors) own = own > most ? std::sqrt(most / own) : 1;
  return scale_rows(rows, factors);
}

}  // namespace separa::detail
