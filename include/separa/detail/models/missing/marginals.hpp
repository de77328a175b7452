// Bayes' rule on the cells that a row has, and the expected values of those that it lacks.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/covariance/within.hpp"
#include "separa/detail/models/discriminants.hpp"
#include "separa/detail/models/missing/conditioning.hpp"

namespace separa::detail {

/// A model as a mixture of Gaussians: its classes, MDA's subclasses, or PCA's one.
struct Gaussians {
  Vector center;
  Matrix centered_means;  ///< p x K: the means less the center.
  Vector priors;
  Matrix slopes{};  ///< p x K, where the covariance is shared: C^-1 times the centered means.
  const std::vector<Whitener>* whiteners = nullptr;  ///< Where it is not.
  std::vector<Conditioning> covariances{};           ///< One, or K.
  /// A shared covariance, if it is singular. The means may then lie outside its range, so that their slopes
  /// depend on the holes.
  const Whitener* singular = nullptr;
  std::vector<Index> subclasses{};  ///< For MDA, how many of the Gaussians each class has.
};

/// Each feature's pooled standard deviation, or 0 if it is constant within classes.
template <class = OnDemand>
Vector varying_standard_deviations(const Estimate& estimate) {
  Vector standard_deviations = pooled_standard_deviations(estimate);
  for (const Index j : estimate.pooled.separating.features) standard_deviations(j) = 0;
  return standard_deviations;
}

/// Of Fisher, LDA, or MDA's subclasses.
template <class = OnDemand>
Gaussians linear_gaussians(const Estimate& estimate, const Vector& priors, std::optional<Index> components) {
  Gaussians result{estimate.center, estimate.centered_means, priors};
  const Vector standard_deviations = varying_standard_deviations(estimate);
  result.covariances.push_back(conditioning_of(estimate.pooled, standard_deviations));
  if (is_singular(estimate.pooled, standard_deviations)) result.singular = &estimate.pooled;
  if (!components || *components >= priors.size() - 1) {
    result.slopes = solve_slopes(estimate, priors);
    return result;
  }
  Discriminants solved = solve_discriminants(estimate, priors, components);
  result.slopes = std::move(solved.slopes);
  // With fewer directions A, the model's means are m + C A A' (m_k - m). The directions are eigenvectors, so
  // C A is a combination of the means, with their scores as its coefficients.
  const Vector mean = weighted_sum(estimate.centered_means, priors);
  const Matrix weighted = between_factor(estimate.centered_means, priors);
  Matrix loadings = inner(weighted, solved.directions);
  for (Index a = 0; a < loadings.cols(); ++a) {
    divide_by(loadings.col(a), larger(squared_norm(loadings.col(a)), least_weight));
  }
  const Matrix scores = inner(solved.directions, columns_about(estimate.centered_means, mean));
  result.centered_means = multiply(multiply(weighted, loadings), scores);
  for (Index k = 0; k < priors.size(); ++k) add_scaled(result.centered_means.col(k), 1, mean);
  return result;
}

template <class = OnDemand>
Gaussians quadratic_gaussians(const Estimate& estimate, const Vector& priors) {
  Gaussians result{estimate.center, estimate.centered_means, priors, {}, &estimate.classes};
  const Vector standard_deviations = varying_standard_deviations(estimate);
  for (const Whitener& own : estimate.classes)
    result.covariances.push_back(conditioning_of(own, standard_deviations));
  return result;
}

template <class T>
Gaussians principal_gaussian(const Principal<T>& pca) {
  const Matrix none = zeros(pca.mean.size(), 1);
  return {pca.mean, none, filled(1, 1), none, nullptr, {conditioning_of(pca)}};
}

/// Works through rows that have holes, one at a time. Each thread needs its own.
template <class = OnDemand>
class Marginals {
 public:
  explicit Marginals(const Gaussians& model)
      : model_(model),
        log_priors_(log_priors<double>(model.priors)),
        no_offset_(filled(features(), 0)),
        filled_(features(), count()),
        row_(features()),
        scores_(count()) {
    for (const Conditioning& covariance : model.covariances) regressions_.push_back(covariance());
    select();
  }

  /// Moves to a row, and scores it. Returns false if a score overflows.
  template <class T>
  bool move_to(View<T> X, Index row) {
    find_holes(X, row, found_);
    if (found_ != holes_) select();
    if (is_linear()) {
      center_row(X, row, holes_, model_.center.data(), no_offset_.data(), row_.data());
      fill(0, row_.data());
      score_linear();
    } else {
      for (Index k = 0; k < count(); ++k) {
        center_row(X, row, holes_, model_.center.data(), &model_.centered_means(0, k), row_.data());
        fill(k, row_.data());
        copy_to(filled_.col(k), row_);
        const Whitener& whitener = at(*model_.whiteners, k);
        scores_(k) = constants_(k) - whitener.squared_distance(row_) / 2;
      }
    }
    if (size_of(holes_) == features()) scores_ = log_priors_;
    const double top = *std::max_element(scores_.data(), scores_.data() + count());
    bool finite = true;
    for (Index k = 0; k < count(); ++k) finite = is_finite(scores_(k) -= top) && finite;
    return finite;
  }

