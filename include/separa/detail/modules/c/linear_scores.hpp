// The scores of Gaussian groups that share a covariance, as C.
#pragma once

#include <cmath>
#include <optional>

#include "separa/detail/core/discriminants.hpp"
#include "separa/detail/modules/c/affine.hpp"

namespace separa::detail::c {

/// Along the discriminant directions, score_k(z) = -|z - m_k|^2 / 2 without the prior. So one table of
/// directions serves both predictions and `transform`. The groups are classes, or MDA's subclasses.
class LinearScores {
 public:
  LinearScores(const Estimate& estimate, const Vector& priors, std::optional<Index> components)
      : directions_(solve_discriminants(estimate, priors, components).directions),
        means_(inner(directions_, estimate.centered_means)) {}

  const Matrix& directions() const { return directions_; }

  /// The unit in which errors in z count. Groups that all lie far apart forgive larger ones.
  double forgiving_unit() const {
    constexpr double clear_gap = 10;
    double least = highest<double>;
    for (Index k = 1; k < means_.cols(); ++k) {
      for (Index b = 0; b < k; ++b) least = smaller(least, squared_distance(means_.col(k), means_.col(b)));
    }
    return larger(1.0, std::sqrt(least) / clear_gap);
  }

  /// Writes `int $_nearest(const work* z)` and `void $_log_densities(const work* z, work* scores)`. The
  /// scores are all off by the same amount.
  void write(Source& out) const {
    out.code("\n");
    out.columns("group_scores", means_);
    out.code(R"(
/* Group k's log density less group b's, about their midpoint, so that no distant group costs it digits. */
static inline @work@ $_advantage(const @work@* z, int k, int b) {
  @work@ sum = 0;
  for (int j = 0; j < @directions@; ++j) {
    const @work@ midpoint = ($_group_scores[k][j] + $_group_scores[b][j]) / 2;
    sum += (z[j] - midpoint) * ($_group_scores[k][j] - $_group_scores[b][j]);
  }
  return sum;
}

static inline int $_nearest(const @work@* z) {
  int nearest = 0;
  for (int k = 1; k < @groups@; ++k) {
    if ($_advantage(z, k, nearest) > 0) nearest = k;
  }
  return nearest;
}

static inline void $_log_densities(const @work@* z, @work@* scores) {
  const int nearest = $_nearest(z);
  for (int k = 0; k < @groups@; ++k) scores[k] = $_advantage(z, k, nearest);
}
)",
             {{"groups", to_text(means_.cols())}, {"directions", to_text(means_.rows())}});
  }

 private:
  Matrix directions_;
  Matrix means_;  // One a column, along the directions.
};

}  // namespace separa::detail::c
