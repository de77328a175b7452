// Box's M: whether the classes share one covariance.
#pragma once

#include "separa/class_moments.hpp"
#include "separa/detail/core/input/refusals.hpp"
#include "separa/detail/modules/explain/classical_tests.hpp"

namespace separa {

/// Tests that all classes have one covariance, assuming that they are Gaussian. Heavy tails also fail it, and
/// with many rows so does a difference too small to matter.
template <class Derived, class Labels, class Weights = detail::Unweighted>
BoxM box_m(const Eigen::EigenBase<Derived>& X, const Labels& y, const Weights& weights = {}) {
  return detail::box_m_of(X, y, weights);
}

template <class Label, detail::Scatter Kind>
BoxM box_m(const LabeledMoments<Label, Kind>& moments) {
  static_assert(Kind == detail::Scatter::per_class,
                "separa: Box's M needs each class's scatter; use ClassMoments");
  return detail::box_m_of(moments);
}

template <class Input, class... Rest>
detail::NeedsComplete<Input> box_m(const Input&, const Rest&...);

}  // namespace separa
