// A classifier drops a faint direction of its features unless the classes differ along it. As a principal
// component, that direction is a feature of its own, which the classifier would scale up like any other. So a
// pipeline applies the rule to its components.
#pragma once

#include <algorithm>
#include <vector>

#include "separa/detail/core/components/principal.hpp"
#include "separa/detail/modules/selection/class_scatter.hpp"

namespace separa::detail {

/// The level of `faint_significance`, for a test whose tail is computed.
inline constexpr double faint_level = 1e-6;

template <class T>
std::vector<Index> faint_components(const Principal<T>& pca) {
  const Matrix squares = pca.components.template cast<double>().cwiseAbs2();
  const Vector variances = weighted_sum(squares, pca.variances);  // The features', as far as they were kept.
  std::vector<Index> faint;
  for (Index k = 0; k < squares.cols(); ++k) {
    if (pca.variances(k) < faint_variance * dot(squares.col(k), variances)) faint.push_back(k);
  }
  return faint;
}

/// Drops each of the `faint` components unless the classes differ in its `scores`.
template <class T>
Principal<T> without_idle(Principal<T> pca, const std::vector<Index>& faint, const ClassScatter& scores) {
  std::vector<Index> kept;
  for (Index k = 0; k < scores.features(); ++k) {
    if (!std::binary_search(faint.begin(), faint.end(), k) || scores.test(k).p_value <= faint_level)
      kept.push_back(k);
  }
  pca.report.rank = size_of(kept);
  pca.components = select_columns(view(pca.components), kept);
  pca.variances = select_entries(pca.variances, kept);
  return pca;
}

}  // namespace separa::detail
