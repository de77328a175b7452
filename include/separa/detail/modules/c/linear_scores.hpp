// The scores of Gaussian groups that share a covariance, as C.
#pragma once

#include <optional>

#include "separa/detail/core/discriminants.hpp"
#include "separa/detail/modules/c/steps.hpp"

namespace separa::detail::c {

/// score_k(x) = (x - c - d_k / 2)' a_k, without the prior. The groups are classes, or MDA's subclasses.
class LinearScores {
 public:
  LinearScores(const Estimate& estimate, const Vector& priors, std::optional<Index> components)
      : estimate_(estimate),
        slopes_(solve_discriminants(estimate, priors, components).slopes),
        distances_(priors.size()) {
    for (Index k = 0; k < priors.size(); ++k)
      distances_(k) = dot(estimate.centered_means.col(k), slopes_.col(k));
    // Two groups that are near each other but far from the center have huge scores whose difference is lost.
    const double nearest_safe = largest_magnitude(distances_) / most_squared_radius<float>;
    for (Index k = 1; k < priors.size() && nearest_safe > 1 && !by_pairs_; ++k) {
      for (Index b = 0; b < k; ++b) {
        const double between =
            distances_(k) + distances_(b) - 2 * dot(estimate.centered_means.col(k), slopes_.col(b));
        by_pairs_ = by_pairs_ || between < nearest_safe;
      }
    }
  }

  bool needs_double() const { return by_pairs_; }

  /// Writes `void $_log_densities(const input* x, work* scores)`. They may all be off by the same amount.
  void write(Source& out, const Input& input) const {
    if (by_pairs_) return write_by_pairs(out, input);
    write_step(out, "log_densities", input, Affine{estimate_.center, slopes_, -distances_ / 2});
  }

 private:
  void write_by_pairs(Source& out, const Input& input) const {
    out.code("\n");
    out.list("center", estimate_.center);
    out.columns("centered_means", estimate_.centered_means);
    out.columns("slopes", slopes_);
    out.code(R"(
/* Group k's log density less group b's, about their midpoint, so that no distant group costs it digits. */
static inline double $_advantage(const @input@* x, int k, int b) {
  double sum = 0;
  for (int j = 0; j < @inputs@; ++j) {
    const double midpoint = ($_centered_means[k][j] + $_centered_means[b][j]) / 2;
    sum += ((double)x[j] - $_center[j] - midpoint) * ($_slopes[k][j] - $_slopes[b][j]);
  }
  return sum;
}

static inline void $_log_densities(const @input@* x, double* scores) {
  int nearest = 0;
  for (int k = 1; k < @groups@; ++k) {
    if ($_advantage(x, k, nearest) > 0) nearest = k;
  }
  for (int k = 0; k < @groups@; ++k) scores[k] = $_advantage(x, k, nearest);
}
)",
             input.marks({{"groups", to_text(slopes_.cols())}}));
  }

  const Estimate& estimate_;
  Matrix slopes_;
  Vector distances_;  // Each mean's squared Mahalanobis distance from the center.
  bool by_pairs_ = false;
};

}  // namespace separa::detail::c
