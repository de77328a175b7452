// A classifier drops a faint direction of its features unless the classes differ along it. As a principal
// component, that direction is a feature of its own, which the classifier would scale up like any other. So a
// pipeline applies the rule to its components.
#pragma once

#include <utility>
#include <vector>

#include "separa/detail/models/components/principal.hpp"
#include "separa/detail/models/selection/class_scatter.hpp"
#include "separa/detail/tails.hpp"

namespace separa::detail {

/// The components that are not faint, or along which the classes differ. `scores` are the training rows'.
template <class T>
std::vector<Index> sound_components(const Principal<T>& pca, const Sample<T>& scores, Index classes) {
  const Matrix loadings = pca.components.template cast<double>();
  Matrix squares = loadings;
  scale_each(squares, loadings);
  const Vector variances = weighted_sum(squares, pca.variances);  // The features', as far as they were kept.
  std::vector<Index> kept;
  for (Index k = 0; k < loadings.cols(); ++k) {
    if (pca.variances(k) < faint_variance * dot(squares.col(k), variances)) {
      const ClassScatter own =
          class_scatter_of(Sample<T>{scores.X.middle_cols(k, 1), scores.codes, scores.weights}, classes);
      if (beta_head(own.within(0) / own.total(0), own.freedom / 2, static_cast<double>(classes - 1) / 2) >
          faint_level)
        continue;
    }
    kept.push_back(k);
  }
  return kept;
}

template <class T>
Principal<T> with_components(const Principal<T>& pca, const std::vector<Index>& kept) {
  Principal<T> result = pca;
  result.report.rank = size_of(kept);
  result.components = select_columns(view(pca.components), kept);
  result.variances = select_entries(pca.variances, kept);
  return result;
}

}  // namespace separa::detail
