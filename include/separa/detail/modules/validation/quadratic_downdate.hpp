// Leave-one-out in closed form for QDA, pooled or not. The notation is that of downdate.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/core/scoring/quadratic_rule.hpp"
#include "separa/detail/modules/validation/constants.hpp"
#include "separa/detail/modules/validation/downdate.hpp"

namespace separa::detail {

/// A class with fewer rows left has no covariance of its own.
inline constexpr double fewest_remaining_rows = 2;

/// Among many rows a remainder is nearly 1, where the series is far less work.
inline double log_of_remainder(double remainder) {
  const double h = 1 - remainder;
  return h < log_series_radius ? -h * (1 + h * (1.0 / 2 + h * (1.0 / 3 + h / 4))) : std::log(remainder);
}

/// Every class's A, s and b / g when it loses the row (`lost` = 1), or when another class does (0).
/// Pooling by a gives the covariance (1 - a) W_k / (f_k - lost) + a W / (f - 1), which but for the row's own
/// term is s times the covariance that all rows give under another amount.
template <class = OnDemand>
class QuadraticParts {
 public:
  QuadraticParts(const CovarianceSource& source, QuadraticSettings settings,
                 std::shared_ptr<const Estimate> full, const Vector& priors, double lost)
      : halves_(priors.size()), losses_(priors.size()), constants_(log_priors<double>(priors)) {
    std::vector<double>& amounts = settings.held.amounts;
    for (Index k = 0; k < priors.size(); ++k) {
      const double freedom = full->counts(k) - (settings.divisor == Divisor::unbiased ? 1 : 0);
      const double amount = freedom > 0 ? at(amounts, k) : 1;
      const double own = (1 - amount) / larger(freedom - lost, 1.0);
      const double all = amount / (full->freedom - 1);
      const double scale = own * freedom + all * full->freedom;
      halves_(k) = 0.5 / scale;
      losses_(k) = (lost * own + all) / scale;
      constants_(k) -= static_cast<double>(full->report.rank) * std::log(scale) / 2;
      at(amounts, k) = all * full->freedom / scale;
      if (settings.held.is_automatic()) divide_by(settings.held.added.col(k), scale);
    }
    estimate_ = amounts == full->report.pooling ? std::move(full) : detail::estimate(source, settings);
    exact_ = amounts == estimate_->report.pooling;
    for (Index k = 0; k < priors.size(); ++k) constants_(k) -= whitener(k).log_determinant / 2;
  }

  bool is_exact() const { return exact_; }
  const std::shared_ptr<const Estimate>& estimate() const { return estimate_; }
  const Whitener& whitener(Index k) const { return at(estimate_->classes, k); }
  double loss(Index k) const { return losses_(k); }

  /// log(prior x density) of class k, given v' (A - b u u')^-1 v, but for the term -log(1 - b u' A^-1 u) / 2.
  double score(Index k, double distance) const { return constants_(k) - halves_(k) * distance; }

 private:
  Vector halves_;  // 1 / (2 s)
  Vector losses_;
  Vector constants_;  // log pi_k - log det(s A) / 2
  std::shared_ptr<const Estimate> estimate_;
  bool exact_;
};

/// QDA. Without pooling, only the row's own class changes.
template <class = OnDemand>
class QuadraticDowndate {
 public:
  QuadraticDowndate(const CovarianceSource& source, const QuadraticSettings& settings,
                    const std::shared_ptr<const Estimate>& full, const Vector& priors)
      : own_(source, settings, full, priors, 1),
        others_(source, settings, full, priors, 0),
        others_rule_(others_.estimate(), priors),
        counts_(full->counts),
        means_(settings.divisor == Divisor::unbiased ? 1 : 0) {
    if (others_.loss(0) == 0) return;
    require_room(full->means.rows() + 1, classes(), "use cross-validation, which needs none of them");
    own_rule_.emplace(own_.estimate(), priors);
    gaps_.resize(classes(), classes());
    for (Index k = 0; k < classes(); ++k) {
      Matrix steps =
          others_.whitener(k).whiten(columns_about(full->centered_means, full->centered_means.col(k)));
      scale_by(steps, -1);
      copy_to(gaps_.col(k), squared_norms(view(steps)));
      slopes_.push_back(others_.whitener(k).to_features(steps));
    }
  }

