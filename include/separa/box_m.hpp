// Box's M: whether the classes share one covariance.
#pragma once

#include <algorithm>

#include "separa/detail/evaluation/tails.hpp"
#include "separa/detail/models/fitted.hpp"

namespace separa {

struct BoxM {
  double m = 0;           ///< (n - K) log det C - sum_k (n_k - 1) log det C_k
  double chi_square = 0;  ///< M with Box's correction, which wants several rows a feature in every class.
  double df = 0;
  double p_value = 1;
};

namespace detail {

/// `shortfalls` holds log det C - log det C_k.
template <class = OnDemand>
BoxM box_test(const Vector& counts, const Vector& shortfalls, Index features) {
  Vector freedom(counts.size());
  double inverses = 0;
  for (Index k = 0; k < counts.size(); ++k) {
    freedom(k) = counts(k) - 1;
    inverses += 1 / freedom(k);
  }
  const auto p = static_cast<double>(features);
  const auto q = static_cast<double>(counts.size() - 1);
  const double correction = (inverses - 1 / freedom.sum()) * (2 * p * p + 3 * p - 1) / (6 * (p + 1) * q);
  const double m = std::max(dot(freedom, shortfalls), 0.0);
  const double chi_square = std::max(1 - correction, 0.0) * m;
  const double df = q * p * (p + 1) / 2;
  return {m, chi_square, df, chi_square_tail(chi_square, df)};
}

/// Constant and dependent columns change nothing.
template <class... Data>
BoxM box_m_of(const Data&... data) {
  QuadraticSettings settings{{Shrinkage::none()}, Pooling::none()};
  settings.singular_remedy = "Box's M is then undefined, so select features or leave the class out";
  const auto estimate = fit_from(settings, {}, data...).estimate;
  if (estimate->report.rank == 0) {
    fail(ErrorCode::singular, "no feature varies within classes, so Box's M is undefined");
  }
  Vector shortfalls(estimate->counts.size());
  for (Index k = 0; k < shortfalls.size(); ++k) {
    shortfalls(k) = estimate->pooled.log_determinant - at(estimate->classes, k).log_determinant;
  }
  return box_test(estimate->counts, shortfalls, estimate->report.rank);
}

}  // namespace detail

/// Tests that all classes have one covariance, assuming that they are Gaussian. Heavy tails also fail it, and
/// with many rows so does a difference too small to matter.
template <class Derived, class Labels, class Weights = detail::Unweighted>
BoxM box_m(const Eigen::DenseBase<Derived>& X, const Labels& y, const Weights& weights = {}) {
  return detail::box_m_of(X, y, weights);
}

template <class Label, detail::Scatter Kind>
BoxM box_m(const LabeledMoments<Label, Kind>& moments) {
  static_assert(Kind == detail::Scatter::per_class,
                "separa: Box's M needs each class's scatter; use ClassMoments");
  return detail::box_m_of(moments);
}

}  // namespace separa
