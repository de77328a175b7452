// Scores Gaussian classes that share one covariance.
//
// score_k(x) = (x - c - d_k / 2)' a_k + b_k + log pi_k, where d_k = m_k - c and a_k = t C^-1 d_k. Near class
// k, that is a difference of terms of the size r_k = d_k' a_k, the class's squared distance from the origin
// c. So the scores of two classes that are near each other and far from c lose their difference to rounding.
// Such classes are "remote". The origin moves to a typical class, so that a few distant ones do not make all
// others remote, and a row that a remote class wins is scored again, about that class.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/estimate.hpp"
#include "separa/detail/core/scoring/affine_map.hpp"
#include "separa/detail/core/scoring/constants.hpp"
#include "separa/detail/core/scoring/projection.hpp"
#include "separa/detail/linalg/tolerances.hpp"

namespace separa::detail {

template <class T>
class LinearRule {
 public:
  using Scalar = T;

  /// `slopes` holds the C^-1 d_k, as columns.
  LinearRule(const Estimate& estimate, Matrix slopes, const Vector& priors)
      : center_(estimate.center),
        offsets_(estimate.centered_means),
        slopes_(std::move(slopes)),
        constants_(score_constants<T>(estimate.report, priors)),
        biases_(constants_),
        radii_(classes()) {
    scale_by(slopes_, estimate.report.score_scale);
    measure_radii();
    if (largest_magnitude(radii_) > most_squared_radius<T>) {
      center_on(ascending_order(radii_)[static_cast<std::size_t>(classes() - 1) / 2]);
      find_remote();
    } else {
      add_scaled(biases_, -0.5, radii_);
      implied_ = 1;
    }
    map_ = AffineMap<T>(center_, view(slopes_), biases_.data());
    contrasts_.resize(features(), classes() - implied_);
    for (Index k = implied_; k < classes(); ++k) {
      for (Index j = 0; j < features(); ++j) {
        contrasts_(j, k - implied_) = static_cast<T>(slopes_(j, k) - (implied_ > 0 ? slopes_(j, 0) : 0));
      }
    }
    projector_ = RowProjector<T>(
        {center_.data(), contrasts_.data(), features(), contrasts_.cols(), &biases_(implied_)});
  }

  Index classes() const { return slopes_.cols(); }
  Index features() const { return slopes_.rows(); }
  Index work_per_row() const { return slopes_.size(); }

  /// score_k(x) = biases_k + slopes_k' (x - center), up to a constant a row, unless a remote class wins.
  const Vector& center() const { return center_; }
  const Matrix& slopes() const { return slopes_; }
  const Vector& biases() const { return biases_; }
  bool has_remote_classes() const { return !remote_.empty(); }

  /// Writes one column a class, with the block's capacity as stride.
  template <class Source>
  void score(RowBlock<T, Source>& block, T* scores) const {
    block.expect_product(classes());
    block.pack(map_.center());
    map_.apply(block, block.padded_count(), scores, block.capacity());
    block.require_finite_results(scores, classes(), block.capacity());
    if (has_remote_classes()) rescore(block, scores);
  }

  /// Calls `visit(k, score_k)` for each class in turn. It allocates nothing.
  template <class Row, class Visit>
  SEPARA_INLINE void for_each_score(Row x, const Visit& visit) const {
    const Index winner = has_remote_classes() ? remote_winner(x) : -1;
    if (winner < 0) return for_each_plain_score(x, visit);
    for (Index k = 0; k < classes(); ++k) visit(k, advantage(x, k, winner));
  }

 private:
  void measure_radii() {
    for (Index k = 0; k < classes(); ++k) radii_(k) = larger(dot(offsets_.col(k), slopes_.col(k)), 0.0);
  }

  /// Measures every score from that of class b, about its mean. What the new center loses to rounding stays
  /// in d_b.
  SEPARA_COLD void center_on(Index b) {
    for (Index j = 0; j < features(); ++j) {
      const double moved = center_(j) + offsets_(j, b);
      const double shift = moved - std::exchange(center_(j), moved);
      const double slope = slopes_(j, b);
      for (Index k = 0; k < classes(); ++k) {
        offsets_(j, k) -= shift;
        slopes_(j, k) -= slope;
      }
    }
    measure_radii();
    for (Index k = 0; k < classes(); ++k)
      biases_(k) -= (radii_(k) + dot(offsets_.col(b), slopes_.col(k))) / 2;
  }

