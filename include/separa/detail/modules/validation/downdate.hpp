// Leave-one-out in closed form.
//
// Let u = x - m_c for a row x of class c and weight w, and g = n_c / (n_c - w). Without the row, the scatter
// loses w g u u', and x lies g u from its class's mean: the deleted residual. So each covariance becomes
// s (A - b u u') for some A, s and b that do not depend on x, and the Sherman-Morrison formula gives its
// inverse and determinant.
#pragma once

#include <algorithm>
#include <vector>

#include "separa/detail/core/covariance/estimate.hpp"
#include "separa/detail/core/scoring/affine_map.hpp"
#include "separa/detail/modules/validation/constants.hpp"

namespace separa::detail {

/// A row's g, or 0 if it is nearly all of its class and needs a refit.
inline double deletion_factor(double count, double weight) {
  return count - weight > least_remainder * count ? count / (count - weight) : 0;
}

/// LDA: A = C, s = f / (f - w) and b = w g / f, where W = f C.
template <class = OnDemand>
class LinearDowndate {
 public:
  LinearDowndate(const Estimate& estimate, const Vector& priors)
      : freedom_(estimate.freedom), counts_(estimate.counts), log_priors_(log_priors<double>(priors)) {
    const Whitener& within = estimate.pooled;
    const Matrix means = within.whiten(estimate.centered_means);
    const Vector norms = squared_norms(view(means));
    accurate_ = largest_magnitude(norms) < most_expanded_distance;
    gaps_ = inner(means, means);
    for (Index k = 0; k < norms.size(); ++k) {
      for (Index j = 0; j < norms.size(); ++j) gaps_(j, k) = -2 * gaps_(j, k) + norms(j) + norms(k);
    }
    whiten_ = {estimate.center, view(within.factor()->matrix), nullptr, within.factor()->triangular};
    cross_ = {estimate.center, view(Matrix(-2 * within.to_features(means))), norms.data()};
  }

  bool is_accurate() const { return accurate_; }
  Index spare_columns() const { return 1; }

  /// Writes one column of scores a class, and marks the rows that need a refit.
  template <class Block, class Rows>
  void score(Block& block, const Rows& rows, double* scores, char* refit) const {
    const Index classes = log_priors_.size();
    const Index stride = block.capacity();
    double* norms = scores + classes * stride;  // The squared distance from mean k is this plus column k.
    std::fill_n(norms, block.padded_count(), 0.0);
    block.pack(whiten_.center());
    whiten_.apply(block, block.padded_count(), norms, 0, Store::add_squares);
    cross_.apply(block, block.padded_count(), scores, stride);
    const double inverse_freedom = 1 / freedom_;
    const double* log_priors = log_priors_.data();
    for (Index i = 0, count = block.count(); i < count; ++i) {
      const Index c = rows.code(i);
      const double weight = rows.weight(i);
      const double share = weight * inverse_freedom;
      const double half = (1 - share) / 2;
      const double g = deletion_factor(counts_(c), weight);
      const double norm = norms[i];
      const double own = norm + scores[i + c * stride];
      const double remainder = 1 - g * share * own;
      if (g == 0 || freedom_ - weight < 1 || remainder < least_remainder) {
        refit[i] = 1;
        continue;
      }
      const double growth = g / remainder;
      const double quarter = growth * share / 4;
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
  Vector counts_;
  Vector log_priors_;
  Matrix gaps_;  // The squared distances between the means.
  AffineMap<double> whiten_;
  AffineMap<double> cross_;
  bool accurate_;
};

/// Fills in the log posteriors of the rows that the closed form covers, and marks the others.
template <class Downdate, class Rows, class Real>
void downdate_rows(const Downdate& downdate, const Rows& sample, MatrixOf<Real>& posteriors,
                   std::vector<char>& refit) {
  if (!downdate.is_accurate()) return;
  std::fill(refit.begin(), refit.end(), char{0});
  const Index classes = posteriors.cols();
  const Index columns = classes + downdate.spare_columns();
  for_each_block<double>(
      sample.X, columns, sample.X.cols * (sample.X.cols + classes), [&](auto& block, double* scores) {
        downdate.score(block, sample.middle_rows(block.first(), block.count()), scores,
                       &at(refit, block.first()));
        const Scores<double> found{scores, block.first(), block.count(), block.capacity()};
        to_log_posteriors(found, classes);
        for (Index k = 0; k < classes; ++k) {
          for (Index i = 0; i < found.count; ++i)
            posteriors(found.first + i, k) = static_cast<Real>(larger(found.col(k)[i], log_of_zero<Real>));
        }
      });
}

}  // namespace separa::detail
