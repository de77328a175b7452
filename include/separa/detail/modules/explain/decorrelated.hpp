// Splits the separation of the classes among the features, as ranking.hpp explains. R is the correlation
// matrix within classes.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "separa/detail/core/covariance/within.hpp"
#include "separa/detail/linalg/eigen.hpp"
#include "separa/detail/linalg/thin_svd.hpp"
#include "separa/detail/linalg/tolerances.hpp"

namespace separa::detail {

/// A class's covariance is compared with the pooled one along eigenvalues above this share of the largest.
/// The ratio's error is eps over that share, so it keeps six digits.
inline constexpr double least_ranked_eigenvalue = 1e-10;

/// The most that (matrices to decompose) x p^3 may be: a second or so. Beyond it R is taken for the identity.
inline constexpr double most_ranking_work = 2e9;

/// Other features x = loadings z + e, where z are an estimate's features, and e is uncorrelated.
struct FactorModel {
  Matrix loadings;
  Vector noise;  ///< The variances of e.
};

/// The features of an estimate, standardized and then made uncorrelated within classes.
template <class = OnDemand>
class Decorrelated {
 public:
  /// With `others`, the parts are those of the features that it describes.
  explicit Decorrelated(const Estimate& estimate, const FactorModel* others = nullptr)
      : estimate_(estimate),
        standard_deviations_(pooled_standard_deviations(estimate)),
        inverses_(reciprocals(standard_deviations_)) {
    const auto p = static_cast<double>(standard_deviations_.size());
    if (p * p * p * static_cast<double>(1 + estimate.classes.size()) <= most_ranking_work) {
      correlations_ = symmetric_eigen(standardized(estimate.pooled), standard_deviations_.size());
    }
    if (others != nullptr) to_others_ = rotation_to(*others);
  }

  /// Each feature's part of sum_k pi_k |m_k - m|^2, in the span of the directions.
  Vector parts_of_means(const Matrix& directions, const Vector& priors) const {
    Vector parts = no_parts();
    if (directions.cols() == 0) return parts;
    const Matrix loadings = rotated(loadings_of(directions));
    const Matrix scores = inner(estimate_.centered_means, directions);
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
    const auto divergence = [](double ratio) { return ratio - 1 - std::log(larger(ratio, epsilon<double>)); };
    const Whitener& own = at(estimate_.classes, k);
    if (!has_correlations()) {
      Vector amounts = own.variances();
      for (Index j = 0; j < amounts.size(); ++j) {
        amounts(j) = varies(j) ? divergence(amounts(j) * square(inverses_(j))) : 0;
      }
      return to_others_.size() > 0 ? row_squares(scale_columns(to_others_, square_roots(amounts))) : amounts;
    }
    Vector parts = no_parts();
    const Vector& values = correlations_.values;
    const Index rank = correlations_.count_above(least_ranked_eigenvalue * values(0));
    if (rank == 0) return parts;
    const Matrix basis = columns_of(correlations_.vectors, 0, rank);
    const Matrix whitening = inverse_root(basis, values);
    const Spectrum ratios = symmetric_eigen(inner(whitening, multiply(standardized(own), whitening)), rank);
    const Matrix axes = rotated(multiply(basis, ratios.vectors));
    for (Index i = 0; i < rank; ++i) {
      const double amount = divergence(ratios.values(i));
      for (Index j = 0; j < parts.size(); ++j) parts(j) += amount * square(axes(j, i));
    }
    return parts;
  }

 private:
  bool has_correlations() const { return correlations_.values.size() > 0; }

  Vector no_parts() const {
    return filled(to_others_.size() > 0 ? to_others_.rows() : standard_deviations_.size(), 0);
  }

  Matrix rotated(const Matrix& axes) const {
    return to_others_.size() > 0 ? multiply(to_others_, axes) : axes;
  }

  /// G holds the correlations of the other features with the decorrelated ones. The orthonormal matrix
  /// nearest to it is U V', from its SVD. Without noise their correlations are G G', and U V' decorrelates
  /// them exactly.
  Matrix rotation_to(const FactorModel& others) const {
    Matrix g = scale_columns(others.loadings, standard_deviations_);
    if (has_correlations()) {
      g = multiply(g,
                   gram(view(scale_columns(correlations_.vectors, square_roots(roots_of_correlations())))));
    }
    Vector variances = row_squares(g);
    add_scaled(variances, 1, others.noise);
    g = scale_rows(std::move(g), reciprocals(square_roots(std::move(variances))));
    const Matrix u = column_axes(g, g.cols()).vectors;
    if (u.cols() == 0) return g;
    Matrix v = inner(g, u);
    v = inverse_root(v, squared_norms(view(v)));
    return multiply(view(u), view(v).transposed());
  }

  /// The eigenvalues of R^1/2. R has lost any eigenvalue under its rounding.
  Vector roots_of_correlations() const {
    Vector roots = correlations_.values;
    for (double& root : roots) root = std::sqrt(larger(root, epsilon<double>));
    return roots;
  }

  bool varies(Index j) const {
    const std::vector<Index>& separating = estimate_.report.separating_features;
    return standard_deviations_(j) > 0 && !std::binary_search(separating.begin(), separating.end(), j);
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
    if (!has_correlations()) return score_correlations(estimate_, directions);
    const Matrix coordinates = inner(correlations_.vectors, scale_rows(directions, standard_deviations_));
    return multiply(correlations_.vectors, scale_rows(coordinates, roots_of_correlations()));
  }

  const Estimate& estimate_;
  Vector standard_deviations_;
  Vector inverses_;        ///< Of the deviations; 0 for a constant.
  Spectrum correlations_;  ///< Of R; empty if the features are too many.
  Matrix to_others_;       ///< From the decorrelated features to the others, if there are any.
};

}  // namespace separa::detail
