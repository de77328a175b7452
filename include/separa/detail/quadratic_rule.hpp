// Mahalanobis distances, and the scores of Gaussian classes that each have their own covariance.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "separa/detail/affine_map.hpp"
#include "separa/detail/estimate.hpp"

namespace separa::detail {

/// score_k(x) = -|T_k' (x - m_k)|^2 / 2 - log det(C_k) / 2 + log pi_k.
template <class T>
class QuadraticRule {
 public:
  QuadraticRule(std::shared_ptr<const Estimate> estimate, const Vector& priors)
      : estimate_(std::move(estimate)), constants_(log_priors<T>(priors)) {
    for (Index k = 0; k < classes(); ++k) constants_(k) -= whitener(k).log_determinant / 2;
    // The quick route centers all classes on one point, which a class far from it cannot afford.
    constexpr double most_reach = sizeof(T) == 4 ? 300 : 1e6;
    for (Index k = 0; k < classes(); ++k) {
      const Whitener& own = whitener(k);
      if (own.residuals || !own.separators.empty() || own.size() == 0) break;
      const Matrix offset = own.whiten(-estimate_->deviations.col(k));
      if (offset.norm() > most_reach) break;
      maps_.emplace_back(estimate_->center, own.size(), own.factor, offset, own.triangular);
    }
    if (size_of(maps_) < classes()) maps_.clear();
  }

  Index classes() const { return constants_.size(); }
  Index work_per_row() const { return estimate_->means.size() * estimate_->means.rows() / 2; }

  /// Writes one column a class, with the block's capacity as stride.
  template <class Source>
  void score(RowBlock<T, Source>& block, T* scores) const {
    for (Index k = 0; k < classes(); ++k) {
      Eigen::Map<VectorOf<T>, Eigen::Aligned16>(scores + k * block.capacity(), block.padded_count())
          .setConstant(static_cast<T>(constants_(k)));
    }
    add_squared_distances(block, scores, T(-0.5));
  }

  /// Adds alpha |T_k' (x - m_k)|^2 to column k.
  template <class Source>
  void add_squared_distances(RowBlock<T, Source>& block, T* out, T alpha) const {
    if (maps_.empty()) {
      require_finite(block.rows(), block.first());
    } else {
      block.pack(maps_[0].center());
    }
    for (Index k = 0; k < classes(); ++k) {
      T* column = out + k * block.capacity();
      if (maps_.empty()) {
        const Matrix z = whitener(k).whiten(differences(block.rows(), estimate_->means.col(k)));
        for (Index i = 0; i < z.cols(); ++i) column[i] += alpha * static_cast<T>(z.col(i).squaredNorm());
      } else {
        at(maps_, k).apply(block, block.padded_count(), column, 0, Store::add_squares, alpha);
      }
    }
    block.require_finite_results(out, classes(), block.capacity());
  }

  /// The best class for a column x, or -1 if a score is not finite.
  template <int Dim, class Source>
  Index best(View<Source> x) const {
    VectorOf<double, Dim> u;
    u.resize(x.rows);
    Index winner = 0;
    double top = 0;
    for (Index k = 0; k < classes(); ++k) {
      for (Index j = 0; j < u.size(); ++j) u(j) = static_cast<double>(x(j, 0)) - estimate_->means(j, k);
      const double score = constants_(k) - whitener(k).squared_distance(u) / 2;
      if (!is_finite(score) || !is_finite(u.sum())) return -1;
      if (k == 0 || score > top) {
        winner = k;
        top = score;
      }
    }
    return winner;
  }

 private:
  const Whitener& whitener(Index k) const { return at(estimate_->classes, k); }

  std::shared_ptr<const Estimate> estimate_;
  Vector constants_;
  std::vector<AffineMap<T>>
      maps_;  // x -> T_k' (x - m_k), or none where each class must be centered on its own.
};

}  // namespace separa::detail
