// The within-class spread of the training data, from scatter matrices (tall) or from the rows (wide), and
// each feature's scale and rounding level.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "separa/detail/covariance/scaling.hpp"
#include "separa/detail/linalg/resolve.hpp"
#include "separa/detail/moments/residuals.hpp"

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
        for (Index j = 0; j < features(); ++j) squares_(j, k) = at(statistic.scatters, k)(j, j);
      }
      if (squares_.cols() > 1) sum_ = allocate(features(), features());
      for (Index k = 1; k < squares_.cols(); ++k) {
        combine(sum_, 1, k == 1 ? statistic.scatters[0].data() : sum_.data(), 1,
                at(statistic.scatters, k).data());
      }
    }
    total_squares_ = vector_of(squares_.col(0));
    for (Index k = 1; k < squares_.cols(); ++k) add_scaled(total_squares_, 1, squares_.col(k));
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

  /// Whether a group is known to have too few rows to span `rank` dimensions.
  bool lacks_rows(Index group, Index rank) const {
    if (rows_ == nullptr || statistic_.counts(group) > static_cast<double>(rank)) return false;
    Index found = 0;  // Small weights can give many rows a small count.
    for (Index i = 0; i < rows_->rows() && found <= rank; ++i) {
      found += rows_->code(i) == group && rows_->weight(i) > 0 ? 1 : 0;
    }
    return found <= rank;
  }

  /// Calls `visit(j, deviation, resolution)` with each feature's standard deviation, and with the one that
  /// rounding the input could give it: a few units in the last place.
  template <class Visit>
  void for_each_feature(const Mix& mix, const Visit& visit) const {
    const double all = std::sqrt(mix.all);
    const double own = std::sqrt(mix.own * statistic_.counts(mix.group));
    for (Index j = 0; j < features(); ++j) {
      const double deviation = std::sqrt(mix.all * total_squares_(j) + mix.own * squares_(j, mix.group));
      const double size = all * magnitudes_(j) + 2 * deviation + own * std::abs(means_(j, mix.group));
      visit(j, deviation, 2 * statistic_.input_epsilon * size);
    }
  }

  Vector deviations(const Mix& mix) const {
    Vector result(features());
    for_each_feature(mix, [&](Index j, double deviation, double) { result(j) = deviation; });
    return result;
  }

  Vector resolution(const Mix& mix) const {
    Vector result(features());
    for_each_feature(mix, [&](Index j, double, double resolution) { result(j) = resolution; });
    return result;
  }

  /// Writes the lower triangle of the covariance of tall data to a p x p matrix, which may be the scatter of
  /// the mix's own group. A scatter with no share is not read.
  void write_lower(const Mix& mix, Matrix& result) const {
    const Matrix& all = sum_.size() > 0 ? sum_ : statistic_.scatters.front();
    const Matrix& own = mix.own != 0 ? at(statistic_.scatters, mix.group) : all;
    combine(result, mix.all, mix.all != 0 ? all.data() : own.data(), mix.own, own.data());
  }

  /// The upper triangle is not specified.
  Matrix lower(const Mix& mix) const {
    Matrix result = allocate(features(), features());
    write_lower(mix, result);
    return result;
  }

  Matrix covariance(const Mix& mix) const {
    Matrix result = lower(mix);
    mirror_lower(result);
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
  Matrix sum_;         // Of the scatter matrices, if there are several.
};

}  // namespace separa::detail
