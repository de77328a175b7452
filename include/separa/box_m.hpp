// Box's M: whether the classes share one covariance.
#pragma once

#include "separa/class_moments.hpp"
#include "separa/detail/evaluation/box_test.hpp"
#include "separa/detail/models/fitted.hpp"

namespace separa {

struct BoxM {
  double m = 0;           ///< (n - K) log det C - sum_k (n_k - 1) log det C_k
  double chi_square = 0;  ///< M with Box's correction, which wants several rows a feature in every class.
  double df = 0;
  double p_value = 1;
};

namespace detail {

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
  const BoxTest test = box_test(estimate->counts, shortfalls, estimate->report.rank);
  return {test.m, test.chi_square, test.df, test.p_value};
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
