// The scatter of very few features. They would leave most of a register empty, so it holds rows instead, and
// a mask picks out the group.
#pragma once

#include "separa/kernel/center.hpp"

namespace separa::kernel {

inline constexpr Index most_narrow_features = 4;

/// The narrow kernel takes whole multiples of this many rows.
inline constexpr Index narrow_step = 32;

/// Adds the rows whose code is `group` to that group's mean and to the lower triangle of `scatter`.
template <class T, int Features>
struct NarrowScatter {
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
    const NarrowScatter job = *this;
    T point[Features];
    if (job.update_mean<lanes<T, Bytes>>(point)) job.update_scatter<lanes<T, Bytes>>(point);
  }

 private:
  static constexpr int chains = Features < 4 ? 2 : 1;  // Independent sums hide the latency of addition.

  template <int W>
  SEPARA_INLINE bool update_mean(T* point) const {
    Vec<T, W> sums[chains][Features + 1] = {};
    T origin[Features];
    std::memcpy(origin, mean.origin, sizeof(origin));
    for (Index first = 0; first < rows; first += chains * W) {
      SEPARA_UNROLL
      for (int c = 0; c < chains; ++c) {
        const Index i = first + c * W;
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

  template <int W>
  SEPARA_INLINE void update_scatter(const T* point) const {
    Vec<T, W> sums[chains][Features][Features] = {};
    T origin[Features];
    std::memcpy(origin, mean.origin, sizeof(origin));
    Lookahead ahead = *next;
    for (Index first = 0; first < rows; first += chains * W) {
      ahead.fetch<(chains * Features * W + panel_height<T> - 1) / panel_height<T>>();
      SEPARA_UNROLL
      for (int c = 0; c < chains; ++c) {
        Vec<T, W> w;
        Vec<T, W> d[Features];
        load(w, masked + first + c * W);
        SEPARA_UNROLL
        for (int j = 0; j < Features; ++j) {
          load(d[j], block.address(first + c * W, j));
          d[j] = (d[j] - origin[j]) - point[j];
          const Vec<T, W> weighted = w * d[j];
          SEPARA_UNROLL
          for (int k = 0; k <= j; ++k) sums[c][j][k] += weighted * d[k];
        }
      }
    }
    *next = ahead;
    SEPARA_UNROLL
    for (int j = 0; j < Features; ++j) {
      SEPARA_UNROLL
      for (int k = 0; k <= j; ++k)
        scatter[j + k * Features] += total<W>(sums[0][j][k], sums[chains - 1][j][k]);
    }
  }

  template <int W>
  static SEPARA_INLINE double total(const Vec<T, W>& first, const Vec<T, W>& last) {
    const Vec<T, W> both = chains == 2 ? first + last : first;
    return static_cast<double>(sum_lanes<T, W>(both));
  }
};

}  // namespace separa::kernel
