// QDA's quick route: the rows are centered once, on one point, and each class whitens them.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "separa/detail/core/covariance/estimate.hpp"
#include "separa/detail/core/scoring/affine_map.hpp"
#include "separa/detail/core/scoring/observation.hpp"
#include "separa/detail/linalg/tolerances.hpp"

namespace separa::detail {

/// x -> T_k' (x - m_k), for every class. That is T_k' (x - c) - T_k' (m_k - c), which cancels if class k is
/// far from the center c. Such a class has the rows centered again, on its own mean.
template <class T>
class ClassMaps {
 public:
  /// The maps are empty for wide data, and where something separates the classes: others can share a huge
  /// distance along it, which takes double throughout.
  explicit ClassMaps(const Estimate& estimate) {
    if (estimate.report.separating_directions > 0) return;
    bool triangular = true;
    for (const Whitener& own : estimate.classes) {
      if (own.wide() || own.separating.size() > 0) return;
      if (own.size() != estimate.classes[0].size()) return;
      triangular = triangular && own.factor()->triangular;
    }
    own_centers_.resize(estimate.classes.size());
    maps_ = {estimate.center, estimate.classes[0].size(), triangular, classes()};
    for_each_job(classes(), static_cast<double>(estimate.means.size() * estimate.center.size()),
                 [&](Index k) { set(k, estimate); });
  }

  bool empty() const { return maps_.empty(); }

  /// Writes constants_k + factor |T_k' (x - m_k)|^2 to column k, with the block's capacity as stride.
  template <class Source>
  void score(RowBlock<T, Source>& block, T factor, const Vector& constants, T* scores) const {
    for (Index k = 0; k < classes(); ++k) {
      Eigen::Map<VectorOf<T>, Eigen::Aligned16>(scores + k * block.capacity(), block.padded_count())
          .setConstant(static_cast<T>(constants(k)));
    }
    add_squared_distances(block, scores, factor);
  }

  /// Adds alpha |T_k' (x - m_k)|^2 to column k.
  template <class Source>
  void add_squared_distances(RowBlock<T, Source>& block, T* out, T alpha) const {
    const VectorOf<T>* packed_about = nullptr;
    for (Index k = 0; k < classes(); ++k) {
      if (std::exchange(packed_about, &center_of(k)) != &center_of(k)) block.pack(center_of(k));
      maps_.apply(block, block.padded_count(), out + k * block.capacity(), 0, Store::add_squares, alpha, k);
    }
    block.require_finite_results(out, classes(), block.capacity());
  }

  /// Calls `visit(k, |T_k' (x - m_k)|^2)` for each class in turn.
  template <class Source, int Size, class Visit>
  SEPARA_INLINE void for_each_squared_distance(Observation<Source, Size> x, const Visit& visit) const {
    if constexpr (Size != Eigen::Dynamic && Size <= kernel::most_unrolled) {
      for (Index k = 0; k < classes(); ++k) {
        visit(k, static_cast<double>(maps_.squared_norm_at(x, center_of(k).data(), k)));
      }
    } else {
      const Index features = maps_.center().size();
      const RowScratch<T, Size> u(1 + features);
      u[0] = 1;
      const T* centered_about = nullptr;
      for (Index k = 0; k < classes(); ++k) {
        const T* center = center_of(k).data();
        if (std::exchange(centered_about, center) != center) {
          for (Index j = 0; j < features; ++j) u[1 + j] = x.template as<T>(j) - center[j];
        }
        visit(k, static_cast<double>(maps_.squared_norm_of(u.data(), k)));
      }
    }
  }

 private:
  Index classes() const { return size_of(own_centers_); }

  const VectorOf<T>& center_of(Index k) const {
    return at(own_centers_, k).size() > 0 ? at(own_centers_, k) : maps_.center();
  }

  void set(Index k, const Estimate& estimate) {
    const Factor& own = *at(estimate.classes, k).factor();
    const Index features = own.features();
    const Scratch<double> gap(features);  // center_of(k) - m_k
    const Scratch<double> biases(own.size());
    const auto whiten_gap = [&] {
      for (Index j = 0; j < own.size(); ++j) {
        biases[j] = dot({&own.matrix(0, j), own.height(j)}, {gap.data(), own.height(j)});
      }
    };
    for (Index j = 0; j < features; ++j) {
      gap[j] = (static_cast<double>(maps_.center()(j)) - estimate.center(j)) - estimate.centered_means(j, k);
    }
    whiten_gap();
    if (squared_norm({biases.data(), own.size()}) > square(most_whitened_offset<T>)) {
      at(own_centers_, k) = checked_cast_all<VectorOf<T>>(estimate.means.col(k));
      for (Index j = 0; j < features; ++j)
        gap[j] = static_cast<double>(center_of(k)(j)) - estimate.means(j, k);
      whiten_gap();
    }
    maps_.set(k, view(own.matrix), biases.data());
  }

  AffineMap<T> maps_;
  std::vector<VectorOf<T>> own_centers_;  // Empty for a class near the center.
};

}  // namespace separa::detail
