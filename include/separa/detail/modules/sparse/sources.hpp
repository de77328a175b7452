// The sources of covariances for sparse rows, and the classifiers' choice between them.
#pragma once

#include <cmath>
#include <memory>
#include <utility>

#include "separa/detail/core/covariance/estimate.hpp"
#include "separa/detail/modules/sparse/add_rows.hpp"
#include "separa/detail/modules/sparse/constants.hpp"
#include "separa/detail/modules/sparse/residuals.hpp"

namespace separa::detail {

/// For the rare steps that need dense residuals, such as the second look. They get a tile at a time.
inline Residuals residuals_of(const SparseSample& sample, const GroupMeans& means) {
  return {sample, means, [X = sample.X](const Residuals::Tile& tile, Strips::Buffers& buffers) {
            SparseBlock block;
            X.middle_rows(tile.row, tile.rows).middle_cols(tile.feature, tile.features).read(block);
            return block.expand({0, tile.rows}, buffers.input);
          }};
}

inline void require_room_for_classes(Index features, Index classes) {
  require_room(
      sparse_class_vectors, features, classes,
      classes > 1 ? "drop empty or rare columns, or use fewer classes" : "drop empty or rare columns");
}

/// What stands in for the scatter matrices of wide sparse rows.
struct SparseStatistic : WideStatistic {
  std::shared_ptr<const SparseResiduals> rows_less_means;

  SparseStatistic(const SparseSample& sample, Index groups, bool centered = true)
      : WideStatistic(sample.X.cols, groups),
        rows_less_means(std::make_shared<const SparseResiduals>(sample, *this, squares, centered)) {
    if (const Index j = broken_feature(); j >= 0) Statistic::overflowed(j);
  }
};

/// A `GramSource` whose products come from the nonzeros.
class SparseGramSource final : public GramSource {
 public:
  SparseGramSource(const SparseStatistic& statistic, const Residuals& rows)
      : GramSource(statistic, rows, statistic.rows_less_means) {}

  Matrix from_rows_along(const Matrix& directions, const PoolingWeights& weights) const override {
    const Matrix scores = scale_rows(residuals().transposed_times(directions), row_roots(weights));
    return gram(view(scores).transposed());
  }
};

/// The counterpart of `estimate` for dense rows.
template <class Settings>
std::shared_ptr<const Estimate> estimate(const SparseSample& sample, Index classes,
                                         const Settings& settings) {
  const Index rows = sample.X.rows;
  const Index features = sample.X.cols;
  require_room(matrices_a_fit, smaller(rows, features),
               "drop rare columns, or classify a few components from fit_pca");
  require_room_for_classes(features, classes);
  require_fittable_rows(sample, classes, settings);
  if (!is_wide(rows, features)) {
    const Statistic statistic = statistic_of(sample, Settings::scatter, classes);
    return estimate(statistic, reader_of(residuals_of(sample, statistic)), settings);
  }
  if (settings.shrinkage.method() == Shrinkage::Method::fixed && settings.shrinkage.amount() == 0) {
    require_room(Settings::scatter == Scatter::per_class ? classes + 1 : 1, features, rows,
                 "allow shrinkage, whose whitener needs only the nonzeros");
  }
  SparseStatistic statistic(sample, classes);
  // The Gram matrix in the units of the pooled covariance is read several times.
  statistic.gram_factors = reciprocals(square_roots(row_sums(statistic.squares)));
  statistic.gram = statistic.rows_less_means->gram(statistic.gram_factors);
  return estimate(SparseGramSource(statistic, residuals_of(sample, statistic)), settings);
}

}  // namespace separa::detail
