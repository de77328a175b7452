// The scatter of a few features in a few classes. Features would leave much of a register empty, so it holds
// rows instead, and a mask picks out the class.
#pragma once

#include "separa/kernel/welford.hpp"

namespace separa::kernel {

/// The narrow kernel takes this many features at a time, and whole multiples of this many rows.
inline constexpr int narrow_features = 4;
inline constexpr Index narrow_rows = 32;

/// Adds the rows whose code is `group` to `Count` features of that group's mean, from `first` on, and to the
/// same rows of the lower triangle of `scatter`. The earlier features must be done.
template <class T, int Count>
struct NarrowScatter {
  Index first;
  Index features;
  Panels<const T> block;
  Panels<T> centered;  ///< Scratch that passes the earlier features on. It may be `block`.
  Index rows;
  const T* roots;              ///< Of the weights. Zero for padding rows.
  const std::uint32_t* codes;  ///< Null: every row is in the group.
  std::uint32_t group;
  T* masked;  ///< Scratch, one a row.
  RunningMean<T> mean;
  double* scatter;
  Lookahead* next;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<T, Bytes>;
    constexpr int earlier = Bytes == 64 ? 4 : 2;
    const NarrowScatter job = *this;
    Lookahead ahead = *next;
    T point[Count];
    if (!job.update_mean<width>(point)) return;
    job.add_squares<width>(point, ahead);
    for (Index left = 0; left < first; left += earlier) job.add_products<width, earlier>(left, ahead);
    *next = ahead;
  }

 private:
  static constexpr int chains = Count < 4 ? 2 : 1;  // Independent sums hide the latency of addition.

  template <int W>
  SEPARA_INLINE bool update_mean(T* point) const {
    Vec<T, W> sums[chains][Count + 1] = {};
    T origin[Count];
    std::memcpy(origin, mean.origin + first, sizeof(origin));
    for (Index top = 0; top < rows; top += chains * W) {
      SEPARA_UNROLL
      for (int c = 0; c < chains; ++c) {
        const Index i = top + c * W;
        Vec<T, W> root;
        load(root, roots + i);
        if (codes != nullptr) {
          Vec<T, W> code;
          load_as<W>(code, reinterpret_cast<const std::int32_t*>(codes + i));
          root = code == static_cast<T>(group) ? root : Vec<T, W>{};
        }
        store(masked + i, root);
        const Vec<T, W> w = root * root;
        sums[c][Count] += w;
        SEPARA_UNROLL
        for (int j = 0; j < Count; ++j) {
          Vec<T, W> x;
          load(x, block.address(i, first + j));
          sums[c][j] += w * (x - origin[j]);
        }
      }
    }
    const double weight = total<W>(sums[0][Count], sums[chains - 1][Count]);
    if (weight == 0) return false;
    double count = *mean.count;
    const Blend blend(count, weight);
    if (first + Count == features) *mean.count = count;
    SEPARA_UNROLL
    for (int j = 0; j < Count; ++j) {
      double sum = total<W>(sums[0][j], sums[chains - 1][j]);
      blend.apply(sum, mean.offset[first + j]);
      point[j] = static_cast<T>(sum);
    }
    return true;
  }

  /// Centers these features, and multiplies them by each other.
  template <int W>
  SEPARA_INLINE void add_squares(const T* point, Lookahead& ahead) const {
    Vec<T, W> sums[chains][Count][Count] = {};
    T origin[Count];
    std::memcpy(origin, mean.origin + first, sizeof(origin));
    for (Index top = 0; top < rows; top += chains * W) {
      ahead.fetch<(chains * Count * W + panel_height<T> - 1) / panel_height<T>>();
      SEPARA_UNROLL
      for (int c = 0; c < chains; ++c) {
        const Index i = top + c * W;
        Vec<T, W> root;
        Vec<T, W> d[Count];
        load(root, masked + i);
        SEPARA_UNROLL
        for (int j = 0; j < Count; ++j) {
          load(d[j], block.address(i, first + j));
          d[j] = ((d[j] - origin[j]) - point[j]) * root;
          if (features > Count) store(centered.address(i, first + j), d[j]);
          SEPARA_UNROLL
          for (int k = 0; k <= j; ++k) sums[c][j][k] += d[j] * d[k];
        }
      }
    }
    SEPARA_UNROLL
    for (int j = 0; j < Count; ++j) {
      SEPARA_UNROLL
      for (int k = 0; k <= j; ++k) entry(j, first + k) += total<W>(sums[0][j][k], sums[chains - 1][j][k]);
    }
  }

  /// Multiplies these features by `Earlier` others, from `left` on.
  template <int W, int Earlier>
  SEPARA_INLINE void add_products(Index left, Lookahead& ahead) const {
    Vec<T, W> sums[Count][Earlier] = {};
    for (Index i = 0; i < rows; i += W) {
      ahead.fetch<2>();
      Vec<T, W> other[Earlier];
      SEPARA_UNROLL
      for (int k = 0; k < Earlier; ++k) load(other[k], centered.address(i, left + k));
      SEPARA_UNROLL
      for (int j = 0; j < Count; ++j) {
        Vec<T, W> d;
        load(d, centered.address(i, first + j));
        SEPARA_UNROLL
        for (int k = 0; k < Earlier; ++k) sums[j][k] += d * other[k];
      }
    }
    SEPARA_UNROLL
    for (int j = 0; j < Count; ++j) {
      SEPARA_UNROLL
      for (int k = 0; k < Earlier; ++k)
        entry(j, left + k) += static_cast<double>(sum_lanes<T, W>(sums[j][k]));
    }
  }

  SEPARA_INLINE double& entry(int j, Index column) const { return scatter[first + j + column * features]; }

  template <int W>
  static SEPARA_INLINE double total(const Vec<T, W>& one, const Vec<T, W>& other) {
    const Vec<T, W> both = chains == 2 ? one + other : one;
    return static_cast<double>(sum_lanes<T, W>(both));
  }
};

}  // namespace separa::kernel
