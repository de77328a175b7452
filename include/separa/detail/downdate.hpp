// Leave-one-out in closed form.
//
// Let u = x - m_c for a row x of class c, and g = n_c / (n_c - 1). Without the row, the scatter loses g u u',
// and x lies g u from its class's mean. So each covariance becomes s (A - b u u') for some A, s and b that do
// not depend on x, and the Sherman-Morrison formula gives its inverse and determinant.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/quadratic_rule.hpp"
#include "separa/detail/verdicts.hpp"

namespace separa::detail {

/// A row that leaves less than this share of a covariance's determinant may lower its rank, and dividing by
/// the share would cost digits. Leverages sum to the rank, so few rows do; they are refitted.
inline constexpr double least_remainder = 0.01;

/// Each class's g, and 0 for a class that has fewer than `fewest` rows and needs a refit.
inline Vector stretches(const Vector& counts, double fewest) {
  return counts.unaryExpr([&](double count) { return count < fewest ? 0 : count / (count - 1); });
}

/// LDA: A = C, s = f / (f - 1) and b = g / f, where W = f C.
class LinearDowndate {
 public:
  LinearDowndate(const Estimate& estimate, const Vector& priors)
      : freedom_(estimate.freedom),
        stretches_(stretches(estimate.counts, 2)),
        log_priors_(log_priors<double>(priors)) {
    const Whitener& within = estimate.pooled;
    const Matrix means = within.whiten(estimate.deviations);
    const Vector norms = means.colwise().squaredNorm();
    accurate_ = norms.maxCoeff() < 1e6;  // Distances are expanded about the center.
    gaps_ = ((-2 * inner(means, means)).colwise() + norms).rowwise() + norms.transpose();
    whiten_ = {estimate.center, within.size(), within.factor, [](Index) { return 0.0; }, within.triangular};
    cross_ = {estimate.center, priors.size(), Matrix(-2 * within.to_features(means)), norms};
  }

  bool is_accurate() const { return accurate_; }
  Index spare_columns() const { return 1; }

  /// Writes one column of scores a class, and marks the rows that need a refit.
  template <class Block>
  void score(Block& block, const std::uint32_t* codes, double* scores, char* refit) const {
    const Index classes = log_priors_.size();
    const Index stride = block.capacity();
    double* norms = scores + classes * stride;  // The squared distance from mean k is this plus column k.
    std::fill_n(norms, block.padded_count(), 0.0);
    block.pack(whiten_.center());
    whiten_.apply(block, block.padded_count(), norms, 0, Store::add_squares);
    cross_.apply(block, block.padded_count(), scores, stride);
    const double inverse_freedom = 1 / freedom_;
    const double half = (1 - inverse_freedom) / 2;
    const double* log_priors = log_priors_.data();
    for (Index i = 0, count = block.count(); i < count; ++i) {
      const Index c = codes[i];
      const double g = stretches_(c);
      const double norm = norms[i];
      const double own = norm + scores[i + c * stride];
      const double remainder = 1 - g * inverse_freedom * own;
      if (g == 0 || remainder < least_remainder) {
        refit[i] = 1;
        continue;
      }
      const double growth = g / remainder;
      const double quarter = growth * inverse_freedom / 4;
      const double* gaps = &gaps_(0, c);
      for (Index k = 0; k < classes; ++k) {
        const double distance = norm + scores[i + k * stride];
        const double twice_cross = own + distance - gaps[k];  // 2 u' C^-1 (x - m_k)
        scores[i + k * stride] = log_priors[k] - half * (distance + quarter * twice_cross * twice_cross);
      }
      scores[i + c * stride] = log_priors[c] - half * g * growth * own;
    }
  }

 private:
  double freedom_;
  Vector stretches_;
  Vector log_priors_;
  Matrix gaps_;  // The squared distances between the means.
  AffineMap<double> whiten_;
  AffineMap<double> cross_;
  bool accurate_;
};

/// Every class's A, s and b / g when it loses the row (`lost` = 1), or when another class does (0).
/// Pooling by a gives the covariance (1 - a) W_k / (f_k - lost) + a W / (f - 1), which but for the row's own
/// term is s times the covariance that all rows give under another amount.
class QuadraticParts {
 public:
  QuadraticParts(const Spread& spread, Recipe recipe, std::shared_ptr<const Estimate> full, double lost)
      : scales_(full->counts.size()), losses_(scales_.size()), constants_(scales_.size()) {
    std::vector<double>& amounts = recipe.pooling_amounts;
    amounts = full->report.pooling;
    for (Index k = 0; k < scales_.size(); ++k) {
      const double freedom = full->counts(k) - (recipe.divisor == Divisor::unbiased ? 1 : 0);
      const double amount = freedom > 0 ? at(amounts, k) : 1;
      const double own = (1 - amount) / std::max(freedom - lost, 1.0);
      const double all = amount / (full->freedom - 1);
      scales_(k) = own * freedom + all * full->freedom;
      losses_(k) = (lost * own + all) / scales_(k);
      at(amounts, k) = all * full->freedom / scales_(k);
    }
    estimate_ = amounts == full->report.pooling ? std::move(full) : detail::estimate(spread, recipe);
    exact_ = amounts == estimate_->report.pooling;
    for (Index k = 0; k < scales_.size(); ++k) {
      constants_(k) =
          whitener(k).log_determinant + static_cast<double>(whitener(k).rank) * std::log(scales_(k));
    }
  }

