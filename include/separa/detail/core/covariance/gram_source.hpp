// Covariances of wide data, for which no p x p matrix is formed. A scaled covariance is A A', where A has a
// column for each row. So the n x n Gram matrix A' A has its nonzero eigenvalues, and inverts it once shrunk.
#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "separa/detail/core/covariance/source.hpp"
#include "separa/detail/core/moments/wide_statistic.hpp"
#include "separa/detail/linalg/thin_svd.hpp"
#include "separa/kernel/sizes.hpp"

namespace separa::detail {

/// Whether rows of this shape go through their Gram matrix, which is then the smaller one.
inline bool is_wide(Index rows, Index features) {
  return features > larger(rows, kernel::most_features_without_gram);
}

/// The order of the square matrices that a fit to rows of this shape holds.
inline Index matrix_order(Index rows, Index features) { return is_wide(rows, features) ? rows : features; }

class GramSource : public CovarianceSource {
 public:
  /// To be factored, the statistic must have kept its residuals.
  GramSource(const WideStatistic& statistic, const Residuals& rows)
      : GramSource(
            statistic, rows,
            statistic.residuals ? std::make_shared<const DenseResiduals>(statistic.residuals) : nullptr) {}
  GramSource(const WideStatistic& statistic, const Residuals& rows,
             std::shared_ptr<const ResidualOperator> residuals)
      : CovarianceSource(statistic, statistic.squares, summation_error(0), reader_of(rows)),
        statistic_(statistic),
        rows_(rows),
        residuals_(std::move(residuals)) {}
  GramSource(const GramSource&) = delete;
  GramSource& operator=(const GramSource&) = delete;
  virtual ~GramSource() = default;

  const GramSource* wide() const override { return this; }
  const WideStatistic& statistic() const { return statistic_; }
  const Residuals& all_rows() const { return rows_; }
  const ResidualOperator& residuals() const { return *residuals_; }

  /// There must be no shrinkage.
  Axes axes(const PoolingWeights& weights, double /*shrinkage*/, const Scaling& scaling,
            Truncation wanted) const override {
    auto [result, vectors] = axes_in<double>(weights, scaling, wanted);
    result.vectors = std::move(vectors);
    return std::move(result);
  }

  /// The same with the vectors apart, in T, since they are as large as the data.
  template <class T>
  std::pair<Axes, MatrixOf<T>> axes_in(const PoolingWeights& weights, const Scaling& scaling,
                                       Truncation wanted) const {
    const Strips a = columns(weights, scaling);
    Axes right = right_axes(a, products(weights, scaling), smaller(wanted.count, scaling.size()));
    drop_rounding(a, scaling.floors, right);
    wanted.apply(right);
    MatrixOf<T> vectors = left_vectors<T>(a, right);
    return {std::move(right), std::move(vectors)};
  }

  Whitener unfactored(const Regularized& covariance) const override {
    Whitener::Wide form;
    form.covariance = wide_form(covariance);
    return {std::move(form)};
  }

  std::optional<Whitener> factor(const Regularized& covariance, const FeatureScales& scales) const override {
    if (covariance.shrinkage == 0) return std::nullopt;
    // In these units the diagonal term is the shrinkage times the identity.
    Vector units = covariance.target;
    for (Index j = 0; j < covariance.added.size(); ++j) {
      units(j) = std::sqrt(square(units(j)) + covariance.added(j) / covariance.shrinkage);
    }
    const Scaling scaling(scales, units);
    Woodbury form =
        Woodbury::of(wide_form(covariance), products(covariance.weights, scaling), scaling.factors);
    const double log_determinant = scaling.log_determinant() + form.log_determinant(scaling.size());
    return Whitener{std::move(form), {}, scaling.size(), log_determinant};
  }

  /// The statistic's own Gram matrix serves all classes, unless its features had other weights (one may have
  /// turned out to be mere rounding) or its sums came near the ends of a double's range.
  Matrix products(const PoolingWeights& weights, const Scaling& scaling) const override {
    Vector roots = row_roots(weights);
    const double largest = largest_magnitude(roots);
    const double ratio =
        statistic_.gram.size() > 0 ? common_ratio(scaling.factors, statistic_.gram_factors) * largest : 0;
    const bool serves = ratio > least_rescaling && ratio < 1 / least_rescaling;
    if (!serves && !residuals_) return columns(weights, scaling).gram();
    // The common share of the rows goes into the factors, which keeps the sums in range whatever the weights.
    Vector factors = scaling.factors;
    scale_by(factors, largest);
    divide_by(roots, serves ? largest / ratio : largest);
    Matrix result =
        scale_columns(scale_rows(serves ? statistic_.gram : residuals_->gram(factors), roots), roots);
    mirror_lower(result);
    return result;
  }

  double fourth_powers(const PoolingWeights& weights, const Scaling& scaling) const override {
    const Vector lengths = diagonal_of(products(weights, scaling));
    double sum = 0;
    for (Index i = 0; i < lengths.size(); ++i) {
      if (rows_.weight(i) > 0) sum += square(lengths(i)) / rows_.weight(i);
    }
    return sum;
  }

 protected:
  /// The root of each row's share of a covariance.
  Vector row_roots(const PoolingWeights& weights) const {
    Vector roots(rows_.rows());
    for (Index i = 0; i < rows_.rows(); ++i) roots(i) = std::sqrt(weights.of(rows_.code(i)));
    return roots;
  }

 private:
  WideCovariance wide_form(const Regularized& covariance) const {
    return {residuals_, row_roots(covariance.weights), covariance.shrinkage, covariance.diagonal(features())};
  }

  /// A, made a strip of features at a time.
  Strips columns(const PoolingWeights& weights, const Scaling& scaling) const {
    return {features(), rows_.rows(),
            [this, &scaling, members = rows_.by_class(weights)](Index first, Index count,
                                                                Strips::Buffers& buffers) {
              const Residuals::Tile tile{0, rows_.rows(), first, count};
              const Aligned out(buffers.strip, count, rows_.rows());
              rows_.make(tile, rows_.read(tile, buffers), members, {out.data, out.stride}, &scaling.factors);
              return out.view();
            }};
  }

  /// The c for which `factors` are c times `others` to rounding, or 0.
  static double common_ratio(const Vector& factors, const Vector& others) {
    double ratio = 0;
    for (Index j = 0; j < factors.size(); ++j) {
      if (ratio == 0 && others(j) > 0) ratio = factors(j) / others(j);
      if ((factors(j) == 0) != (others(j) == 0)) return 0;
      if (std::abs(factors(j) - ratio * others(j)) > summation_error(0) * factors(j)) return 0;
    }
    return ratio;
  }

  const WideStatistic& statistic_;
  const Residuals& rows_;
  std::shared_ptr<const ResidualOperator> residuals_;
};

}  // namespace separa::detail
