// QDA's quick route: the rows are centered once, on one point, and each class whitens them.
#pragma once

#include <algorithm>
#include <atomic>

#include "separa/detail/covariance/whitener.hpp"
#include "separa/detail/models/scoring/affine_map.hpp"

namespace separa::detail {

/// x -> T_k' (x - m_k), for every class.
template <class T>
class ClassMaps {
 public:
  ClassMaps() = default;

  /// `deviations` are the means less the center, and `whitener_of(k)` is T_k, which threads may ask for at
  /// once. The maps are empty unless each has the given shape, and no class is too far from the center.
  template <class WhitenerOf>
  ClassMaps(const Vector& center, const Matrix& deviations, Index outputs, bool triangular,
            const WhitenerOf& whitener_of)
      : maps_(center, outputs, triangular, deviations.cols()), classes_(deviations.cols()) {
    std::atomic<bool> usable{true};
    const auto fill = [&](Index, Index begin, Index end) {
      for (Index k = begin; k < end; ++k) {
        const Whitener& whitener = whitener_of(k);
        const Factor& own = *whitener.factor();
        if (own.size() == outputs && (own.triangular || !triangular) && set(k, own, center, deviations))
          continue;
        usable = false;
        return;
      }
    };
    for_each_part(std::min(part_count(32 * static_cast<double>(deviations.size() * outputs)), classes_),
                  classes_, fill, 1);
    if (!usable) maps_ = {};
  }

  bool empty() const { return maps_.empty(); }

  /// Writes constants_k - |T_k' (x - m_k)|^2 / 2 to column k, with the block's capacity as stride.
  template <class Source>
  void score(RowBlock<T, Source>& block, const Vector& constants, T* scores) const {
    for (Index k = 0; k < classes_; ++k) {
      Eigen::Map<VectorOf<T>, Eigen::Aligned16>(scores + k * block.capacity(), block.padded_count())
          .setConstant(static_cast<T>(constants(k)));
    }
    add_squared_distances(block, scores, T(-0.5));
  }

  /// Adds alpha |T_k' (x - m_k)|^2 to column k.
  template <class Source>
  void add_squared_distances(RowBlock<T, Source>& block, T* out, T alpha) const {
    block.pack(maps_.center());
    for (Index k = 0; k < classes_; ++k) {
      maps_.apply(block, block.padded_count(), out + k * block.capacity(), 0, Store::add_squares, alpha, k);
    }
    block.require_finite_results(out, classes_, block.capacity());
  }

 private:
  /// Returns false if the class is too far.
  bool set(Index k, const Factor& own, const Vector& center, const Matrix& deviations) {
    constexpr double most_reach = sizeof(T) == 4 ? 300 : 1e6;
    const Index outputs = own.size();
    const Scratch<double> offset(outputs);
    for (Index j = 0; j < outputs; ++j) {
      offset[j] = -dot({&own.matrix(0, j), own.height(j)}, {&deviations(0, k), own.height(j)});
    }
    if (squared_norm({offset.data(), outputs}) > square(most_reach)) return false;
    maps_.set(k, center, view(own.matrix), offset.data());
    return true;
  }

  AffineMap<T> maps_;
  Index classes_ = 0;
};

}  // namespace separa::detail
