// Builds the whitener of one covariance by the cheapest route that keeps its digits.
#pragma once

#include <cmath>

#include "separa/detail/estimate/whitener.hpp"

namespace separa::detail {

/// |L^-1|^2, the reciprocal of the smallest eigenvalue of L L': bounded if that is enough, or else estimated.
inline double inverse_norm(const Matrix& inverse, double enough) {
  double estimate = squared_norm(inverse);
  if (estimate < enough || !is_finite(estimate)) return estimate;
  Matrix v(inverse.rows(), 1);
  // Any start without a pattern.
  for (Index i = 0; i < v.rows(); ++i) v(i) = std::sin(static_cast<double>(i * i + 1));
  for (int step = 0; step < 4 && is_finite(estimate); ++step) {
    divide_by(v, std::sqrt(squared_norm(v)));
    v = inner(inverse, multiply(inverse, v));
    estimate = std::sqrt(squared_norm(v));
  }
  return estimate;
}

/// A whitener, and what the caller may need to know about how it was found.
struct Factorization {
  Whitener whitener;
  /// The nonzero eigenvalues on the scale of the units. Perhaps empty, unless the covariance is singular.
  Vector values;
  bool second_look = false;
};

class Factorizer {
 public:
  /// `pooled` is the mix of the pooled covariance. Its standard deviations are the units of all others.
  Factorizer(const Spread& spread, const Mix& pooled)
      : spread_(spread),
        pooled_(pooled),
        units_(spread.deviations(pooled)),
        resolution_(spread.resolution(pooled, units_)),
        scaling_(units_, resolution_, units_) {
    for (Index j = 0; j < units_.size(); ++j) {
      if (scaling_.factors(j) == 0) units_(j) = 0;
    }
    if (spread.is_wide()) gram_ = wide_factor(spread, pooled, scaling_).gram();
  }

  const Spread& spread() const { return spread_; }
  const Mix& pooled() const { return pooled_; }
  const Scaling& scaling() const { return scaling_; }
  const Vector& resolution() const { return resolution_; }
  /// Of wide data's standardized residuals. It has the pooled correlation matrix's nonzero eigenvalues.
  const Matrix& gram() const { return gram_; }

  /// How many features vary in the covariance of `mix`, which bounds its rank.
  Index varying(const Mix& mix) const {
    const Vector deviations = spread_.deviations(mix);
    return Scaling(deviations, spread_.resolution(mix, deviations), units_).size();
  }

  /// Whitens the covariance of `mix`, whose rank is known to be `most` or less.
  Factorization operator()(const Mix& mix, double shrinkage, Index most) const {
    const Vector deviations = spread_.deviations(mix);
    const Vector resolution = spread_.resolution(mix, deviations);
    Vector own_units = deviations;
    for (Index j = 0; j < units_.size(); ++j) {
      if (units_(j) == 0) own_units(j) = 0;
    }
    const Scaling own(deviations, resolution, own_units);
    Factorization result;
    Whitener& whitener = result.whitener;
    if (spread_.is_wide()) {
      whitener.wide = {spread_.residuals(), row_roots(*spread_.rows(), mix), shrinkage};
    } else {
      whitener.dense = shrunk(spread_.covariance(mix), shrinkage);
      // Two features go to the closed form, which the eigensolver uses.
      if (own.size() <= most && spread_.features() != 2 && by_cholesky(own, whitener)) return result;
    }
    if (spread_.is_wide() && shrinkage > 0) {
      whitener.woodbury = Woodbury::of(gram_of(mix, wide_factor(spread_, mix, own)), own.factors, shrinkage);
      whitener.factor.resize(spread_.features(), 0);
      whitener.rank = own.size();
      whitener.log_determinant =
          log_determinant_of_units(own) + whitener.woodbury->log_determinant(shrinkage, own.size());
    } else if (shrinkage > 0) {
      by_axes(mix, shrinkage, own, most, result);
    } else {
      // Singular covariances must share their units, or their pseudo-inverses would not be comparable.
      by_axes(mix, 0, Scaling(deviations, resolution, units_), std::min(most, spread_.rank_bound()), result);
    }
    return result;
  }

 private:
  static double log_determinant_of_units(const Scaling& scaling) {
    double sum = 0;
    for (const Index j : scaling.used) sum -= 2 * std::log(scaling.factors(j));
    return sum;
  }

  Matrix gram_of(const Mix& mix, const Strips& factor) const {
    return mix.own == 0 && mix.all == pooled_.all ? gram_ : factor.gram();
  }

  /// T = S L^-T. A successful Cholesky is no test of rank, so the inverse must also prove small.
  bool by_cholesky(const Scaling& scaling, Whitener& whitener) const {
    Matrix lower = scaling.apply(whitener.dense);
    if (!cholesky(lower)) return false;
    double log_determinant = log_determinant_of_units(scaling);
    for (Index j = 0; j < lower.rows(); ++j) log_determinant += 2 * std::log(lower(j, j));
    invert_lower(lower);
    double rounding = 0;
    for (Index j = 0; j < lower.cols(); ++j) {
      rounding += scaling.floors(at(scaling.used, j)) * squared_norm(lower.col(j));
    }
    const double limit = 1 / Rounding{{}, spread_.statistic().noise()}.trusted_share();
    const double norm = inverse_norm(lower, limit);
    if (!is_finite(norm) || norm >= limit || rounding >= 1) return false;
    transpose_lower(lower);
    whitener.factor = scale_rows(scaling.widen(std::move(lower)), scaling.factors);
    whitener.triangular = true;
    whitener.rank = scaling.size();
    whitener.log_determinant = log_determinant;
    return true;
  }

  /// T = S V diag(lambda)^-1/2, over the eigenvalues that stand above rounding.
  void by_axes(const Mix& mix, double shrinkage, const Scaling& scaling, Index most,
               Factorization& result) const {
    Whitener& whitener = result.whitener;
    Axes axes;
    if (spread_.is_wide()) {
      const Strips factor = wide_factor(spread_, mix, scaling);
      axes = wide_axes(factor, gram_of(mix, factor), scaling, most);
      axes.vectors = left_vectors<double>(factor, axes);
    } else {
      axes = tall_axes(spread_, mix, whitener.dense, shrinkage, scaling, most);
    }
    whitener.factor = scale_rows(std::move(axes.vectors), scaling.factors);
    whitener.rank = axes.count();
    whitener.log_determinant = log_determinant_of_units(scaling);
    for (Index j = 0; j < axes.count(); ++j) {
      divide_by(whitener.factor.col(j), std::sqrt(axes.values(j)));
      whitener.log_determinant += std::log(axes.values(j));
    }
    result.values = std::move(axes.values);
    result.second_look = axes.second_look;
  }

  const Spread& spread_;
  Mix pooled_;
  Vector units_;  // 0 for a feature with no pooled variance.
  Vector resolution_;
  Scaling scaling_;
  Matrix gram_;
};

}  // namespace separa::detail
