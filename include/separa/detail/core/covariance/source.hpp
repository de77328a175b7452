// Where a fit's covariances come from: scatter matrices (scatter_source.hpp) or, for wide data, the rows'
// Gram matrix (gram_source.hpp). A fit chooses once, and all later steps see only this interface.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <optional>
#include <utility>

#include "separa/detail/core/covariance/scaling.hpp"
#include "separa/detail/core/covariance/whitener.hpp"
#include "separa/detail/core/moments/residuals.hpp"
#include "separa/detail/linalg/graded_eigen.hpp"

namespace separa::detail {

/// Calls its argument on the training rows, in one batch or in many. Empty if the rows are gone.
using RowReader = std::function<void(const std::function<void(const Residuals&)>&)>;

/// Reads rows that are all at hand, and that outlive the reader.
inline RowReader reader_of(const Residuals& rows) {
  return [&rows](const auto& visit) { visit(rows); };
}

/// The covariance (1 - a) G + a diag(target)^2 + diag(added), where `weights` gives G and a is the shrinkage.
struct Regularized {
  PoolingWeights weights;
  double shrinkage = 0;
  Vector target{};  ///< Standard deviations, the same for all classes. Empty without shrinkage.
  Vector added{};   ///< Empty for none.

  bool has_diagonal() const { return shrinkage > 0 || added.size() > 0; }

  /// The last two terms.
  Vector diagonal(Index features) const {
    Vector result = added.size() > 0 ? added : filled(features, 0);
    for (Index j = 0; j < target.size(); ++j) result(j) += shrinkage * square(target(j));
    return result;
  }
};

/// Which principal axes are wanted: at most `count`, and no more than it takes to reach `variance` in all.
struct Truncation {
  Index count;
  double variance = highest<double>;

  void apply(Axes& axes) const {
    Index kept = 0;
    for (double sum = 0; kept < axes.count() && (kept == 0 || sum < variance);) sum += axes.values(kept++);
    axes.keep_leading(kept);
  }
};

/// The root of sum_k weights_k columns_k^2 for each row, safe where the squares would overflow or underflow.
inline Vector root_mean_square(const Matrix& columns, const Vector& weights) {
  Vector result(columns.rows());
  for (Index j = 0; j < columns.rows(); ++j) {
    double largest = least_normal;
    for (Index k = 0; k < columns.cols(); ++k) largest = larger(largest, std::abs(columns(j, k)));
    double sum = 0;
    for (Index k = 0; k < columns.cols(); ++k) sum += weights(k) * square(columns(j, k) / largest);
    result(j) = std::sqrt(sum) * largest;
  }
  return result;
}

class GramSource;

/// Refers to its statistic, which must outlive it.
class CovarianceSource {
 public:
  CovarianceSource(const CovarianceSource&) = delete;
  CovarianceSource& operator=(const CovarianceSource&) = delete;

  const GroupMeans& groups() const { return groups_; }
  Index features() const { return groups_.features(); }
  const Matrix& means() const { return means_; }
  bool has_rows() const { return static_cast<bool>(rows_); }
  const RowReader& rows() const { return rows_; }
  /// Null unless this is one. Otherwise it is a `ScatterSource`.
  virtual const GramSource* wide() const { return nullptr; }
  /// The relative error of the sums of products.
  double noise() const { return noise_; }

  /// The most that the number of rows allows the pooled rank to be.
  Index rank_bound() const {
    const auto freedom = smaller<std::int64_t>(groups_.rows - groups_.groups(), features());
    return has_rows() ? static_cast<Index>(freedom) : features();
  }

  FeatureScales scales(const PoolingWeights& weights) const {
    const double all = std::sqrt(weights.all);
    const double own = std::sqrt(weights.own * groups_.counts(weights.group));
    const double rounding = rounding_units * groups_.input_epsilon;
    FeatureScales result{Vector(features()), Vector(features()), printed_rounding / rounding};
    for (Index j = 0; j < features(); ++j) {
      const double standard_deviation =
          std::sqrt(weights.all * total_squares_(j) + weights.own * squares_(j, weights.group));
      const double size =
          all * magnitudes_(j) + own * std::abs(means_(j, weights.group)) + 2 * standard_deviation;
      result.standard_deviations(j) = standard_deviation;
      result.resolution(j) = rounding * size;
    }
    return result;
  }

