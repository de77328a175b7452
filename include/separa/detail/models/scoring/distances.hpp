// Distances of new rows from the classes of a linear model.
#pragma once

#include "separa/detail/covariance/estimate.hpp"
#include "separa/detail/models/scoring/row_block.hpp"

namespace separa::detail {

/// The Mahalanobis distance of each row from each class mean, under the pooled covariance.
template <class T, class Source>
MatrixOf<T> pooled_distances(const Estimate& estimate, View<Source> X) {
  const Matrix means = estimate.pooled.whiten(estimate.deviations);
  auto result = allocate<MatrixOf<T>>(X.rows, means.cols());
  for_each_block<T>(X, 0, X.cols * (X.cols + means.cols()), [&](const RowBlock<T, Source>& block, T*) {
    require_finite(block.rows(), block.first());
    const Matrix z = estimate.pooled.whiten(differences(block.rows(), estimate.center));
    for (Index k = 0; k < means.cols(); ++k) {
      for (Index i = 0; i < z.cols(); ++i) {
        result(block.first() + i, k) = static_cast<T>((z.col(i) - means.col(k)).norm());
      }
    }
    block.require_finite_results(result.data() + block.first(), means.cols(), X.rows);
  });
  return result;
}

}  // namespace separa::detail
