// The scatter of a few features in a few classes. Features would leave much of a register empty, so it holds
// rows instead, and a mask picks out the class.
#pragma once

#include "separa/kernel/welford.hpp"

namespace separa::kernel {

/// The kernel takes whole multiples of this many rows: two of the widest registers.
inline constexpr Index masked_step = 32;

/// Adds the rows whose code is `group` to that group's mean, and to the lower triangle of `scatter`.
template <class T, int Features>
struct MaskedScatter {
  Panels<const T> block;
  Index rows;
  const T* weights;            ///< Zero for padding rows.
  const std::uint32_t* codes;  ///< Null: every row is in the group.
  std::uint32_t group;
  T* masked;  ///< Scratch, one a row.
  RunningMean<T> mean;
  double* scatter;
  Lookahead* next;

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = lanes<T, Bytes>;
    const MaskedScatter job = *this;
    Lookahead ahead = *next;
    T point[Features];
    if (!job.update_mean<width>(point)) return;
    job.add_squares<width>(point, ahead);
    *next = ahead;
  }

 private:
  static constexpr int chains = Features < 4 ? 2 : 1;  // Independent sums hide the latency of addition.

  template <int W>
  SEPARA_INLINE bool update_mean(T* point) const {
    Vec<T, W> sums[chains][Features + 1] = {};
    T origin[Features];
    std::memcpy(origin, mean.origin, sizeof(origin));
    for (Index top = 0; top < rows; top += chains * W) {
      SEPARA_UNROLL
      for (int c = 0; c < chains; ++c) {
        const Index i = top + c * W;
        Vec<T, W> w;
        load(w, weights + i);
        if (codes != nullptr) {
          Vec<T, W> code;
          load_as<W>(code, reinterpret_cast<const std::int32_t*>(codes + i));
          w = code == static_cast<T>(group) ? w : Vec<T, W>{};
        }
        store(masked + i, w);
        sums[c][Features] += w;
        SEPARA_UNROLL
        for (int j = 0; j < Features; ++j) {
          Vec<T, W> x;
          load(x, block.address(i, j));
          sums[c][j] += w * (x - origin[j]);
        }
      }
    }
    const double weight = total<W>(sums[0][Features], sums[chains - 1][Features]);
    if (weight == 0) return false;
    const Blend blend(*mean.count, weight);
    SEPARA_UNROLL
    for (int j = 0; j < Features; ++j) {
      double sum = total<W>(sums[0][j], sums[chains - 1][j]);
      blend.apply(sum, mean.offset[j]);
      point[j] = static_cast<T>(sum);
    }
    return true;
  }

  /// Centers the features, and multiplies them by each other.
  template <int W>
  SEPARA_INLINE void add_squares(const T* point, Lookahead& ahead) const {
    Vec<T, W> sums[chains][Features][Features] = {};
    T origin[Features];
    std::memcpy(origin, mean.origin, sizeof(origin));
    for (Index top = 0; top < rows; top += chains * W) {
      ahead.fetch<(chains * Features * W + panel_height<T> - 1) / panel_height<T>>();
      SEPARA_UNROLL
      for (int c = 0; c < chains; ++c) {
        const Index i = top + c * W;
        Vec<T, W> w;
        Vec<T, W> d[Features];
        load(w, masked + i);
        SEPARA_UNROLL
        for (int j = 0; j < Features; ++j) {
          load(d[j], block.address(i, j));
          d[j] = (d[j] - origin[j]) - point[j];
          const Vec<T, W> weighted = w * d[j];
          SEPARA_UNROLL
          for (int k = 0; k <= j; ++k) sums[c][j][k] += weighted * d[k];
        }
      }
    }
    SEPARA_UNROLL
    for (int j = 0; j < Features; ++j) {
      SEPARA_UNROLL
      for (int k = 0; k <= j; ++k)
        scatter[j + k * Features] += total<W>(sums[0][j][k], sums[chains - 1][j][k]);
    }
  }

  template <int W>
  static SEPARA_INLINE double total(const Vec<T, W>& one, const Vec<T, W>& other) {
    const Vec<T, W> both = chains == 2 ? one + other : one;
    return static_cast<double>(sum_lanes<T, W>(both));
  }
};

}  // namespace separa::kernel
