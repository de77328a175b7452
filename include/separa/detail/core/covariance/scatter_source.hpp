// Covariances from p x p scatter matrices: the source for moments, and for tall data.
#pragma once

#include <optional>
#include <utility>

#include "separa/detail/core/covariance/source.hpp"
#include "separa/detail/core/covariance/whiten.hpp"

namespace separa::detail {

class ScatterSource : public CovarianceSource {
 public:
  explicit ScatterSource(const Statistic& statistic, RowReader rows = {})
      : CovarianceSource(statistic, diagonals(statistic), statistic.noise(), std::move(rows)),
        statistic_(statistic) {
    if (statistic.scatters.size() > 1) sum_ = allocate(features(), features());
    for (Index k = 1; k < size_of(statistic.scatters); ++k) {
      combine(sum_, 1, k == 1 ? statistic.scatters[0].data() : sum_.data(), 1,
              at(statistic.scatters, k).data());
    }
  }

  ScatterSource(const ScatterSource&) = delete;
  ScatterSource& operator=(const ScatterSource&) = delete;
  virtual ~ScatterSource() = default;

  const Statistic& statistic() const { return statistic_; }

  Matrix along(const Matrix& directions, const PoolingWeights& weights) const override {
    return inner(directions, multiply(matrix({weights}), directions));
  }

  Axes axes(const PoolingWeights& weights, double shrinkage, const Scaling& scaling,
            Truncation wanted) const override {
    const auto from_rows = [&](const Matrix& directions) {
      Matrix result =
          from_rows_along(scale_rows(scaling.over_all_features(directions), scaling.factors), weights);
      scale_by(result, 1 - shrinkage);
      add_scaled(result, shrinkage, inner(directions, directions));
      return result;
    };
    Matrix scaled = products(weights, scaling);
    if (shrinkage > 0) {
      scale_by(scaled, 1 - shrinkage);
      for (Index j = 0; j < scaled.rows(); ++j) scaled(j, j) += shrinkage;
    }
    Axes result = graded_eigen(scaled, wanted.count, {scaling.used_floors(), noise()},
                               has_rows() ? from_rows : ScatterAlong());
    wanted.apply(result);
    result.vectors = scaling.over_all_features(std::move(result.vectors));
    return result;
  }

  Whitener unfactored(const Regularized& covariance) const override {
    Whitener::Tall form;
    form.covariance.matrix = matrix(covariance);
    return {std::move(form)};
  }

  std::optional<Whitener> factor(const Regularized& covariance, const FeatureScales& scales) const override {
    Matrix whole = matrix(covariance);
    const Vector units = square_roots(diagonal_of(whole));
    return whiten_by_cholesky(std::move(whole), {scales, units}, noise());
  }

  double factoring_work() const override {
    return static_cast<double>(features() + 64) * square(static_cast<double>(features()));
  }

  Matrix products(const PoolingWeights& weights, const Scaling& scaling) const override {
    return scaling.apply(matrix({weights}));
  }

  double fourth_powers(const PoolingWeights& weights, const Scaling& scaling) const override {
    Vector factors = scaling.factors;
    scale_by(factors, std::sqrt(weights.all));
    double sum = 0;
    for_each_residual(factors, [&sum](Index, double weight, Span<const double> z) {
      sum += square(squared_norm(z)) / weight;
    });
    return sum;
  }

  double recency(Index feature, std::optional<Index> group) const override {
    return statistic_.recency(feature, group.value_or(0), group ? *group + 1 : size_of(statistic_.scatters));
  }

 private:
  static Matrix diagonals(const Statistic& statistic) {
    Matrix result(statistic.features(), size_of(statistic.scatters));
    for (Index k = 0; k < result.cols(); ++k) {
      for (Index j = 0; j < result.rows(); ++j) result(j, k) = at(statistic.scatters, k)(j, j);
    }
    return result;
  }

  /// A scatter with no share is not read.
  Matrix matrix(const Regularized& covariance) const {
    const PoolingWeights& weights = covariance.weights;
    const Matrix& all = sum_.size() > 0 ? sum_ : statistic_.scatters.front();
    const Matrix& own = weights.own != 0 ? at(statistic_.scatters, weights.group) : all;
    Matrix result = allocate(features(), features());
    combine(result, weights.all, weights.all != 0 ? all.data() : own.data(), weights.own, own.data());
    mirror_lower(result);
    if (covariance.has_diagonal()) {
      scale_by(result, 1 - covariance.shrinkage);
      const Vector diagonal = covariance.diagonal(features());
      for (Index j = 0; j < features(); ++j) result(j, j) += diagonal(j);
    }
    return result;
  }

  const Statistic& statistic_;
  Matrix sum_;  // Of the scatter matrices, if there are several.
};

}  // namespace separa::detail