  const Holes& holes() const { return holes_; }

  /// Writes each class's log posterior, up to a constant.
  template <class T>
  void write_class_scores(T* out, Index stride) const {
    constexpr auto least = static_cast<double>(std::numeric_limits<T>::lowest() / 8);
    for (Index k = 0, first = 0; first < count(); ++k) {
      const Index size = model_.subclasses.empty() ? 1 : at(model_.subclasses, k);
      double score = *std::max_element(scores_.data() + first, scores_.data() + first + size);
      if (size > 1) {
        double odds = 0;
        for (Index r = first; r < first + size; ++r) odds += std::exp(scores_(r) - score);
        score += std::log(odds);
      }
      out[k * stride] = static_cast<T>(larger(score, least));
      first += size;
    }
  }

  /// The mean of each hole, in the order of `holes()`: its mean in each Gaussian, weighted by the posteriors.
  Vector expected_holes() const {
    Vector sums = filled(size_of(holes_), 0);
    double total = 0;
    for (Index k = 0; k < count(); ++k) {
      const double odds = std::exp(scores_(k));
      total += odds;
      for (Index a = 0; a < sums.size(); ++a) {
        const Index j = at(holes_, a);
        sums(a) +=
            odds * (model_.centered_means(j, k) + (is_linear() ? row_(j) - filled_(j, k) : filled_(j, k)));
      }
    }
    for (Index a = 0; a < sums.size(); ++a) sums(a) = model_.center(at(holes_, a)) + sums(a) / total;
    return sums;
  }

 private:
  Index features() const { return model_.centered_means.rows(); }
  Index count() const { return model_.centered_means.cols(); }
  bool is_linear() const { return model_.whiteners == nullptr; }

  void fill(Index covariance, double* u) const {
    if (!holes_.empty()) at(regressions_, covariance)->fill(u);
  }

  /// Filling is linear, so with one covariance the means are filled once for all rows with these holes.
  void select() {
    holes_.swap(found_);
    constants_ = log_priors_;
    for (Index k = 0; k < size_of(regressions_); ++k) {
      if (!holes_.empty()) at(regressions_, k)->select(holes_);
      if (is_linear()) continue;
      const double change = holes_.empty() ? 0 : at(regressions_, k)->log_determinant_change();
      constants_(k) -= (at(*model_.whiteners, k).log_determinant + change) / 2;
    }
    for (Index k = 0; is_linear() && k < count(); ++k) {
      copy_to(filled_.col(k), model_.centered_means.col(k));
      for (const Index j : holes_) filled_(j, k) = 0;
    }
    if (is_linear() && !holes_.empty()) regressions_.front()->fill_columns(filled_);
    if (model_.singular != nullptr) slopes_ = model_.singular->to_features(model_.singular->whiten(filled_));
  }

  /// C^-1 times a filled vector is 0 in the holes, so the model's own slopes serve. A first round finds the
  /// best class, and a second measures from that, so that no distant class costs the near ones their digits.
  void score_linear() {
    Index best = 0;
    for (Index k = 1; k < count(); ++k) {
      scores_(k) = advantage(k, best);
      if (scores_(k) > 0) best = k;
    }
    for (Index k = 0; k < best; ++k) scores_(k) = advantage(k, best);
    scores_(best) = 0;
  }

  /// score_k - score_b, about the midpoint of the two filled means.
  double advantage(Index k, Index b) const {
    const Matrix& slopes = model_.singular != nullptr ? slopes_ : model_.slopes;
    double sum = 0;
    for (Index j = 0; j < features(); ++j) {
      sum += (row_(j) - (filled_(j, k) + filled_(j, b)) / 2) * (slopes(j, k) - slopes(j, b));
    }
    return sum + (log_priors_(k) - log_priors_(b));
  }

  const Gaussians& model_;
  std::vector<std::unique_ptr<HoleRegression>> regressions_;
  Vector log_priors_;
  Vector constants_;  // With the determinants, where each Gaussian has its own.
  Vector no_offset_;
  Holes holes_;
  Holes found_;
  Matrix filled_;  // With one covariance, the means less the center. Otherwise, the row less each mean.
  Matrix slopes_;  // Of the filled means, if the covariance is singular.
  Vector row_;
  Vector scores_;  // Each Gaussian's log posterior, less the largest.
};

}  // namespace separa::detail
