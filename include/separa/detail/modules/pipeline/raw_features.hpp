// What the outputs of linear steps say about the raw columns, for a ranking of those.
#pragma once

#include <cmath>
#include <utility>
#include <variant>
#include <vector>

#include "separa/detail/modules/explain/decorrelated.hpp"
#include "separa/detail/modules/pipeline/steps.hpp"

namespace separa::detail {

/// The PCA's inputs in terms of the same z. The components that z has nothing of count as noise.
template <class T>
FactorModel before_pca(const Principal<T>& pca, FactorModel outputs) {
  const Index p = pca.mean.size();
  const Vector sizes = row_squares(outputs.loadings);
  Vector inside = filled(p, 0);  // Each axis's squared length within the components that are used.
  double explained = 0;
  for (Index k = 0; k < sizes.size(); ++k) {
    if (sizes(k) == 0) continue;
    explained += pca.variances(k);
    for (Index j = 0; j < p; ++j) inside(j) += square(static_cast<double>(pca.components(j, k)));
  }
  const double noise = unexplained_variance(pca, explained, count_positive(sizes));
  if (pca.whiten) outputs.loadings = scale_rows(std::move(outputs.loadings), square_roots(pca.variances));
  FactorModel inputs{scale_rows(multiply(view(pca.components), view(outputs.loadings)), pca.scale),
                     Vector(p)};
  for (Index j = 0; j < p; ++j) inputs.noise(j) = square(pca.scale(j)) * noise * larger(1 - inside(j), 0.0);
  return inputs;
}

/// The raw columns as factors of the `features` outputs of the last step.
template <class Scalar>
FactorModel raw_features(const std::vector<Step<Scalar>>& steps, Index features) {
  FactorModel model{identity(features), filled(features, 0)};
  for (Index s = size_of(steps) - 1; s >= 0; --s) {
    if (const auto* pca = std::get_if<Pca<Scalar>>(&at(steps, s))) {
      model = before_pca(Access::fitted(*pca), std::move(model));
    } else if (const auto* selection = std::get_if<Selection>(&at(steps, s))) {
      model = {before_selection(*selection, model.loadings),
               vector_of(before_selection(*selection, model.noise))};
    } else {
      fail(ErrorCode::invalid_option,
           "a pipeline with a kernel map is not linear in its features, so it has no ranking of them; rank "
           "those "
           "of fit_qda instead");
    }
  }
  return model;
}

}  // namespace separa::detail
