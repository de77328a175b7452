// Packs and centers one group's rows, and multiplies each register of features by itself on the way.
//
// Alone, centering would leave the multipliers idle. And a register tile on the diagonal wastes half of its
// products, whereas W / 2 + 1 products of a register's rotations hold every pair of its W lanes.
#pragma once

#include <utility>

#include "separa/kernel/sizes.hpp"
#include "separa/kernel/welford.hpp"

namespace separa::kernel {

/// Rows whose features are adjacent, at least a cache line's worth at a time: the caller's own, or panels.
template <class Source>
struct RowLines {
  const Source* data;
  Index row_stride;
  Index line_stride;  ///< From one line's worth of features to the next.

  const Source* feature(Index j) const { return Panels<const Source>{data, line_stride}.address(j, 0); }
};

/// Band d holds the products of features that lie d apart, round the register: lane l has those of the lanes
/// l + `left_turn(d)` and l + `right_turn(d)`. Bands share rotations this way.
constexpr int band_count(int width) { return width / 2 + 1; }
constexpr int left_turn(int band) { return band % 2; }
constexpr int right_turn(int band) { return band + band % 2; }

/// Centers the listed rows, scales each by the root of its weight, and stores it as a column of `to`. Arrays
/// over the features, and the loads from a row, run on to the end of a register.
template <class Source, class T>
struct Center {
  RowLines<Source> from;
  const std::uint32_t* rows;
  Index count;
  const T* roots;  ///< One a row, listed or not. Null: every weight is 1.
  double weight;   ///< Of the listed rows together.
  RunningMean<T> mean;
  Panels<T> to;
  Lookahead* next;
  Blend blend{};  ///< Gives Welford's point, on which the rows are centered, and moves the mean's offset.
  double* deferred = nullptr;  ///< If given, rows are centered on the mean instead, and this gains their sum.
  Index first = 0;             ///< The range of features.
  Index end = 0;
  double* bands = nullptr;  ///< Gains the bands of each register of that range, one after the other.

#ifdef SEPARA_VECTOR_EXTENSIONS  // Otherwise `portable_center` does the job.
  template <int Bytes>
  SEPARA_INLINE void run() const {
    const Center job = *this;
    Lookahead ahead = *next;
    if (roots != nullptr) {
      job.center<lanes<T, Bytes>, true>(ahead);
    } else {
      job.center<lanes<T, Bytes>, false>(ahead);
    }
    *next = ahead;
  }

 private:
  /// One register's features on their way from the rows to `to`.
  template <int W>
  struct Strand {
    const Source* source;
    T* target;
    Vec<T, W> origin;
    Vec<T, W> point;
  };

  template <int W>
  struct Sums {
    Vec<T, W> values{};
    Vec<T, W> bands[band_count(W)] = {};
  };

  template <int W, bool Weighted>
  SEPARA_INLINE void center(Lookahead& ahead) const {
    for (Index j = first; j < end; j += W) {
      Strand<W> strand{from.feature(j), to.address(j, 0), {}, {}};
      Vec<double, W> point;
      load(strand.origin, mean.origin + j);
      load(point, mean.offset + j);
      if (deferred == nullptr) {
        Vec<double, W> offset = point;
        add_up<W, Weighted>(point, strand);
        blend.apply(point, offset);
        store(mean.offset + j, offset);
      }
      convert(strand.point, point);
      multiply<W, Weighted>(j, strand, ahead);
      if (deferred == nullptr) continue;
      // The rows were summed about the origin: in T, and under -ffast-math, so small a point can be lost.
      point *= -weight;
      add_as<W>(deferred + j, point);
    }
  }

  template <int W>
  SEPARA_INLINE void read(Vec<T, W>& x, const Strand<W>& strand, Index i) const {
    load_as<W>(x, strand.source + static_cast<Index>(rows[i]) * from.row_stride);
    x -= strand.origin;
  }

  template <int W, bool Weighted>
  SEPARA_INLINE void add_up(Vec<double, W>& total, const Strand<W>& strand) const {
    Vec<T, W> sum{};
    Vec<T, W> other{};  // Two sums take turns, which hides the latency of addition.
    for (Index i = 0; i < count; ++i) {
      Vec<T, W> x;
      read<W>(x, strand, i);
      if constexpr (Weighted) x *= roots[rows[i]] * roots[rows[i]];
      x += other;
      other = sum;
      sum = x;
    }
    sum += other;
    convert(total, sum);
  }

  template <int W, bool Weighted>
  SEPARA_INLINE void multiply(Index j, const Strand<W>& strand, Lookahead& ahead) const {
    constexpr int size = band_count(W);
    constexpr auto each_band = std::make_integer_sequence<int, size>{};
    constexpr int sets = sizeof(T) == 4 && W >= 8 ? 1 : 2;  // Two hide the latency, where registers allow.
    const bool in_place = from.line_stride == panel_height<Source>;
    const Index lead = lines_ahead(end, panel_height<Source>, in_place);
    Sums<W> sums[sets];
    Index i = 0;
    for (; i + 4 <= count; i += 4) {
      ahead.fetch<4>();
      for (int r = 0; r < 4 && lead > 0; ++r) {
        prefetch(strand.source, static_cast<Index>(rows[i + r]) * from.row_stride + lead * from.line_stride);
      }
      SEPARA_UNROLL
      for (int r = 0; r < 4; ++r) step<W, Weighted>(sums[r % sets], strand, i + r, each_band);
    }
    for (; i < count; ++i) step<W, Weighted>(sums[0], strand, i, each_band);
    if (deferred != nullptr) add_to<W, sets>(deferred + j, sums[0].values, sums[sets - 1].values);
    SEPARA_UNROLL
    for (int d = 0; d < size; ++d) {
      add_to<W, sets>(bands + (j - first) * size + d * W, sums[0].bands[d], sums[sets - 1].bands[d]);
    }
  }

  template <int W, bool Weighted, int... Band>
  SEPARA_INLINE void step(Sums<W>& sums, const Strand<W>& strand, Index i,
                          std::integer_sequence<int, Band...>) const {
    Vec<T, W> x;
    read<W>(x, strand, i);

    if constexpr (Weighted) {
      const T root = roots[rows[i]];
      sums.values += x * (root * root);
      x = (x - strand.point) * root;
    } else {
      sums.values += x;
      x -= strand.point;
    }
    store(strand.target + i * panel_height<T>, x);
    (add_band<W, Band>(sums.bands[Band], x, std::make_integer_sequence<int, W>{}), ...);
  }

  template <int W, int Band, int... I>
  static SEPARA_INLINE void add_band(Vec<T, W>& sum, const Vec<T, W>& x, std::integer_sequence<int, I...>) {
    Vec<T, W> left;
    Vec<T, W> right;
    shuffle<(I + left_turn(Band)) % W...>(left, x, x);
    shuffle<(I + right_turn(Band)) % W...>(right, x, x);
    sum += left * right;
  }

  template <int W, int Sets>
  static SEPARA_INLINE void add_to(double* total, const Vec<T, W>& one, const Vec<T, W>& other) {
    const Vec<T, W> both = Sets == 2 ? one + other : one;
    add_as<W>(total, both);
  }
#endif
};

}  // namespace separa::kernel
