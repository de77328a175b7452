// How many principal components stand above noise: Horn's parallel analysis.
#pragma once

#include <utility>

#include "separa/detail/core/input/gather.hpp"
#include "separa/detail/modules/missing/holes.hpp"
#include "separa/detail/modules/parallel_analysis/shuffles.hpp"
#include "separa/pca.hpp"

namespace separa {

/// Shuffling each column on its own keeps its values and destroys its correlations. A component is kept if
/// its variance, and that of each before it, beats nearly all of those that the shuffles give in its place.
///
///     auto keep = separa::parallel_analysis(X);
///     auto pca = separa::fit_pca(X, keep.pca_options());
class ParallelAnalysis {
 public:
  /// How many stand above noise. It can be 0.
  Index components() const { return components_; }
  /// Of all the components, as in `Pca`.
  const VectorOf<double>& variances() const { return variances_; }
  /// The variance that each must beat.
  const VectorOf<double>& thresholds() const { return thresholds_; }

  /// For a PCA that keeps those components, or one if there are none.
  PcaOptions pca_options() const { return {detail::larger<Index>(components_, 1), {}, standardize_}; }

 private:
  friend detail::Access;

  /// A variance must win by more than the share `rounding`: that of a lone column equals its threshold.
  ParallelAnalysis(detail::Vector variances, detail::Vector thresholds, bool standardize, double rounding)
      : variances_(std::move(variances)), thresholds_(std::move(thresholds)), standardize_(standardize) {
    while (components_ < variances_.size() &&
           variances_(components_) > (1 + rounding) * thresholds_(components_)) {
      ++components_;
    }
  }

  detail::Vector variances_;
  detail::Vector thresholds_;
  bool standardize_;
  Index components_ = 0;
};

namespace detail {

/// `pca` has all the components of `rows` rows, and `copy(indices)` gives some of those as a `Matrix`.
template <class T, class Copy>
ParallelAnalysis compare_with_shuffles(const Principal<T>& pca, Index rows, const Weights& weights,
                                       const Copy& copy, const ParallelOptions& options) {
  const Index count = pca.variances.size();
  const Index features = pca.mean.size();
  Vector thresholds;
  if (count > 0) {
    const double unit = pca.variances(0);
    Vector column_variances = filled(features, 0);
    for (Index k = 0; k < count; ++k) {
      const double share = pca.variances(k) / unit;
      for (Index j = 0; j < features; ++j) column_variances(j) += share * square(pca.components(j, k));
    }
    Random random(options.seed);
    const RowsToShuffle drawn = draw_rows(weights, rows, larger(options.max_rows, features), random);
    require_room(2, size_of(drawn.rows), features, "lower max_rows, or use fewer features");
    thresholds = shuffled_quantiles({copy(drawn.rows), std::move(column_variances), drawn.population}, count,
                                    options, random);
    scale_by(thresholds, unit);
  }
  constexpr double rounding = 64 * epsilon<T>;
  return Access::make<ParallelAnalysis>(pca.variances, std::move(thresholds), options.standardize, rounding);
}

/// A copy with each NaN replaced by its column's mean.
template <class T>
MatrixOf<T> filled_with_means(View<T> X, const Weights& weights) {
  auto result = allocate<MatrixOf<T>>(X.rows, X.cols);
  for (Index j = 0; j < X.cols; ++j) {
    double mean = 0;
    double total = 0;
    for (Index i = 0; i < X.rows; ++i) {
      if (!is_finite(X(i, j)) || weights[i] == 0) continue;
      total += weights[i];
      mean += (X(i, j) - mean) * (weights[i] / total);
    }
    for (Index i = 0; i < X.rows; ++i) result(i, j) = is_finite(X(i, j)) ? X(i, j) : static_cast<T>(mean);
  }
  return result;
}

}  // namespace detail

/// Whole weights are counts, and others stand for Kish's effective number of rows. In `with_missing(X)` a
/// hole counts as its column's mean, in the data and in the shuffles alike.
template <class Derived, class Weights, detail::IfWeights<Weights> = 0>
ParallelAnalysis parallel_analysis(const Eigen::EigenBase<Derived>& X, const Weights& weights,
                                   const ParallelOptions& options = {}) {
  detail::require_valid(options);
  detail::require_affordable(X.rows(), X.cols(), options);
  const detail::Weights checked = detail::pca_weights(weights, X.rows());
  const auto compare = [&](const auto& complete, const auto& copy) {
    const auto pca = fit_pca(complete, weights, PcaOptions{{}, {}, options.standardize});
    const auto in_double = [&copy](const std::vector<Index>& rows) {
      return detail::Matrix(copy(rows).template cast<double>());
    };
    return detail::compare_with_shuffles(detail::Access::fitted(pca), X.rows(), checked, in_double, options);
  };
  if constexpr (detail::may_be_incomplete<Derived>) {
    const auto cells = detail::Access::rows(X.derived()).cells;
    detail::has_holes(cells);  // Refuses infinity.
    return compare(detail::filled_with_means(cells, checked),
                   [cells](const std::vector<Index>& rows) { return detail::select_rows(cells, rows); });
  } else {
    const auto rows = detail::rows_of(X.derived());
    return compare(X.derived(), row_copier(rows));
  }
}

template <class Input, detail::IfMatrix<Input> = 0>
ParallelAnalysis parallel_analysis(const Input& X, const ParallelOptions& options = {}) {
  return parallel_analysis(X, detail::Unweighted{}, options);
}

}  // namespace separa
