// One ranking of the features, by their shares of what tells the classes apart.
//
// Standardized coefficients overrate features that nearly repeat each other, and structure correlations miss
// a feature that works only together with another. The ranking lies halfway. It replaces the standardized
// features x by R^-1/2 x, the uncorrelated features that are nearest to them, where R is the correlation
// matrix within classes. The classes' separation is then a sum over features, as in the correlation-adjusted
// t-scores of Zuber and Strimmer (2009). Copies of a feature share its part equally.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "separa/detail/covariance/within.hpp"
#include "separa/detail/linalg/eigen.hpp"
#include "separa/detail/linalg/tolerances.hpp"
#include "separa/mda.hpp"
#include "separa/qda.hpp"

namespace separa {

struct RankedFeature {
  Index feature = 0;  ///< Its column.
  double share = 0;   ///< The shares sum to 1, unless the classes do not differ at all.
};

namespace detail {

/// The most that (matrices to decompose) x p^3 may be: a second or so. Beyond it R is taken for the identity.
inline constexpr double most_ranking_work = 2e9;

/// The features of an estimate, standardized and then made uncorrelated within classes.
template <class = OnDemand>
class Decorrelated {
 public:
  explicit Decorrelated(const Estimate& estimate)
      : estimate_(estimate), deviations_(within_deviations(estimate)), inverses_(deviations_) {
    for (double& inverse : inverses_) inverse = inverse > 0 ? 1 / inverse : 0;
    const auto p = static_cast<double>(deviations_.size());
    if (p * p * p * static_cast<double>(1 + estimate.classes.size()) > most_ranking_work) return;
    correlations_ = symmetric_eigen(standardized(estimate.pooled), deviations_.size());
  }

  /// Each feature's part of sum_k pi_k |m_k - m|^2, in the span of the directions.
  Vector parts_of_means(const Matrix& directions, const Vector& priors) const {
    Vector parts = filled(deviations_.size(), 0);
    if (directions.cols() == 0) return parts;
    const Matrix loadings = loadings_of(directions);
    const Matrix scores = inner(estimate_.deviations, directions);
    for (Index i = 0; i < directions.cols(); ++i) {
      const double between = weighted_squares(scores.col(i), priors) - square(dot(scores.col(i), priors));
      const double length = has_correlations() ? squared_norm(loadings.col(i)) : 1;
      if (between <= 0 || length == 0) continue;
      for (Index j = 0; j < parts.size(); ++j) parts(j) += between * square(loadings(j, i)) / length;
    }
    return parts;
  }

  /// Each feature's part of tr C_k - p - log det C_k, which is 0 where class k has the pooled covariance.
  Vector parts_of_covariance(Index k) const {
    const auto divergence = [](double ratio) {
      return ratio - 1 - std::log(std::max(ratio, epsilon<double>));
    };
    const Whitener& own = at(estimate_.classes, k);
    Vector parts = filled(deviations_.size(), 0);
    if (!has_correlations()) {
      const Vector variances = own.variances();
      for (Index j = 0; j < parts.size(); ++j) {
        if (varies(j)) parts(j) = divergence(variances(j) * square(inverses_(j)));
      }
      return parts;
    }
    const Vector& values = correlations_.values;
    Index rank = 0;
    while (rank < values.size() && values(rank) > least_ranked_eigenvalue * values(0)) ++rank;
    if (rank == 0) return parts;
    const Matrix basis = columns_of(correlations_.vectors, 0, rank);
    Matrix whitening = basis;
    for (Index i = 0; i < rank; ++i) divide_by(whitening.col(i), std::sqrt(values(i)));
    const Spectrum ratios = symmetric_eigen(inner(whitening, multiply(standardized(own), whitening)), rank);
    const Matrix axes = multiply(basis, ratios.vectors);
    for (Index i = 0; i < rank; ++i) {
      const double amount = divergence(ratios.values(i));
      for (Index j = 0; j < parts.size(); ++j) parts(j) += amount * square(axes(j, i));
    }
    return parts;
  }

 private:
  bool has_correlations() const { return correlations_.values.size() > 0; }

  bool varies(Index j) const {
    const std::vector<Index>& separating = estimate_.report.separating_features;
    return deviations_(j) > 0 && !std::binary_search(separating.begin(), separating.end(), j);
  }

  /// A covariance in units of the pooled deviations. A separating feature is uncorrelated with the others.
  Matrix standardized(const Whitener& whitener) const {
    Matrix c = whitener.covariance();
    for (Index j = 0; j < c.cols(); ++j) {
      for (Index i = 0; i < c.rows(); ++i) c(i, j) = c(i, j) * inverses_(i) * inverses_(j);
    }
    for (const Index j : estimate_.report.separating_features) {
      for (Index i = 0; i < c.rows(); ++i) c(i, j) = c(j, i) = i == j ? 1 : 0;
    }
    return c;
  }

  /// The correlations of the directions' scores with the decorrelated features: R^1/2 times the standardized
  /// coefficients. R has lost any eigenvalue under its rounding, so only a column's direction can be trusted.
  Matrix loadings_of(const Matrix& directions) const {
    if (!has_correlations()) {
      Matrix plain = scale_rows(estimate_.pooled.covariance_times(directions), inverses_);
      for (const Index j : estimate_.report.separating_features) {
        for (Index i = 0; i < plain.cols(); ++i) plain(j, i) = deviations_(j) * directions(j, i);
      }
      return plain;
    }
    Vector roots = correlations_.values;
    for (double& root : roots) root = std::sqrt(std::max(root, epsilon<double>));
    const Matrix coordinates = inner(correlations_.vectors, scale_rows(directions, deviations_));
    return multiply(correlations_.vectors, scale_rows(coordinates, roots));
  }

  const Estimate& estimate_;
  Vector deviations_;
  Vector inverses_;        ///< Of the deviations; 0 for a constant.
  Spectrum correlations_;  ///< Of R; empty if the features are too many.
};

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

}  // namespace detail

/// Every feature with its share of the separation, largest first. All directions count, each by its share of
/// the eigenvalues. The features' units play no part.
///
///     for (auto [feature, share] : separa::rank_features(lda)) std::cout << names[feature] << ' ' << share;
template <class Scalar, class Label, int Dim>
std::vector<RankedFeature> rank_features(const Lda<Scalar, Label, Dim>& lda) {
  const auto& fitted = detail::Access::fitted(lda);
  return detail::ranked(detail::Decorrelated<>(*fitted.estimate)
                            .parts_of_means(lda.directions().template cast<double>(), fitted.priors));
}

/// For MDA, the separation is that of the subclasses.
template <class Scalar, class Label, int Dim>
std::vector<RankedFeature> rank_features(const Mda<Scalar, Label, Dim>& mda) {
  return rank_features(mda.subclass_model());
}

/// For QDA, differences of covariance count too: the shares are of the classes' mean Kullback-Leibler
/// divergence from the Gaussian with their common mean and pooled covariance.
template <class Scalar, class Label, int Dim>
std::vector<RankedFeature> rank_features(const Qda<Scalar, Label, Dim>& qda) {
  const auto& fitted = detail::Access::fitted(qda);
  const detail::Decorrelated<> features(*fitted.estimate);
  detail::Vector parts = features.parts_of_means(
      detail::solve_discriminants(*fitted.estimate, fitted.priors).directions, fitted.priors);
  for (Index k = 0; k < fitted.priors.size(); ++k) {
    detail::add_scaled(parts, fitted.priors(k), features.parts_of_covariance(k));
  }
  return detail::ranked(parts);
}

}  // namespace separa
