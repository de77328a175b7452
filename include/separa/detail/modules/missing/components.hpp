// The principal components of completed rows, with the variance that filling their holes leaves out.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "separa/detail/core/components/principal.hpp"
#include "separa/detail/modules/missing/expected.hpp"

namespace separa::detail {

/// Wide rows whose statistic has the holes' variance in its squares. That variance is noise, which in
/// complete rows would have been spread evenly over all the components that there can be.
class CompletedGramSource final : public GramSource {
 public:
  CompletedGramSource(const WideStatistic& statistic, const Residuals& rows, Vector hole_squares)
      : GramSource(statistic, rows), hole_roots_(square_roots(std::move(hole_squares))) {}

  Axes axes(const PoolingWeights& weights, double shrinkage, const Scaling& scaling,
            Truncation wanted) const override {
    Vector roots = hole_roots_;
    scale_each(roots, scaling.factors);
    const Index count = larger<Index>(smaller(rank_bound(), scaling.size()), 1);
    Axes result = GramSource::axes(weights, shrinkage, scaling, {wanted.count});
    for (double& value : result.values)
      value += weights.all * squared_norm(roots) / static_cast<double>(count);
    wanted.apply(result);
    return result;
  }

 private:
  Vector hole_roots_;
};

/// Drops the components along dependent columns, whose variance is only what EM gave the holes there.
template <class T>
void drop_artificial_components(Principal<T>& pca, const Statistic& moments, const Matrix& hole_squares) {
  Vector floors = filled(moments.features(), 0);
  for (Index j = 0; j < floors.size(); ++j) {
    if (hole_squares(j) == 0) continue;
    const double variance = moments.scatters.front()(j, j) / moments.count() / square(pca.scale(j));
    floors(j) = artificial_variance * kept_artificial_share * variance;
  }
  std::vector<Index> kept;
  for (Index a = 0; a < pca.variances.size(); ++a) {
    double floor = 0;
    for (Index j = 0; j < floors.size(); ++j)
      floor += floors(j) * square(static_cast<double>(pca.components(j, a)));
    if (pca.variances(a) > floor) kept.push_back(a);
  }
  pca.components = select_columns(view(pca.components), kept);
  pca.variances = select_entries(pca.variances, kept);
  pca.report.rank = size_of(kept);
}

template <class T>
Principal<T> completed_principal(const Sample<T>& completed, const Completion<T>& completion,
                                 const PcaOptions& options) {
  if (completion.is_tall()) {
    ExpectedMoments<T> moments(completed, completion, Scatter::pooled, 1);
    moments.statistic = about_center(std::move(moments.statistic), options);
    Principal<T> pca = find_principal<T>(moments.statistic, moments.reader(), options);
    drop_artificial_components(pca, moments.statistic, completion.hole_squares);
    return pca;
  }
  WideStatistic statistic = wide_statistic(completed, 1);
  if (!options.center) statistic.uncenter();
  add_scaled(statistic.squares, 1, completion.hole_squares);
  const Residuals rows(completed, statistic);
  const CompletedGramSource source(statistic, rows, vector_of(completion.hole_squares));
  return PrincipalSolver(source, options).template solve<T>();
}

}  // namespace separa::detail
