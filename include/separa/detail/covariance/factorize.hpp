// Builds the whitener of one covariance by the cheapest route that keeps its digits.
#pragma once

#include <cmath>

#include "separa/detail/covariance/regular.hpp"

namespace separa::detail {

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
      : spread_(spread), pooled_(pooled), resolution_(spread.features()), scaling_(spread.features()) {
    spread.for_each_feature(pooled, [this](Index j, double deviation, double resolution) {
      resolution_(j) = resolution;
      if (deviation > resolution) scaling_.use(j, 1 / deviation, resolution);
    });
    if (spread.is_wide()) gram_ = wide_gram(spread, pooled, scaling_);
  }

  const Spread& spread() const { return spread_; }
  const Mix& pooled() const { return pooled_; }
  const Scaling& scaling() const { return scaling_; }
  const Vector& resolution() const { return resolution_; }
  /// Of wide data's standardized residuals. It has the pooled correlation matrix's nonzero eigenvalues.
  const Matrix& gram() const { return gram_; }

  /// How many features vary in the covariance of `mix`, which bounds its rank.
  Index varying(const Mix& mix) const {
    Index count = 0;
    for_each_varying(mix, [&count](Index, double, double) { ++count; });
    return count;
  }

  /// Whitens the pooled covariance.
  Factorization of_pooled(double shrinkage) const {
    Factorization result;
    if (by_factoring(pooled_, shrinkage, scaling_, result.whitener) != Outcome::done) {
      by_axes(pooled_, shrinkage, scaling_, scaling_.size(), result);
    } else if (!spread_.is_wide()) {
      result.whitener.covariance_form = DenseCovariance{shrunk(spread_.covariance(pooled_), shrinkage)};
    }
    return result;
  }

  /// Whitens a class's covariance, whose rank is known to be `most` or less. Its `dense` may be left empty.
  /// Finding a lower rank is slow: unless `exact`, it may be given as 0.
  Factorization of_class(const Mix& mix, double shrinkage, Index most, bool exact) const {
    Scaling scaling = scaling_of(mix, false);
    Factorization result;
    if (spread_.is_wide() || scaling.size() <= most) {
      const Outcome outcome = by_factoring(mix, shrinkage, scaling, result.whitener);
      if (outcome == Outcome::done || (outcome == Outcome::singular && !exact)) return result;
    }
    // Singular covariances must share their units, or their pseudo-inverses would not be comparable.
    if (shrinkage == 0) scaling = scaling_of(mix, true);
    by_axes(mix, shrinkage, scaling, most, result);
    return result;
  }

  /// The same with no shrinkage, if factoring shows that it has full rank. Otherwise the whitener is empty.
  Whitener of_regular_class(const Mix& mix) const {
    const Scaling scaling = scaling_of(mix, false);
    Whitener whitener;
    if (scaling.size() == spread_.features()) by_factoring(mix, 0, scaling, whitener);
    return whitener;
  }

 private:
  enum class Outcome { done, singular, undecided };

  /// `Spread::for_each_feature`, over those that vary both in `mix` and in the pooled covariance.
  template <class Visit>
  void for_each_varying(const Mix& mix, const Visit& visit) const {
    spread_.for_each_feature(mix, [&](Index j, double deviation, double resolution) {
      if (deviation > resolution && scaling_.factors(j) != 0) visit(j, deviation, resolution);
    });
  }

  Scaling scaling_of(const Mix& mix, bool in_pooled_units) const {
    Scaling scaling(spread_.features());
    for_each_varying(mix, [&](Index j, double deviation, double resolution) {
      scaling.use(j, in_pooled_units ? scaling_.factors(j) : 1 / deviation, resolution);
    });
    return scaling;
  }

  WideCovariance wide_covariance(const Mix& mix, double shrinkage) const {
    return {std::make_shared<const DenseResiduals>(spread_.residuals()), row_roots(*spread_.rows(), mix),
            shrinkage};
  }

  Matrix gram_of(const Mix& mix, const Strips& factor) const {
    return mix.own == 0 && mix.all == pooled_.all ? gram_ : factor.gram();
  }

  /// The routes for a covariance of full rank.
  Outcome by_factoring(const Mix& mix, double shrinkage, const Scaling& scaling, Whitener& whitener) const {
    if (spread_.is_wide()) {
      if (shrinkage == 0) return Outcome::undecided;
      by_woodbury(mix, shrinkage, scaling, whitener);
      return Outcome::done;
    }
    Matrix matrix = scaling.narrow(shrunk(spread_.lower(mix), shrinkage));
    const double share = Rounding{{}, spread_.statistic().noise()}.trusted_share();
    if (spread_.features() == 2) {
      return by_closed_form(std::move(matrix), scaling, share, whitener) ? Outcome::done : Outcome::undecided;
    }
    if (!inverse_cholesky(matrix)) {
      // Only the rows can show variance in a direction where the matrix has none, unless a pivot underflowed.
      const bool certain = spread_.rows() == nullptr && largest_magnitude(scaling.factors) < 1e100;
      return certain ? Outcome::singular : Outcome::undecided;
    }
    return by_inverse(std::move(matrix), scaling, share, whitener) ? Outcome::done : Outcome::undecided;
  }

  void by_woodbury(const Mix& mix, double shrinkage, const Scaling& scaling, Whitener& whitener) const {
    const WideCovariance covariance = wide_covariance(mix, shrinkage);
    Woodbury form =
        Woodbury::of(covariance, gram_of(mix, wide_factor(spread_, mix, scaling)), scaling.factors);
    whitener.rank = scaling.size();
    whitener.log_determinant = scaling.log_determinant() + form.log_determinant(scaling.size());
    whitener.covariance_form = covariance;
    whitener.form = std::move(form);
  }

  /// T = S V diag(lambda)^-1/2, over the eigenvalues that stand above rounding.
  void by_axes(const Mix& mix, double shrinkage, const Scaling& scaling, Index most,
               Factorization& result) const {
    Whitener& whitener = result.whitener;
    if (shrinkage == 0) most = std::min(most, spread_.rank_bound());
    Axes axes;
    if (spread_.is_wide()) {
      whitener.covariance_form = wide_covariance(mix, shrinkage);
      const Strips strips = wide_factor(spread_, mix, scaling);
      axes = wide_axes(strips, gram_of(mix, strips), scaling, most);
      axes.vectors = left_vectors<double>(strips, axes);
    } else {
      whitener.covariance_form = DenseCovariance{shrunk(spread_.covariance(mix), shrinkage)};
      axes = tall_axes(spread_, mix, whitener.dense()->matrix, shrinkage, scaling, most);
    }
    Matrix factor = scale_rows(std::move(axes.vectors), scaling.factors);
    whitener.rank = axes.count();
    whitener.log_determinant =
        scaling.log_determinant() + log_product(axes.count(), [&axes](Index j) { return axes.values(j); });
    for (Index j = 0; j < axes.count(); ++j) divide_by(factor.col(j), std::sqrt(axes.values(j)));
    whitener.form = Factor{std::move(factor)};
    result.values = std::move(axes.values);
    result.second_look = axes.second_look;
  }

  const Spread& spread_;
  Mix pooled_;
  Vector resolution_;
  Scaling scaling_;
  Matrix gram_;
};

}  // namespace separa::detail