  bool is_exact() const { return exact_; }
  const std::shared_ptr<const Estimate>& estimate() const { return estimate_; }
  const Whitener& whitener(Index k) const { return at(estimate_->classes, k); }
  double loss(Index k) const { return losses_(k); }

  /// The log density of class k, given v' (A - b u u')^-1 v and log(1 - b u' A^-1 u).
  double log_density(Index k, double distance, double log_remainder) const {
    return -(distance / scales_(k) + constants_(k) + log_remainder) / 2;
  }

 private:
  Vector scales_;
  Vector losses_;
  Vector constants_;  // log det(s A)
  std::shared_ptr<const Estimate> estimate_;
  bool exact_;
};

/// QDA. Without pooling, only the row's own class changes.
class QuadraticDowndate {
 public:
  QuadraticDowndate(const Spread& spread, const Recipe& recipe, const std::shared_ptr<const Estimate>& full,
                    const Vector& priors)
      : own_(spread, recipe, full, 1),
        others_(spread, recipe, full, 0),
        others_rule_(others_.estimate(), priors),
        stretches_(stretches(full->counts, 3)),
        log_priors_(log_priors<double>(priors)) {
    if (others_.loss(0) == 0) return;
    require_room(full->means.rows() + 1, classes(), "use cross-validation, which needs none of them");
    own_rule_.emplace(own_.estimate(), priors);
    gaps_.resize(classes(), classes());
    for (Index k = 0; k < classes(); ++k) {
      const Matrix steps =
          others_.whitener(k).whiten((-full->deviations).colwise() + full->deviations.col(k));
      gaps_.col(k) = steps.colwise().squaredNorm();
      slopes_.push_back(others_.whitener(k).to_features(steps));
    }
  }

  bool is_accurate() const { return own_.is_exact() && others_.is_exact(); }
  Index spare_columns() const { return own_rule_ ? classes() : 0; }

  /// Writes one column of scores a class, and marks the rows that need a refit.
  template <class Block>
  void score(Block& block, const std::uint32_t* codes, double* scores, char* refit) const {
    const Index stride = block.capacity();
    double* own_distances = scores + spare_columns() * stride;
    std::fill_n(scores, (classes() + spare_columns()) * stride, 0.0);
    others_rule_.add_squared_distances(block, scores, 1.0);
    if (own_rule_) own_rule_->add_squared_distances(block, own_distances, 1.0);
    const Matrix points = own_rule_ ? differences(block.rows(), own_.estimate()->center) : Matrix();
    for (Index i = 0, count = block.count(); i < count; ++i) {
      const Index c = codes[i];
      const double g = stretches_(c);
      const double own = own_distances[i + c * stride];
      const double remainder = 1 - g * own_.loss(c) * own;
      if (g == 0 || remainder < least_remainder) {
        refit[i] = 1;
        continue;
      }
      for (Index k = 0; k < classes(); ++k) {
        double& score = scores[i + k * stride];
        score =
            log_priors_(k) + (own_rule_ && k != c ? pooled_log_density(points.col(i), c, k, score, refit[i])
                                                  : others_.log_density(k, score, 0));
      }
      scores[i + c * stride] =
          log_priors_(c) + own_.log_density(c, g * g * own / remainder, std::log(remainder));
    }
  }

 private:
  Index classes() const { return log_priors_.size(); }

  /// Of class k, for a row of class c at a squared distance v' A^-1 v from it. Here u = v + m_k - m_c.
  template <class Point>
  double pooled_log_density(const Point& point, Index c, Index k, double distance, char& refit) const {
    const double along = (point - own_.estimate()->deviations.col(k)).dot(at(slopes_, k).col(c));
    const double cross = distance + along;  // u' A^-1 v
    const double loss = stretches_(c) * others_.loss(k);
    const double remainder = 1 - loss * (cross + along + gaps_(c, k));
    if (remainder < least_remainder) {
      refit = 1;
      return 0;
    }
    return others_.log_density(k, distance + loss * cross * cross / remainder, std::log(remainder));
  }

  QuadraticParts own_;
  QuadraticParts others_;
  QuadraticRule<double> others_rule_;
  std::optional<QuadraticRule<double>> own_rule_;  // With pooling only, as are the slopes and gaps.
  Vector stretches_;
  Vector log_priors_;
  std::vector<Matrix> slopes_;  // For each k, the columns A^-1 (m_k - m_c).
  Matrix gaps_;                 // (m_k - m_c)' A^-1 (m_k - m_c), in column k.
};

/// Fills in the posteriors of the rows that the closed form covers, and marks the others.
template <class Downdate, class T>
void downdate_rows(const Downdate& downdate, const Sample<T>& sample, MatrixOf<T>& posteriors,
                   std::vector<char>& refit) {
  if (!downdate.is_accurate()) return;
  std::fill(refit.begin(), refit.end(), char{0});
  const Index classes = posteriors.cols();
  const Index columns = classes + std::max<Index>(downdate.spare_columns(), 1);
  for_each_block<double>(
      sample.X, columns, sample.X.cols * (sample.X.cols + classes), [&](auto& block, double* scores) {
        const Index stride = block.capacity();
        downdate.score(block, sample.codes + block.first(), scores, &at(refit, block.first()));
        kernel::run(kernel::Softmax<double>{scores, block.count(), classes, stride, scores,
                                            scores + classes * stride});
        for (Index k = 0; k < classes; ++k) {
          posteriors.col(k).segment(block.first(), block.count()) =
              Eigen::Map<const Vector>(scores + k * stride, block.count()).template cast<T>();
        }
      });
}

}  // namespace separa::detail
