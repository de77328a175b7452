// From a covariance matrix C to a whitener: by Cholesky's factor if C is far from singular, or by its axes.
#pragma once

#include <cmath>
#include <optional>
#include <utility>

#include "separa/detail/core/covariance/scaling.hpp"
#include "separa/detail/core/covariance/whitener.hpp"
#include "separa/detail/linalg/cholesky.hpp"
#include "separa/detail/linalg/graded_eigen.hpp"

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
///
/// That U exists is no test of rank. With R the correlation matrix, every eigenvalue of R must also keep its
/// digits under errors of size `noise`, and stand above the input's rounding. The result is empty otherwise.
inline std::optional<Whitener> whiten_by_cholesky(Matrix covariance, const Scaling& standardize,
                                                  double noise) {
  const Index n = standardize.size();
  Matrix upper = standardize.used_block(covariance);
  if (!inverse_cholesky(upper)) return std::nullopt;
  const Scratch<double> units(n);
  const Scratch<double> inflations(n);  // The diagonal of R^-1.
  for (Index a = 0; a < n; ++a) units[a] = 1 / standardize.factors(at(standardize.used, a));
  kernel::run(kernel::UpperRowSquares{upper.data(), n, units.data(), inflations.data()});
  double trace = 0;  // Bounds the largest eigenvalue of R^-1.
  double rounding = 0;
  for (Index a = 0; a < n; ++a) {
    trace += inflations[a];
    rounding += standardize.floors(at(standardize.used, a)) * inflations[a];
  }
  if (!is_finite(trace) || rounding >= 1) return std::nullopt;
  if (trace * trusted_share(noise) >= 1) {
    const double norm = estimate_squared_norm(scale_rows(upper, vector_of({units.data(), n})));
    if (!is_finite(norm) || norm * trusted_share(noise) >= 1) return std::nullopt;
  }
  const double log_determinant = log_determinant_from(upper);
  Factor factor{standardize.over_all_features(std::move(upper)), /*triangular=*/true};
  return Whitener{Whitener::Tall{std::move(factor), {std::move(covariance)}}, {}, n, log_determinant};
}

/// Makes `whitener` the pseudo-inverse T = V diag(lambda)^-1/2. The vectors V are in the features' own units,
/// and `log_scale` is what the scaling in which they were orthonormal took from the log determinant.
inline Whitener with_axes(Whitener whitener, Axes axes, double log_scale) {
  whitener.rank = axes.count();
  whitener.log_determinant =
      log_scale + log_product(axes.count(), [&axes](Index j) { return axes.values(j); });
  whitener.set_factor(inverse_root(std::move(axes.vectors), axes.values));
  return whitener;
}

}  // namespace separa::detail
