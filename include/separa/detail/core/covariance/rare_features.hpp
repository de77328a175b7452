// Features that vary in only one row of a class. Column j of that class's scatter is then a multiple of the
// row less the mean, so whoever has the covariance has the row. One row says nothing of a correlation, or of
// which class varies more. So a default QDA takes that part out of the class's scatter, and gives its
// variance to all classes alike.
#pragma once

#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/gram_source.hpp"
#include "separa/detail/core/covariance/pooling.hpp"
#include "separa/detail/core/covariance/scatter_source.hpp"
#include "separa/detail/core/tuning/validation_rows.hpp"

namespace separa::detail {

/// A row holds all of a feature's scatter if less than this share is left: some 25 times the error of sums in
/// float. Gaussian classes of five rows do so by chance in two of a million features.
inline constexpr double least_shared_scatter = 1e-4;

/// In a smaller class, whose covariance describes its rows closely anyway, no feature counts as rare.
inline constexpr double fewest_rows_for_rarity = 5;

/// Finds them, and gives the source without their correlations.
template <class = OnDemand>
class RareFeatures {
 public:
  /// `read_rows` says that the fit can afford another pass.
  RareFeatures(const PooledCovariance& pooled, bool read_rows)
      : pooled_(pooled), source_(pooled.source()), groups_(source_.groups()) {
    if (read_rows && source_.has_rows()) {
      search_rows();
    } else {
      search_moments();
    }
  }

  /// Ascending.
  std::vector<Index> columns() const {
    std::vector<Index> found;
    for (Index j = 0; j < mask_.rows(); ++j) {
      if (squared_norm(row_of(mask_, j)) < static_cast<double>(mask_.cols())) found.push_back(j);
    }
    return found;
  }

  /// Calls `use(source, target)`, where the target of the shrinkage a is empty if it stays as it is. There
  /// must be some `columns`.
  template <class Use>
  void with_source(double a, Divisor divisor, const Use& use) const {
    Vector shared = filled(mask_.rows(), 0);  // The variance that all classes get.
    for (Index k = 0; k < mask_.cols(); ++k) {
      const Vector own = source_.scales({0, k, pooled_.weights().all}).standard_deviations;
      for (Index j = 0; j < shared.size(); ++j) shared(j) += (1 - mask_(j, k)) * square(own(j));
    }
    if (const GramSource* wide = source_.wide()) {
      Vector target = pooled_.target();
      for (Index j = 0; j < target.size(); ++j)
        target(j) = std::sqrt(square(target(j)) + (1 - a) / a * shared(j));
      std::vector<Index> codes;
      for (Index i = 0; i < wide->all_rows().rows(); ++i) codes.push_back(wide->all_rows().code(i));
      const auto residuals = wide->residuals().masked(mask_, codes);
      WideStatistic statistic = wide->statistic();
      set_scaled(statistic.gram_factors, std::sqrt(pooled_.weights().all),
                 Scaling(pooled_.scales(), target).factors);
      statistic.gram = residuals->gram(statistic.gram_factors);
      return use(GramSource(statistic, wide->all_rows(), residuals), target);
    }
    Statistic statistic = static_cast<const ScatterSource&>(source_).statistic();
    Matrix added(mask_.rows(), mask_.cols());
    for (Index k = 0; k < mask_.cols(); ++k) {
      Matrix& scatter = at(statistic.scatters, k);
      const Vector kept = vector_of(mask_.col(k));
      scatter = scale_columns(scale_rows(std::move(scatter), kept), kept);
      set_scaled(added.col(k), class_freedom(groups_.counts(k), divisor), shared);
      for (Index j = 0; j < shared.size(); ++j) scatter(j, j) += added(j, k);
    }
    use(MaskedScatter(statistic, source_.rows(), mask_, added), Vector());
  }

 private:
  /// Its second look makes the same changes to the rows' scatter.
  struct MaskedScatter final : ScatterSource {
    MaskedScatter(const Statistic& masked, const RowReader& reader, const Matrix& kept,
                  const Matrix& diagonals)
        : ScatterSource(masked, reader), mask(kept), added(diagonals) {}

