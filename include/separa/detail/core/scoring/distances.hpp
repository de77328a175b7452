// Mahalanobis distances of new rows from the classes.
#pragma once

#include "separa/detail/core/covariance/estimate.hpp"
#include "separa/detail/core/scoring/affine_map.hpp"

namespace separa::detail {

/// Squared distances under the pooled covariance. Each row is whitened once, in double, for all classes.
template <class = OnDemand>
class PooledDistances {
 public:
  using Scalar = double;

  explicit PooledDistances(const Estimate& estimate)
      : estimate_(estimate), means_(estimate.pooled.whiten(estimate.centered_means)) {
    const Factor* factor = estimate.pooled.factor();
    if (factor != nullptr && estimate.pooled.separating.size() == 0) {
      whiten_ = {estimate.center, view(factor->matrix), nullptr, factor->triangular};
    }
  }

  Index classes() const { return means_.cols(); }
  Index work_per_row() const { return estimate_.center.size() * means_.rows() / 2 + means_.size(); }

  /// Writes one column a class, with the block's capacity as stride.
  template <class Source>
  // NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes to it.
  void squared_distances(RowBlock<double, Source>& block, double* out) const {
    const Index stride = block.capacity();
    const Scratch<double> z(stride * means_.rows());
    if (whiten_.empty()) {
      require_finite(block.rows(), block.first());
      const Matrix columns = estimate_.pooled.whiten(differences(block.rows(), estimate_.center));
      copy_columns(view(columns).transposed(), z.data(), stride);
    } else {
      block.pack(whiten_.center());
      whiten_.apply(block, block.padded_count(), z.data(), stride);
    }
    kernel::run(kernel::SquaredDistances{z.data(), block.count(), stride, means_.data(), means_.rows(),
                                         classes(), out});
  }

 private:
  const Estimate& estimate_;
  Matrix means_;              // Whitened.
  AffineMap<double> whiten_;  // Empty unless the whitener is one matrix.
};

/// n x K distances, from a `PooledDistances` or a `QuadraticRule`.
template <class T, class Metric, class Rows>
MatrixOf<T> distances(const Metric& metric, const Rows& X) {
  using Work = typename Metric::Scalar;
  auto result = allocate<MatrixOf<T>>(X.rows, metric.classes());
  for_each_block<Work>(X, result.cols(), metric.work_per_row(), [&](auto& block, Work* squares) {
    metric.squared_distances(block, squares);
    for (Index k = 0; k < result.cols(); ++k) {
      const Eigen::Map<VectorOf<Work>> column(squares + k * block.capacity(), block.count());
      result.col(k).segment(block.first(), block.count()) = column.cwiseSqrt().template cast<T>();
    }
    block.require_finite_results(&result(block.first(), 0), result.cols(), X.rows);
  });
  return result;
}

}  // namespace separa::detail
