// The whitener of a covariance C that is far from singular, from its correlations R = S C S.
//
// A route is trusted if every eigenvalue of R exceeds `least`, and stands above the input's rounding.
// Otherwise it returns false and leaves the whitener alone.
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

/// T = S L^-T, where `lower` is L and R = L L'. That L exists is no test of rank: its inverse must be small.
inline bool by_inverse(Matrix lower, const Scaling& scaling, double least, Whitener& whitener) {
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
  if (trace * least >= 1) {
    const double norm = estimate_squared_norm(upper);
    if (!is_finite(norm) || norm * least >= 1) return false;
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

/// T = S V diag(lambda)^-1/2, for two features. `lower` is R's lower triangle.
inline bool by_closed_form(Matrix lower, const Scaling& scaling, double least, Whitener& whitener) {
  if (scaling.size() != 2) return false;
  const Axes2x2 axes = diagonalize(Entries2x2{lower(0, 0), lower(1, 0), lower(1, 1)});
  if (axes.second <= 2 * least + scaling.floors(0) + scaling.floors(1)) return false;
  const double first = 1 / std::sqrt(axes.first);
  const double second = 1 / std::sqrt(axes.second);
  const double columns[] = {first * axes.cosine, first * axes.sine, -second * axes.sine,
                            second * axes.cosine};
  copy_to(lower, {columns, 4});
  whitener.factor = scale_rows(std::move(lower), scaling.factors);
  whitener.rank = 2;
  whitener.log_determinant = std::log(axes.first * axes.second) + scaling.log_determinant();
  return true;
}

}  // namespace separa::detail
