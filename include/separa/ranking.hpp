// One ranking of the features, by their shares of what tells the classes apart.
//
// Standardized coefficients overrate features that nearly repeat each other, and structure correlations miss
// a feature that works only together with another. The ranking lies halfway. It replaces the standardized
// features x by R^-1/2 x, the uncorrelated features that are nearest to them, where R is the correlation
// matrix within classes. The classes' separation is then a sum over features, as in the correlation-adjusted
// t-scores of Zuber and Strimmer (2009). Copies of a feature share its part equally.
#pragma once

#include <algorithm>
#include <vector>

#include "separa/detail/modules/explain/decorrelated.hpp"
#include "separa/fisher.hpp"
#include "separa/mda.hpp"
#include "separa/qda.hpp"

namespace separa {

struct RankedFeature {
  Index feature = 0;  ///< Its column.
  double share = 0;   ///< The shares sum to 1, unless the classes do not differ at all.
};

namespace detail {

template <class = OnDemand>
std::vector<RankedFeature> ranked(const Vector& parts) {
  double total = 0;
  for (const double part : parts) total += part;
  std::vector<RankedFeature> ranking;
  for (Index j = 0; j < parts.size(); ++j) ranking.push_back({j, total > 0 ? parts(j) / total : 0});
  std::stable_sort(ranking.begin(), ranking.end(),
                   [](const RankedFeature& a, const RankedFeature& b) { return a.share > b.share; });
  return ranking;
}

/// Each feature's part or, with `others`, that of each feature which it describes.
template <class Scalar, class Label, int Dim>
Vector parts_of_separation(const Lda<Scalar, Label, Dim>& lda, const FactorModel* others) {
  const auto& fitted = Access::fitted(lda);
  return Decorrelated<>(*fitted.estimate, others)
      .parts_of_means(lda.directions().template cast<double>(), fitted.priors);
}

/// The direction does not depend on the priors, and one of them may be 0.
template <class Scalar, class Label, int Dim>
Vector parts_of_separation(const Fisher<Scalar, Label, Dim>& fisher, const FactorModel* others) {
  return parts_of_separation(Access::make<Lda<Scalar, Label, Dim>>(Access::fitted(fisher).with_priors({})),
                             others);
}

template <class Scalar, class Label, int Dim>
Vector parts_of_separation(const Mda<Scalar, Label, Dim>& mda, const FactorModel* others) {
  return parts_of_separation(mda.subclass_model(), others);
}

template <class Scalar, class Label, int Dim>
Vector parts_of_separation(const Qda<Scalar, Label, Dim>& qda, const FactorModel* others) {
  const auto& fitted = Access::fitted(qda);
  const Decorrelated<> features(*fitted.estimate, others);
  Vector parts =
      features.parts_of_means(solve_discriminants(*fitted.estimate, fitted.priors).directions, fitted.priors);
  for (Index k = 0; k < fitted.priors.size(); ++k)
    add_scaled(parts, fitted.priors(k), features.parts_of_covariance(k));
  return parts;
}

}  // namespace detail

/// Every feature with its share of the separation, largest first. The features' units play no part. For
/// Fisher and LDA all directions count, each by its share of the eigenvalues, and for MDA those of the
/// subclasses. For QDA, differences of covariance count too: the shares are of the classes' mean
/// Kullback-Leibler divergence from the Gaussian with their common mean and pooled covariance.
///
///     for (auto [feature, share] : separa::rank_features(lda)) std::cout << names[feature] << ' ' << share;
template <template <class, class, int> class Model, class Scalar, class Label, int Dim>
std::vector<RankedFeature> rank_features(const Model<Scalar, Label, Dim>& model) {
  return detail::ranked(detail::parts_of_separation(model, nullptr));
}

}  // namespace separa