    Matrix from_rows_along(const Matrix& directions, const PoolingWeights& weights) const override {
      Matrix sum = zeros(directions.cols(), directions.cols());
      Vector diagonal = filled(features(), 0);
      for (Index k = 0; k < mask.cols(); ++k) {
        const double share = weights.of(k);
        if (share == 0) continue;
        const Matrix kept = scale_rows(directions, vector_of(mask.col(k)));
        add_scaled(sum, 1, ScatterSource::from_rows_along(kept, {0, k, share}));
        add_scaled(diagonal, share, added.col(k));
      }
      add_scaled(sum, 1, inner(directions, scale_rows(directions, diagonal)));
      mirror_lower(sum);
      return sum;
    }

    const Matrix& mask;
    const Matrix& added;
  };

  /// Calls `is_rare(j, k, scatter)` wherever feature j varies in class k, with that scatter standardized.
  template <class Test>
  void mark(const Test& is_rare) {
    for (Index k = 0; k < groups_.groups(); ++k) {
      if (groups_.effective_size(k) < fewest_rows_for_rarity) continue;
      const FeatureScales own = source_.scales({0, k, 1});
      for (const Index j : pooled_.by_target().used) {
        if (!own.varies(j) || !is_rare(j, k, square(own.standard_deviations(j) * factor(j)))) continue;
        if (mask_.size() == 0) mask_ = Matrix::Ones(groups_.features(), groups_.groups());
        mask_(j, k) = 0;
      }
    }
  }

  double factor(Index j) const { return pooled_.by_target().factors(j); }

  /// A row of weight w with the residual r holds all of the scatter if that is w r^2 n_k / (n_k - w). Its
  /// copies count as one row.
  void search_rows() {
    const Index p = groups_.features();
    Matrix farthest = zeros(p, groups_.groups());  // r^2
    Matrix weights = farthest;
    Matrix keys = farthest;
    const RowKeys key_of(p);
    source_.for_each_residual(pooled_.by_target().factors, [&](Index k, double w, Span<const double> z) {
      const double key = key_of(z, w);
      const double inverse = 1 / w;
      double* top = &farthest(0, k);
      for (Index j = 0; j < p; ++j) {
        const double squared = square(z.data[j]) * inverse;
        if (squared < (1 - least_shared_scatter) * top[j]) continue;
        if (keys(j, k) == key) {
          weights(j, k) += w;
        } else if (squared > top[j]) {
          top[j] = squared;
          weights(j, k) = w;
          keys(j, k) = key;
        }
      }
    });
    mark([&](Index j, Index k, double scatter) {
      const double others = 1 - weights(j, k) / groups_.counts(k);
      return weights(j, k) * farthest(j, k) > (1 - least_shared_scatter) * others * scatter;
    });
  }

  /// If all other rows have the value c, then (sum w (x - c))^2 / sum w (x - c)^2 is the odd row's weight.
  /// Moments show that much for a weight of 1, or of all rows alike, where c is 0 or another class's mean.
  void search_moments() {
    const Matrix& means = pooled_.centered_means();
    mark([&](Index j, Index k, double scatter) {
      const double count = groups_.counts(k);
      const auto is_one_row = [&](double offset) {
        const double shift = count * square(offset * factor(j));
        const double weight = count * shift / (scatter + shift);
        const auto is_near = [&](double one) {
          return std::abs(weight - one) <
                 rounding_margin * larger(source_.noise(), resolved_share * resolved_share) * one;
        };
        return is_near(1) || is_near(groups_.mean_weights(k));
      };
      return is_one_row(source_.means()(j, k)) || is_one_row(means(j, k) - means(j, k > 0 ? k - 1 : 1));
    });
  }

  const PooledCovariance& pooled_;
  const CovarianceSource& source_;
  const GroupMeans& groups_;
  Matrix mask_;  // p x K: 0 where a feature is rare, and 1 elsewhere. Empty if none is.
};

}  // namespace separa::detail
