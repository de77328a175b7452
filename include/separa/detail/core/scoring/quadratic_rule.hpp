// Mahalanobis distances, and the scores of Gaussian classes that each have their own covariance.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/estimate.hpp"
#include "separa/detail/core/scoring/class_maps.hpp"
#include "separa/detail/core/scoring/constants.hpp"
#include "separa/detail/core/scoring/woodbury_distances.hpp"

namespace separa::detail {

/// score_k(x) = -t (|T_k' (x - m_k)|^2 + log det C_k) / 2 + b_k + log pi_k.
template <class T>
class QuadraticRule {
 public:
  using Scalar = T;

  QuadraticRule(std::shared_ptr<const Estimate> estimate, const Vector& priors)
      : estimate_(std::move(estimate)),
        factor_(-estimate_->report.score_scale / 2),
        constants_(score_constants<T>(estimate_->report, priors)),
        maps_(*estimate_) {
    for (Index k = 0; k < classes(); ++k) constants_(k) += factor_ * whitener(k).log_determinant;
    if (WoodburyDistances<>::serves(*estimate_)) woodbury_.emplace(estimate_);
  }

  Index classes() const { return constants_.size(); }
  Index work_per_row() const { return estimate_->means.size() * estimate_->means.rows() / 2; }

  /// Writes one column a class, with the block's capacity as stride.
  template <class Source>
  void score(RowBlock<T, Source>& block, T* scores) const;

  /// Adds |T_k' (x - m_k)|^2 to column k.
  template <class Source>
  void add_squared_distances(RowBlock<T, Source>& block, T* out) const {
    if (!maps_.empty()) return maps_.add_squared_distances(block, out, T(1));
    add(block, distances_in_double(block), out);
  }

  /// Writes it there.
  template <class Source>
  void squared_distances(RowBlock<T, Source>& block, T* out) const {
    std::fill_n(out, block.capacity() * classes(), T(0));
    add_squared_distances(block, out);
  }

  /// Calls `visit(k, score_k)` for each class in turn.
  template <class Source, int Size, class Visit>
  SEPARA_INLINE void for_each_score(Observation<Source, Size> x, const Visit& visit) const {
    const auto score_of = [&](Index k, double squared) { visit(k, constants_(k) + factor_ * squared); };
    if (!maps_.empty()) return maps_.for_each_squared_distance(x, score_of);
    const Index features = estimate_->center.size();
    require_finite(x, features);
    const RowScratch<double, Size> room(features);
    Eigen::Map<Vector> u(room.data(), features);
    for (Index k = 0; k < classes(); ++k) {
      for (Index j = 0; j < features; ++j) u(j) = x(j) - estimate_->means(j, k);
      score_of(k, whitener(k).squared_distance(u));
    }
  }

 private:
  const Whitener& whitener(Index k) const { return at(estimate_->classes, k); }

  /// In double, with each class centered on its own.
  template <class Source>
  Matrix distances_in_double(const RowBlock<T, Source>& block) const {
    require_finite(block.rows(), block.first());
    if (woodbury_) return (*woodbury_)(differences(block.rows(), estimate_->center));
    Matrix squares(block.count(), classes());
    for (Index k = 0; k < classes(); ++k) {
      squares.col(k) =
          whitener(k).whiten(differences(block.rows(), estimate_->means.col(k))).colwise().squaredNorm();
    }
    return squares;
  }

  template <class Source>
  void add(const RowBlock<T, Source>& block, const Matrix& terms, T* out) const {
    for (Index k = 0; k < classes(); ++k) {
      for (Index i = 0; i < block.count(); ++i) out[i + k * block.capacity()] += static_cast<T>(terms(i, k));
    }
    block.require_finite_results(out, classes(), block.capacity());
  }

  std::shared_ptr<const Estimate> estimate_;
  double factor_;  // -t / 2
  Vector constants_;
  ClassMaps<T> maps_;
  std::optional<WoodburyDistances<>> woodbury_;
};

// Outside the class it is not inline, so `separa::compiled` can hold it.
template <class T>
template <class Source>
void QuadraticRule<T>::score(RowBlock<T, Source>& block, T* scores) const {
  if (!maps_.empty()) return maps_.score(block, static_cast<T>(factor_), constants_, scores);
  // Classes can share a huge distance along a separator, which must go before scores are rounded to T.
  Matrix delta = (factor_ * distances_in_double(block)).rowwise() + constants_.transpose();
  delta.colwise() -= delta.rowwise().maxCoeff().eval();
  std::fill_n(scores, classes() * block.capacity(), T(0));
  add(block, delta, scores);
}

}  // namespace separa::detail
