// The within-class spread of the training data, from scatter matrices (tall) or from the rows (wide), and
// each feature's scale and rounding level.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "separa/detail/algebra/resolve.hpp"
#include "separa/detail/statistic/residuals.hpp"

namespace separa::detail {

/// The root of sum_k weights_k columns_k^2 for each row, safe where the squares would overflow or underflow.
inline Vector root_mean_square(const Matrix& columns, const Vector& weights) {
  Vector result(columns.rows());
  for (Index j = 0; j < columns.rows(); ++j) {
    double largest = 1e-300;
    for (Index k = 0; k < columns.cols(); ++k) largest = std::max(largest, std::abs(columns(j, k)));
    double sum = 0;
    for (Index k = 0; k < columns.cols(); ++k) sum += weights(k) * square(columns(j, k) / largest);
    result(j) = std::sqrt(sum) * largest;
  }
  return result;
}

/// How a covariance is standardized before it is factored.
struct Scaling {
  std::vector<Index> used;  ///< The features that vary by more than rounding.
  Vector factors;           ///< What each feature is multiplied by: 0 if it is not used.
  Vector floors;            ///< The variance that rounding could give each scaled feature.

  /// Divides by `units`, where those are positive and the standard deviation exceeds the resolution.
  Scaling(const Vector& deviations, const Vector& resolution, const Vector& units)
      : factors(filled(units.size(), 0)), floors(factors) {
    used.reserve(static_cast<std::size_t>(units.size()));
    for (Index j = 0; j < units.size(); ++j) {
      if (deviations(j) <= resolution(j) || units(j) <= 0) continue;
      used.push_back(j);
      factors(j) = 1 / units(j);
      floors(j) = square(resolution(j) * factors(j));
    }
  }

  Index size() const { return size_of(used); }

  /// The scaled matrix of the used features.
  Matrix apply(const Matrix& covariance) const {
    Matrix scaled = allocate(size(), size());
    for (Index b = 0; b < size(); ++b) {
      const Index j = at(used, b);
      for (Index a = 0; a < size(); ++a) {
        scaled(a, b) = covariance(at(used, a), j) * factors(at(used, a)) * factors(j);
      }
    }
    return scaled;
  }

  Vector used_floors() const {
    Vector result(size());
    for (Index a = 0; a < size(); ++a) result(a) = floors(at(used, a));
    return result;
  }

  /// Gives vectors over the used features zeros for the others.
  Matrix widen(Matrix vectors) const {
    if (size() == factors.size()) return vectors;
    Matrix wide = zeros(factors.size(), vectors.cols());
    for (Index j = 0; j < vectors.cols(); ++j) {
      for (Index a = 0; a < size(); ++a) wide(at(used, a), j) = vectors(a, j);
    }
    return wide;
  }
};

class Spread {
 public:
  /// `rows` is null for a fit from moments.
  Spread(const Statistic& statistic, const Residuals* rows)
      : statistic_(statistic), rows_(rows), means_(statistic.means()) {
    if (is_wide()) {
      squares_ = statistic.squares;
    } else {
      squares_.resize(features(), size_of(statistic.scatters));
      for (Index k = 0; k < squares_.cols(); ++k) {
        copy_to(squares_.col(k), diagonal_of(at(statistic.scatters, k)));
      }
      pooled_ = statistic.mixed_scatter(filled(squares_.cols(), 1));
    }
    total_squares_ = weighted_sum(squares_, filled(squares_.cols(), 1));
    magnitudes_ = root_mean_square(means_, statistic.counts);
    require_in_range();
  }

  bool is_wide() const { return statistic_.kind == Scatter::none; }
  Index features() const { return statistic_.features(); }
  const Statistic& statistic() const { return statistic_; }
  const Matrix& means() const { return means_; }
  const Residuals* rows() const { return rows_; }
  /// p x n: sqrt(w) (x - m_k), if they are kept.
  const std::shared_ptr<Matrix>& residuals() const { return statistic_.residuals; }

  /// The most that the number of rows allows the pooled rank to be.
  Index rank_bound() const {
    return rows_ != nullptr ? std::min(features(), rows_->rows() - statistic_.groups()) : features();
  }

  /// Each feature's standard deviation.
  Vector deviations(const Mix& mix) const {
    Vector result(features());
    set_scaled(result, mix.all, total_squares_);
    if (mix.own != 0) add_scaled(result, mix.own, squares_.col(mix.group));
    for (Index j = 0; j < features(); ++j) result(j) = std::sqrt(result(j));
    return result;
  }

  /// The standard deviation that rounding the input could give each feature: a few units in the last place.
  Vector resolution(const Mix& mix, const Vector& deviations) const {
    const double all = std::sqrt(mix.all);
    const double own = std::sqrt(mix.own * statistic_.counts(mix.group));
    Vector result(features());
    for (Index j = 0; j < features(); ++j) {
      const double size = all * magnitudes_(j) + 2 * deviations(j) + own * std::abs(means_(j, mix.group));
      result(j) = 2 * statistic_.input_epsilon * size;
    }
    return result;
  }

  /// The p x p covariance, of tall data only.
  Matrix covariance(const Mix& mix) const {
    Matrix result = allocate(features(), features());
    set_scaled(result, mix.all, pooled_);
    if (mix.own != 0) {
      add_scaled(result, mix.own, at(statistic_.scatters, mix.group));
      mirror_lower(result);
    }
    return result;
  }

 private:
  /// A feature whose squares underflow would pass for a constant.
  void require_in_range() const {
    const double least = 1e-310 * statistic_.count();
    for (Index j = 0; j < features(); ++j) {
      bool lost = !is_finite(total_squares_(j));
      for (Index k = 0; k < means_.cols() && total_squares_(j) <= least; ++k) {
        const double offset = std::abs(statistic_.offsets(j, k));
        lost = lost || (offset > 0 && std::abs(means_(j, k)) + offset < 1e-140);
      }
      if (lost) {
        fail(ErrorCode::out_of_range, "the variance of column ", j,
             " is outside the range of a double; rescale the column");
      }
    }
  }

  const Statistic& statistic_;
  const Residuals* rows_;
  Matrix means_;
  Matrix squares_;  // The diagonal of each class's scatter, or of the pooled one.
  Vector total_squares_;
  Vector magnitudes_;  // The root of sum_k n_k m_k^2.
  Matrix pooled_;
};

}  // namespace separa::detail
