// Scores Gaussian classes that share one covariance.
#pragma once

#include <cmath>
#include <utility>

#include "separa/detail/input/priors.hpp"
#include "separa/detail/models/scoring/affine_map.hpp"
#include "separa/detail/models/scoring/conic.hpp"

namespace separa::detail {

/// score_k(x) = (x - c - d_k / 2)' a_k + log pi_k, where d_k = m_k - c and a_k = C^-1 d_k.
template <class T>
class LinearRule {
 public:
  /// `deviations` holds the d_k and `slopes` the a_k, as columns.
  LinearRule(Vector center, Matrix deviations, Matrix slopes, const Vector& priors)
      : center_(std::move(center)),
        deviations_(std::move(deviations)),
        slopes_(std::move(slopes)),
        log_priors_(log_priors<T>(priors)) {
    Vector biases(classes());
    for (Index k = 0; k < classes(); ++k) {
      const double distance = dot(deviations_.col(k), slopes_.col(k));
      reach_ = std::max(reach_, distance);
      biases(k) = log_priors_(k) - distance / 2;
    }
    map_ = AffineMap<T>(center_, view(slopes_), biases.data());
    stiff_ = is_stiff();
    quick_ = !stiff_ && priors(0) > 0;
    contrasts_.resize(center_.size() + 1, classes() - 1);
    for (Index k = 1; k < classes(); ++k) {
      double correction = 0;  // For rounding the center to T.
      for (Index j = 0; j < center_.size(); ++j) {
        const double slope = slopes_(j, k) - slopes_(j, 0);
        contrasts_(j, k - 1) = static_cast<T>(slope);
        correction += slope * (static_cast<double>(map_.center()(j)) - center_(j));
      }
      contrasts_(center_.size(), k - 1) = static_cast<T>(biases(k) - biases(0) + correction);
    }
    if (quick_ && classes() == 2 && center_.size() == 2) {
      conic_ = {center_(0),
                center_(1),
                {biases(1) - biases(0), slopes_(0, 1) - slopes_(0, 0), slopes_(1, 1) - slopes_(1, 0)}};
    }
  }

  Index classes() const { return slopes_.cols(); }
  Index work_per_row() const { return slopes_.size(); }
  const Matrix& slopes() const { return slopes_; }

  /// See `Conic`.
  template <class Source>
  bool decide(const View<Source>& x, std::size_t& winner) const {
    return conic_.template decide<false>(x, winner);
  }

  /// Writes one column a class, with the block's capacity as stride.
  template <class Source>
  void score(RowBlock<T, Source>& block, T* scores) const {
    block.expect_product(classes());
    block.pack(map_.center());
    map_.apply(block, block.padded_count(), scores, block.capacity());
    block.require_finite_results(scores, classes(), block.capacity());
    for (Index i = 0; stiff_ && i < block.count(); ++i) {
      rescore(block.rows().middle_rows(i, 1).transposed(), scores + i, block.capacity());
    }
  }

  /// The best class for a column x, or -1 if a score is not finite. It allocates nothing.
  template <int Dim, class Source>
  Index best(View<Source> x) const {
    if (!quick_) return best_by_pairs(x);
    const Index size = Dim == Eigen::Dynamic ? x.rows : Dim;
    const T* center = map_.center().data();
    const T* contrast = contrasts_.data();
    Index winner = 0;
    T top = 0;
    Index k = 1;
    do {
      T score = contrast[size];
      for (Index j = 0; j < size; ++j) score += contrast[j] * (static_cast<T>(x(j, 0)) - center[j]);
      if (!is_finite(score)) return -1;
      winner += (k - winner) * (score > top ? 1 : 0);  // No branch to mispredict.
      top = std::max(top, score);
      contrast += size + 1;
    } while (k++ < contrasts_.cols());
    return winner;
  }

  /// score_k(x) - score_b(x), taken about the two means' midpoint, so that no other class affects its digits.
  template <class Source>
  double advantage(View<Source> x, Index k, Index b) const {
    double sum = 0;
    for (Index j = 0; j < center_.size(); ++j) {
      const double midpoint = (deviations_(j, k) + deviations_(j, b)) / 2;
      sum += (static_cast<double>(x(j, 0)) - center_(j) - midpoint) * (slopes_(j, k) - slopes_(j, b));
    }
    return sum + (log_priors_(k) - log_priors_(b));
  }

 private:
  /// Two classes that are near each other but far from the center have huge scores whose difference is lost.
  bool is_stiff() const {
    const double nearest_safe = reach_ / (sizeof(T) == 4 ? 1e3 : 1e6);
    for (Index k = 1; k < classes() && nearest_safe > 1; ++k) {
      for (Index b = 0; b < k; ++b) {
        if ((deviations_.col(k) - deviations_.col(b)).dot(slopes_.col(k) - slopes_.col(b)) < nearest_safe) {
          return true;
        }
      }
    }
    return false;
  }

  /// Measures one row's scores from its best class, and recomputes those that are close enough to matter.
  template <class Source>
  SEPARA_NOINLINE void rescore(View<Source> x, T* scores, Index stride) const {
    Index winner = 0;
    for (Index k = 1; k < classes(); ++k) winner = scores[k * stride] > scores[winner * stride] ? k : winner;
    const T top = scores[winner * stride];
    const auto close = static_cast<T>(top - 50 - 4 * std::sqrt(epsilon<T>) * (reach_ + std::abs(top)));
    for (Index k = 0; k < classes(); ++k) {
      if (k != winner && scores[k * stride] >= close && advantage(x, k, winner) > 0) winner = k;
    }
    for (Index k = 0; k < classes(); ++k) {
      T& score = scores[k * stride];
      score = k == winner ? 0 : score >= close ? static_cast<T>(advantage(x, k, winner)) : score - top;
    }
  }

  template <class Source>
  SEPARA_NOINLINE Index best_by_pairs(View<Source> x) const {
    Index winner = 0;
    for (Index k = 1; k < classes(); ++k) {
      const double lead = advantage(x, k, winner);
      if (!is_finite(lead)) return -1;
      if (lead > 0) winner = k;
    }
    return winner;
  }

  Vector center_;
  Matrix deviations_;
  Matrix slopes_;
  Vector log_priors_;
  AffineMap<T> map_;
  Conic conic_;
  MatrixOf<T> contrasts_;  // Each later class's slopes and bias, less the first's: one evaluation fewer.
  double reach_ = 0;       // The largest squared distance of a mean from the center.
  bool stiff_ = false;
  bool quick_ = true;  // Whether the contrasts are accurate.
};

}  // namespace separa::detail
