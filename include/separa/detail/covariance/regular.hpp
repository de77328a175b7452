// The whitener of a covariance C that is far from singular, from its correlations R = S C S.
//
// A route is trusted if every eigenvalue of R exceeds `least`, and stands above the input's rounding.
// Otherwise it returns false and leaves the whitener alone.
#pragma once

#include <cmath>
#include <utility>

#include "separa/detail/covariance/covariance_axes.hpp"
#include "separa/detail/covariance/whitener.hpp"

namespace separa::detail {

/// The largest eigenvalue of U U', estimated by a few steps of the power method.
inline double estimate_squared_norm(const Matrix& upper) {
  const Index n = upper.rows();
  Vector v(n);
  // Any start without a pattern.
  for (Index i = 0; i < n; ++i) v(i) = std::sin(static_cast<double>(i * i + 1));
  double length = std::sqrt(squared_norm(v));
  for (int step = 0; step < 4 && is_finite(length); ++step) {
    Vector image = filled(n, 0);
    for (Index j = 0; j < n; ++j) {
      const Span<const double> column(&upper(0, j), j + 1);
      add_scaled({image.data(), column.size}, dot(column, {v.data(), column.size}) / length, column);
    }
    v = std::move(image);
    length = std::sqrt(squared_norm(v));
  }
  return length;
}

/// T = U, the `inverse_cholesky` of the used features' covariance, which needs no scaling to keep its digits.
/// That U exists is no test of rank: it must also be small.
inline bool by_inverse(Matrix upper, const Scaling& scaling, double least, Whitener& whitener) {
  const Index n = scaling.size();
  const Scratch<double> deviations(n);
  const Scratch<double> inflations(n);  // The diagonal of R^-1.
  for (Index a = 0; a < n; ++a) deviations[a] = 1 / scaling.factors(at(scaling.used, a));
  kernel::run(kernel::UpperRowSquares{upper.data(), n, deviations.data(), inflations.data()});
  double trace = 0;  // Bounds the largest eigenvalue of R^-1.
  double rounding = 0;
  for (Index a = 0; a < n; ++a) {
    trace += inflations[a];
    rounding += scaling.floors(at(scaling.used, a)) * inflations[a];
  }
  if (!is_finite(trace) || rounding >= 1) return false;
  if (trace * least >= 1) {
    const double norm = estimate_squared_norm(scale_rows(upper, vector_of({deviations.data(), n})));
    if (!is_finite(norm) || norm * least >= 1) return false;
  }
  whitener.log_determinant = log_determinant_from(upper);
  whitener.form = Factor{scaling.widen(std::move(upper)), true};
  whitener.rank = n;
  return true;
}

/// T = S V diag(lambda)^-1/2, for two features. `lower` is C's lower triangle.
inline bool by_closed_form(Matrix lower, const Scaling& scaling, double least, Whitener& whitener) {
  if (scaling.size() != 2) return false;
  lower = scaling.apply(std::move(lower));
  const Axes2x2 axes = diagonalize(Entries2x2{lower(0, 0), lower(1, 0), lower(1, 1)});
  if (axes.second <= 2 * least + scaling.floors(0) + scaling.floors(1)) return false;
  const double first = 1 / std::sqrt(axes.first);
  const double second = 1 / std::sqrt(axes.second);
  const double columns[] = {first * axes.cosine, first * axes.sine, -second * axes.sine,
                            second * axes.cosine};
  copy_to(lower, {columns, 4});
  whitener.form = Factor{scale_rows(std::move(lower), scaling.factors)};
  whitener.rank = 2;
  whitener.log_determinant = std::log(axes.first * axes.second) + scaling.log_determinant();
  return true;
}

}  // namespace separa::detail