  /// Marks each class whose r_k is too large for the squared distance to its nearest neighbor. By the
  /// triangle inequality, that neighbor has nearly the same radius, so only those are tried.
  void find_remote() {
    const std::vector<Index> order = ascending_order(radii_);
    for (Index i = 0; i < classes(); ++i) {
      const Index k = at(order, i);
      const double too_close = radii_(k) / most_squared_radius<T>;
      const auto has_neighbor = [&](Index step) {
        for (Index other = i + step; other >= 0 && other < classes(); other += step) {
          const Index b = at(order, other);
          if (square(std::sqrt(radii_(k)) - std::sqrt(radii_(b))) >= too_close) break;
          double gap = 0;
          for (Index j = 0; j < features(); ++j) {
            gap += (offsets_(j, k) - offsets_(j, b)) * (slopes_(j, k) - slopes_(j, b));
          }
          if (gap < too_close) return true;
        }
        return false;
      };
      if (too_close <= 1 || !(has_neighbor(-1) || has_neighbor(1))) continue;
      remote_.resize(order.size());
      at(remote_, k) = 1;
    }
  }

  /// score_k(x) - score_b(x), taken about the two means' midpoint, so that no other class affects its digits.
  template <class Row>
  double advantage(Row x, Index k, Index b) const {
    double sum = 0;
    for (Index j = 0; j < features(); ++j) {
      const double midpoint = (offsets_(j, k) + offsets_(j, b)) / 2;
      sum += (x(j) - center_(j) - midpoint) * (slopes_(j, k) - slopes_(j, b));
    }
    return sum + (constants_(k) - constants_(b));
  }

  /// Measures the scores of each row that a remote class wins from its best class, and recomputes those that
  /// are close enough to matter.
  template <class Source>
  SEPARA_NOINLINE void rescore(const RowBlock<T, Source>& block, T* scores) const {
    const Index stride = block.capacity();
    const Scratch<std::int32_t> best(stride);
    kernel::run(kernel::ArgMax<T>{scores, block.padded_count(), classes(), stride, best.data()});
    for (Index i = 0; i < block.count(); ++i) {
      Index winner = best[i];
      if (at(remote_, winner) == 0) continue;
      const Observation<Source, Eigen::Dynamic> x{block.rows().address(i, 0), block.rows().col_stride};
      const T top = scores[i + winner * stride];
      const double rounding = score_rounding<T> * (radii_(winner) + std::abs(static_cast<double>(top)));
      const auto close = static_cast<T>(static_cast<double>(top) - negligible_log_odds - rounding);
      for (Index k = 0; k < classes(); ++k) {
        if (k != winner && scores[i + k * stride] >= close && advantage(x, k, winner) > 0) winner = k;
      }
      for (Index k = 0; k < classes(); ++k) {
        T& value = scores[i + k * stride];
        value = value >= close ? static_cast<T>(advantage(x, k, winner)) : value - top;
      }
    }
  }

  template <class Row, class Visit>
  SEPARA_INLINE void for_each_plain_score(Row x, const Visit& visit) const {
    if (implied_ > 0) visit(0, static_cast<double>(static_cast<T>(biases_(0))));
    projector_.for_each_output(contrasts_.data(), x,
                               [&](Index k, T value) { visit(k + implied_, static_cast<double>(value)); });
  }

  /// The best class if the plain scores favor a remote one, and otherwise -1.
  template <class Row>
  SEPARA_NOINLINE Index remote_winner(Row x) const {
    RunningArgMax best;
    for_each_plain_score(x, [&](Index k, double value) { best.add(k, value); });
    if (at(remote_, best.index) == 0) return -1;
    Index winner = best.index;
    for (Index k = 0; k < classes(); ++k) winner = advantage(x, k, winner) > 0 ? k : winner;
    return winner;
  }

  Vector center_;
  Matrix offsets_;
  Matrix slopes_;
  Vector constants_;
  Vector biases_;
  Vector radii_;               // The r_k.
  std::vector<Index> remote_;  // 1 for a remote class. Empty if none is.
  AffineMap<T> map_;           // For blocks of rows.
  // For one row. If all classes are near the origin, the first one's slopes are subtracted from the others',
  // which saves its product: `implied_` is then 1.
  MatrixOf<T> contrasts_;
  Index implied_ = 0;
  RowProjector<T> projector_;
};

}  // namespace separa::detail
