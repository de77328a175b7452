// The whitener of a covariance that is far from singular: T = S L^-T, where S C S = L L'.
#pragma once

#include <cmath>
#include <utility>

#include "separa/detail/estimate/whitener.hpp"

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

/// `lower` is L. That it exists is no test of rank, so its inverse must also prove small beside the
/// `noise` of the sums and the rounding of the input. If not, returns false and leaves the whitener alone.
inline bool by_inverse(Matrix lower, const Scaling& scaling, double noise, Whitener& whitener) {
  const double log_determinant = 2 * log_diagonal(lower);
  invert_lower(lower);
  double trace = 0;  // Of (L L')^-1, which bounds its largest eigenvalue.
  double rounding = 0;
  for (Index j = 0; j < lower.cols(); ++j) {
    const double squares = squared_norm({&lower(j, j), lower.rows() - j});
    trace += squares;
    rounding += scaling.floors(at(scaling.used, j)) * squares;
  }
  if (!is_finite(trace) || rounding >= 1) return false;
  Matrix upper = std::move(lower);
  transpose_lower(upper);
  if (const double limit = 1 / Rounding{{}, noise}.trusted_share(); trace >= limit) {
    const double norm = estimate_squared_norm(upper);
    if (!is_finite(norm) || norm >= limit) return false;
  }
  whitener.factor = scaling.widen(std::move(upper));
  for (Index j = 0; j < scaling.size(); ++j) {
    const Index height = at(scaling.used, j) + 1;
    scale_each({&whitener.factor(0, j), height}, {scaling.factors.data(), height});
  }
  whitener.triangular = true;
  whitener.rank = scaling.size();
  whitener.log_determinant = log_determinant + scaling.log_determinant();
  return true;
}

}  // namespace separa::detail
