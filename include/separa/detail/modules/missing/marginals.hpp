// Bayes' rule on the cells that a row has, and the expected values of those that it lacks.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/within.hpp"
#include "separa/detail/core/discriminants.hpp"
#include "separa/detail/core/fitted.hpp"
#include "separa/detail/core/input/row_block.hpp"
#include "separa/detail/core/scoring/constants.hpp"
#include "separa/detail/modules/missing/conditioning.hpp"

namespace separa::detail {

/// A model as a mixture of Gaussians: its classes, MDA's subclasses, or PCA's one.
struct Gaussians {
  Vector center;
  Matrix centered_means;  ///< p x K: the means less the center.
  Vector priors;
  std::shared_ptr<const Estimate> estimate;  ///< For its whiteners. A PCA has none.
  std::vector<Conditioning> covariances{};   ///< One, or K.
  Matrix slopes{};  ///< p x K, where the covariance is shared: C^-1 times the centered means.
  /// Whether it is shared and singular. The means may then lie outside its range, so that their slopes
  /// depend on the holes.
  bool singular = false;
  double score_scale = 1;           ///< As in `FitReport`.
  Vector constants = filled(1, 0);  ///< b_k + log pi_k
  Vector fitted_offsets{};          ///< The b_k, if left-out rows chose them.
  std::vector<Index> subclasses{};  ///< For MDA, how many of the Gaussians each class has.
};

/// Of Fisher, LDA, QDA, or MDA's subclasses.
template <class = OnDemand>
Gaussians gaussians_of(const std::shared_ptr<const Estimate>& shared, const Vector& priors,
                       std::optional<Index> components) {
  const Estimate& estimate = *shared;
  Gaussians result{estimate.center, estimate.centered_means, priors, shared};
  result.score_scale = estimate.report.score_scale;
  result.constants = score_constants<double>(estimate.report, priors);
  if (estimate.report.validated_rows > 0) {
    result.fitted_offsets = vector_of({estimate.report.score_offsets.data(), priors.size()});
  }
  Vector standard_deviations = pooled_standard_deviations(estimate);
  for (const Index j : estimate.pooled.separating.features) standard_deviations(j) = 0;
  for (const Whitener& own : estimate.classes) {
    result.covariances.push_back(conditioning_of(own, standard_deviations));
  }
  if (!estimate.classes.empty()) return result;
  result.covariances.push_back(conditioning_of(estimate.pooled, standard_deviations));
  result.singular = is_singular(estimate.pooled, standard_deviations);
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

template <class Label>
Gaussians gaussians_of(const Fitted<Label>& fitted) {
  return gaussians_of(fitted.estimate, fitted.priors, fitted.components);
}

template <class Label>
struct FittedMixture;

template <class Label>
Gaussians gaussians_of(const FittedMixture<Label>& fitted) {
  Gaussians result = gaussians_of(fitted.of_subclasses());
  result.subclasses = fitted.subclasses;
  return result;
}

template <class T>
Gaussians gaussians_of(const Principal<T>& pca) {
  const Matrix none = zeros(pca.mean.size(), 1);
  return {pca.mean, none, filled(1, 1), nullptr, {conditioning_of(pca)}, none};
}

/// Works through rows that have holes, one at a time. Each thread needs its own.
template <class = OnDemand>
class Marginals {
 public:
  explicit Marginals(const Gaussians& model) : model_(model) {
    for (const Conditioning& covariance : model.covariances) regressions_.push_back(covariance());
  }

  /// Scores each row of a block, and then calls `write(i)`, which returns false if its results overflow.
  template <class T, class Source, class Write>
  void for_each_row(const RowBlock<T, Source>& block, bool only_incomplete, const Write& write) {
    Patterns(Sample<Source>{block.rows()}).for_each([&](const Holes& holes, auto row, auto end) {
      if (only_incomplete && holes.empty()) return;
      for (select(holes); row != end; ++row) {
        if (score(block.rows(), *row) && write(*row)) continue;
        too_far(block.list() != nullptr ? block.list()[*row] : block.first() + *row);
      }
    });
  }

  /// Writes each class's log posterior, up to a constant.
  template <class T>
  void write_class_scores(T* out, Index stride) const {
    for (Index k = 0, first = 0; first < count(); ++k) {
      const Index size = model_.subclasses.empty() ? 1 : at(model_.subclasses, k);
      double score = *std::max_element(scores_.data() + first, scores_.data() + first + size);
      if (size > 1) {
        double odds = 0;
        for (Index r = first; r < first + size; ++r) odds += std::exp(scores_(r) - score);
        score += std::log(odds);
      }
      out[k * stride] = static_cast<T>(larger(score, log_of_zero<T>));
      first += size;
    }
  }

  /// Writes the mean of each hole: its mean in each Gaussian, weighted by the posteriors. Returns false if
  /// one overflows.
  template <class T>
  bool write_holes(T* out, Index stride) const {
    Vector posteriors = scores_;
    for (double& value : posteriors) value = std::exp(value);
    divide_by(posteriors, posteriors.sum());
    return std::all_of(holes_.begin(), holes_.end(), [&](Index j) {
      double sum = 0;
      for (Index k = 0; k < count(); ++k) {
        sum += posteriors(k) *
               (model_.centered_means(j, k) + (is_linear() ? row_(j) - filled_(j, k) : filled_(j, k)));
      }
      return is_finite(out[j * stride] = static_cast<T>(model_.center(j) + sum));
    });
  }

 private:
  Index features() const { return model_.centered_means.rows(); }
  Index count() const { return model_.centered_means.cols(); }
  bool is_linear() const { return model_.slopes.size() > 0; }

  void fill(Index covariance, double* u, Index rows) const {
    if (!holes_.empty()) at(regressions_, covariance)->fill(u, rows);
  }

  /// Filling is linear, so with one covariance the means are filled once for all rows with these holes.
  void select(const Holes& holes) {
    holes_ = holes;
    constants_ = model_.constants;
    if (model_.fitted_offsets.size() > 0) {  // They mend a bias to which every cell adds, and no hole.
      const double lacking = static_cast<double>(holes.size()) / static_cast<double>(features());
      add_scaled(constants_, -lacking, model_.fitted_offsets);
    }
    for (Index k = 0; k < size_of(regressions_); ++k) {
      if (!holes_.empty()) at(regressions_, k)->select(holes_);
      if (is_linear()) continue;
      const double change = holes_.empty() ? 0 : at(regressions_, k)->log_determinant_change();
      constants_(k) -= model_.score_scale * (at(model_.estimate->classes, k).log_determinant + change) / 2;
    }
    if (!is_linear()) return;
    filled_ = model_.centered_means;
    fill(0, filled_.data(), count());
    if (model_.singular)
      slopes_ = model_.estimate->pooled.to_features(model_.estimate->pooled.whiten(filled_));
  }

  /// Returns false if a score overflows.
  template <class T>
  bool score(View<T> X, Index row) {
    if (is_linear()) {
      center_row(X, row, model_.center.data(), no_offset_.data(), row_);
      fill(0, row_.data(), 1);
      score_linear();
    } else {
      for (Index k = 0; k < count(); ++k) {
        center_row(X, row, model_.center.data(), &model_.centered_means(0, k), row_);
        fill(k, row_.data(), 1);
        copy_to(filled_.col(k), row_);
        scores_(k) =
            constants_(k) - model_.score_scale * at(model_.estimate->classes, k).squared_distance(row_) / 2;
      }
    }
    if (size_of(holes_) == features()) scores_ = log_priors_;
    const double top = *std::max_element(scores_.begin(), scores_.end());
    return std::all_of(scores_.begin(), scores_.end(),
                       [top](double& value) { return is_finite(value -= top); });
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
    const Matrix& slopes = model_.singular ? slopes_ : model_.slopes;
    double sum = 0;
    for (Index j = 0; j < features(); ++j) {
      sum += (row_(j) - (filled_(j, k) + filled_(j, b)) / 2) * (slopes(j, k) - slopes(j, b));
    }
    return model_.score_scale * sum + (constants_(k) - constants_(b));
  }

  const Gaussians& model_;
  std::vector<std::unique_ptr<HoleRegression>> regressions_;
  Vector log_priors_ = log_priors<double>(model_.priors);
  Vector constants_ = log_priors_;  // With the offsets, and any determinants.
  Vector scores_ = log_priors_;     // Each Gaussian's log posterior, less the largest.
  Vector no_offset_ = filled(features(), 0);
  Vector row_ = no_offset_;
  Holes holes_;
  // With one covariance, the means less the center. Otherwise, the row less each mean.
  Matrix filled_ = model_.centered_means;
  Matrix slopes_;  // Of the filled means, if the covariance is singular.
};

}  // namespace separa::detail