  bool is_accurate() const { return own_.is_exact() && others_.is_exact(); }
  Index spare_columns() const { return own_rule_ ? classes() : 1; }

  /// Writes one column of scores a class, and marks the rows that need a refit.
  template <class Block, class Rows>
  void score(Block& block, const Rows& rows, double* scores, char* refit) const {
    const std::uint32_t* codes = rows.codes;
    const Index stride = block.capacity();
    const Index count = block.count();
    double* spare = scores + classes() * stride;  // Its first column gets each row's u' A^-1 u.
    std::fill_n(scores, (classes() + spare_columns()) * stride, 0.0);
    others_rule_.add_squared_distances(block, scores);
    if (own_rule_) own_rule_->add_squared_distances(block, spare);
    const double* distances = own_rule_ ? spare : scores;
    for (Index i = 0; i < count; ++i) spare[i] = distances[i + static_cast<Index>(codes[i]) * stride];

    const Matrix points = own_rule_ ? differences(block.rows(), own_.estimate()->center) : Matrix();
    for (Index k = 0; k < classes(); ++k) {
      double* column = scores + k * stride;
      if (own_rule_) {
        score_pooled(k, points, codes, column, refit);
      } else {
        for (Index i = 0; i < count; ++i) column[i] = others_.score(k, column[i]);
      }
    }
    for (Index i = 0; i < count; ++i) {
      const Index c = rows.code(i);
      const double weight = rows.weight(i);
      const double g = deletion_factor(counts_(c), weight);
      const double remainder = 1 - g * weight * own_.loss(c) * spare[i];
      if (g == 0 || counts_(c) - weight < fewest_remaining_rows || remainder < least_remainder) {
        refit[i] = 1;
        continue;
      }
      scores[i + c * stride] =
          own_score(c, weight, g * g * spare[i] / remainder) - log_of_remainder(remainder) / 2;
    }
  }

 private:
  Index classes() const { return counts_.size(); }

  /// `own_` has the s of a unit weight. Any other comes without pooling, where 1 / s = 1 - w / f_c.
  double own_score(Index c, double weight, double distance) const {
    if (weight == 1) return own_.score(c, distance);
    const double kept = 1 - weight / (counts_(c) - means_);
    const auto rank = static_cast<double>(own_.estimate()->report.rank);
    return others_.score(c, kept * distance) + rank * log_of_remainder(kept) / 2;
  }

  /// Turns class k's squared distances v' A^-1 v into scores, for rows of other classes: u = v + m_k - m_c.
  void score_pooled(Index k, const Matrix& points, const std::uint32_t* codes, double* column,
                    char* refit) const {
    const Matrix& slopes = at(slopes_, k);
    const auto mean = own_.estimate()->centered_means.col(k);
    for (Index i = 0; i < points.cols(); ++i) {
      const auto c = static_cast<Index>(codes[i]);
      const double along = (points.col(i) - mean).dot(slopes.col(c));
      const double cross = column[i] + along;  // u' A^-1 v
      const double loss = deletion_factor(counts_(c), 1) * others_.loss(k);
      const double remainder = 1 - loss * (cross + along + gaps_(c, k));
      if (remainder < least_remainder) {
        refit[i] = 1;
      } else {
        column[i] =
            others_.score(k, column[i] + loss * cross * cross / remainder) - log_of_remainder(remainder) / 2;
      }
    }
  }

  QuadraticParts<> own_;
  QuadraticParts<> others_;
  QuadraticRule<double> others_rule_;
  std::optional<QuadraticRule<double>> own_rule_;  // With pooling only, as are the slopes and gaps.
  Vector counts_;
  double means_;                // What a class's mean takes from its degrees of freedom.
  std::vector<Matrix> slopes_;  // For each k, the columns A^-1 (m_k - m_c).
  Matrix gaps_;                 // (m_k - m_c)' A^-1 (m_k - m_c), in column k.
};

}  // namespace separa::detail
