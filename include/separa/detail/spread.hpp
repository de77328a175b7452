// The within-class spread of the training data, from scatter matrices (tall) or from the rows (wide), and
// each feature's scale and rounding level.
#pragma once

#include <memory>
#include <vector>

#include "separa/detail/residuals.hpp"
#include "separa/detail/resolve.hpp"

namespace separa::detail {

/// The root of sum_k weights_k columns_k^2 for each row, safe where the squares would overflow or underflow.
inline Vector root_mean_square(const Matrix& columns, const Vector& weights) {
  Vector largest = Vector::Constant(columns.rows(), 1e-300);
  for (Index k = 0; k < columns.cols(); ++k) largest = largest.cwiseMax(columns.col(k).cwiseAbs());
  Vector sum = Vector::Zero(columns.rows());
  for (Index k = 0; k < columns.cols(); ++k)
    sum += weights(k) * columns.col(k).cwiseQuotient(largest).cwiseAbs2();
  return sum.cwiseSqrt().cwiseProduct(largest);
}

/// How a covariance is standardized before it is factored.
struct Scaling {
  std::vector<Index> used;  ///< The features that vary by more than rounding.
  Vector factors;           ///< What each feature is multiplied by: 0 if it is not used.
  Vector floors;            ///< The variance that rounding could give each scaled feature.

  /// Divides by `units`, where those are positive and the standard deviation exceeds the resolution.
  Scaling(const Vector& deviations, const Vector& resolution, const Vector& units)
      : factors(Vector::Zero(units.size())) {
    used.reserve(static_cast<std::size_t>(units.size()));
    for (Index j = 0; j < units.size(); ++j) {
      if (deviations(j) <= resolution(j) || units(j) <= 0) continue;
      used.push_back(j);
      factors(j) = 1 / units(j);
    }
    floors = resolution.cwiseProduct(factors).cwiseAbs2();
  }

  Index size() const { return size_of(used); }

  /// The scaled matrix of the used features.
  Matrix apply(const Matrix& covariance) const {
    Matrix scaled = allocate(size(), size());
    for (Index b = 0; b < size(); ++b) {
      const Index j = at(used, b);
      for (Index a = 0; a < size(); ++a)
        scaled(a, b) = covariance(at(used, a), j) * factors(at(used, a)) * factors(j);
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
    Matrix wide = Matrix::Zero(factors.size(), vectors.cols());
    for (Index j = 0; j < vectors.cols(); ++j) {
      for (Index a = 0; a < size(); ++a) wide(at(used, a), j) = vectors(a, j);
    }
    return wide;
  }
};

/// Multiplies each row of a matrix by its factor.
inline Matrix scale_rows(Matrix m, const Vector& factors) {
  for (Index j = 0; j < m.cols(); ++j) m.col(j).array() *= factors.array();
  return m;
}

class Spread {
 public:
  /// `rows` is null for a fit from moments.
  Spread(const Statistic& statistic, const Residuals* rows)
      : statistic_(statistic), rows_(rows), means_(statistic.means()) {
    if (is_wide()) {
      squares_ = statistic.squares;
    } else {
      squares_.resize(features(), size_of(statistic.scatters));
      for (Index k = 0; k < squares_.cols(); ++k) squares_.col(k) = at(statistic.scatters, k).diagonal();
      pooled_ = statistic.mixed_scatter(Vector::Ones(squares_.cols()));
    }
    total_squares_.setZero(features());
    for (Index k = 0; k < squares_.cols(); ++k) total_squares_ += squares_.col(k);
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
    Vector variances = mix.all * total_squares_;
    if (mix.own != 0) variances += mix.own * squares_.col(mix.group);
    return variances.cwiseSqrt();
  }

  /// The standard deviation that rounding the input could give each feature: a few units in the last place.
  Vector resolution(const Mix& mix, const Vector& deviations) const {
    Vector size = std::sqrt(mix.all) * magnitudes_ + 2 * deviations;
    if (mix.own != 0)
      size += std::sqrt(mix.own * statistic_.counts(mix.group)) * means_.col(mix.group).cwiseAbs();
    return 2 * statistic_.input_epsilon * size;
  }

  /// The p x p covariance, of tall data only.
  Matrix covariance(const Mix& mix) const {
    Matrix result = allocate(features(), features());
    if (mix.own == 0) {
      result = mix.all * pooled_;
    } else {
      result = mix.all * pooled_ + mix.own * at(statistic_.scatters, mix.group);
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
      if (lost)
        fail(ErrorCode::out_of_range, "the variance of column ", j,
             " is outside the range of a double; rescale the column");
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