  /// Calls `visit(k, w, z)` on each row that has weight, where z is sqrt(w) (x - m_k) times the factors.
  void for_each_residual(const Vector& factors,
                         const std::function<void(Index, double, Span<const double>)>& visit) const {
    rows_([&](const Residuals& batch) {
      Index row = 0;
      batch.for_each_block({1}, &factors, [&](View<double> block) {
        for (Index i = 0; i < block.cols; ++i, ++row) {
          const double weight = batch.weight(row);
          if (weight > 0) visit(batch.code(row), weight, {block.address(0, i), block.rows});
        }
      });
    });
  }

  /// U' G U, from the rows' own scores along U: the second look.
  virtual Matrix from_rows_along(const Matrix& directions, const PoolingWeights& weights) const {
    Matrix sum = zeros(directions.cols(), directions.cols());
    rows_([&](const Residuals& rows) {
      rows.for_each_block(weights, nullptr, [&](View<double> block) {
        rank_update(sum.data(), sum.rows(),
                    view(multiply(block.transposed(), view(directions))).transposed());
      });
    });
    mirror_lower(sum);
    return sum;
  }

  /// The same by the quickest way, which may lose digits where the features cancel.
  virtual Matrix along(const Matrix& directions, const PoolingWeights& weights) const {
    return from_rows_along(directions, weights);
  }

  /// The leading eigenpairs of the scaled covariance that stand above rounding. With shrinkage, `scaling`
  /// must divide by the target.
  virtual Axes axes(const PoolingWeights& weights, double shrinkage, const Scaling& scaling,
                    Truncation wanted) const = 0;

  /// A whitener of rank 0 that holds the covariance, in the form in which a model keeps it.
  virtual Whitener unfactored(const Regularized& covariance) const = 0;

  /// Whitens the features that `scales` says vary, by factoring. Empty unless they clearly have full rank.
  virtual std::optional<Whitener> factor(const Regularized& covariance,
                                         const FeatureScales& scales) const = 0;

  /// The operations that `factor` takes on one thread, or 0 if it has threads of its own.
  virtual double factoring_work() const { return 0; }

  /// The scaled covariance A A' or, for wide data, A' A, which has the same nonzero eigenvalues.
  virtual Matrix products(const PoolingWeights& weights, const Scaling& scaling) const = 0;

  /// That covariance is the sum of z z' over the rows. This is the sum of |z|^4 / w, and needs the rows.
  virtual double fourth_powers(const PoolingWeights& weights, const Scaling& scaling) const = 0;

  /// See `Statistic::recency`. With no group, it is of all together.
  virtual double recency(Index /*feature*/, std::optional<Index> /*group*/) const { return 1; }

 protected:
  /// `squares` has the diagonal of each class's scatter, or of the pooled one.
  CovarianceSource(const GroupMeans& groups, Matrix squares, double noise, RowReader rows)
      : groups_(groups),
        rows_(std::move(rows)),
        noise_(noise),
        means_(groups.means()),
        squares_(std::move(squares)),
        total_squares_(row_sums(squares_)),
        magnitudes_(root_mean_square(means_, groups.counts)) {
    require_in_range();
  }
  ~CovarianceSource() = default;

 private:
  /// A feature whose squares underflow would pass for a constant.
  void require_in_range() const {
    const double least = least_variance * groups_.count();
    for (Index j = 0; j < features(); ++j) {
      bool lost = !is_finite(total_squares_(j));
      for (Index k = 0; k < means_.cols() && total_squares_(j) <= least; ++k) {
        const double offset = std::abs(groups_.offsets(j, k));
        lost = lost || (offset > 0 && std::abs(means_(j, k)) + offset < least_safe_length);
      }
      if (lost) {
        fail(ErrorCode::out_of_range, "the variance of ", AtColumn{j},
             " is outside the range of a double; rescale the column");
      }
    }
  }

  const GroupMeans& groups_;
  RowReader rows_;
  double noise_;
  Matrix means_;
  Matrix squares_;
  Vector total_squares_;
  Vector magnitudes_;  // The root of sum_k n_k m_k^2.
};

}  // namespace separa::detail
