// One-way MANOVA: whether the class means differ, and in how many directions.
#pragma once

#include "separa/class_moments.hpp"
#include "separa/detail/core/input/refusals.hpp"
#include "separa/detail/modules/explain/classical_tests.hpp"

namespace separa {

/// Tests that all classes have one mean, assuming that they are Gaussian with one covariance.
template <class Derived, class Labels, class Weights = detail::Unweighted>
Manova manova(const Eigen::EigenBase<Derived>& X, const Labels& y, const Weights& weights = {}) {
  return detail::manova_of(*detail::fit_from({Shrinkage::none()}, {}, X, y, weights).estimate);
}

/// From `PooledMoments` or `ClassMoments`.
template <class Label, detail::Scatter Kind>
Manova manova(const LabeledMoments<Label, Kind>& moments) {
  return detail::manova_of(*detail::fit_from({Shrinkage::none()}, {}, moments).estimate);
}

template <class Input, class... Rest>
detail::NeedsComplete<Input> manova(const Input&, const Rest&...);

}  // namespace separa
