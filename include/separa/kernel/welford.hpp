// Welford's update, a block of rows at a time.
//
// Rows of weight w and mean r join a group of weight n and mean m. The scatter grows by their scatter about
// r, plus (r - m)(r - m)' n w / (n + w). Together that is their scatter about the one point c = r - sqrt(n /
// (n + w)) (r - m). So centering on c makes the update a plain product, and nothing cancels.
#pragma once

#include <cmath>
#include <utility>

#include "separa/kernel/view.hpp"

namespace separa::kernel {

/// A group's weight and mean. The mean is origin + offset, where the origin lies among the data: a huge mean
/// then costs no digits, and a constant feature gives exact zeros.
template <class T>
struct RunningMean {
  double* count;
  const T* origin;
  double* offset;
};

/// The factors of one update.
class Blend {
 public:
  Blend() = default;

  /// Adds `weight`, which is positive, to `count`.
  Blend(double& count, double weight)
      : weight_(weight), share_(weight / (count + weight)), keep_(std::sqrt(count / (count + weight))) {
    count += weight;
  }

  /// Turns the rows' weighted sum into the point c, and moves the mean. All are relative to the origin.
  template <class V>
  SEPARA_INLINE void apply(V& sum, V& offset) const {
    const V mean = sum / weight_;
    const V step = mean - offset;
    offset += share_ * step;
    sum = mean - keep_ * step;
  }

 private:
  double weight_ = 1;
  double share_ = 0;
  double keep_ = 1;
};

/// The statistic is not aligned, so for a single observation the widest registers would straddle cache lines.
template <int Bytes>
inline constexpr int row_lanes = lanes<double, (Bytes > 32 ? 32 : Bytes)>;

/// step = x - origin - offset, for a single observation. Returns its squared length.
template <class Source>
struct StepFromMean {
  const Source* x;
  Index stride;
  Index size;
  const double* origin;
  const double* offset;
  double* step;

  template <int Bytes>
  SEPARA_INLINE double run() const {
    constexpr int width = row_lanes<Bytes>;
    const StepFromMean job = *this;
    const Index whole = job.size / width * width;
    return job.subtract<width>(0, whole, std::make_integer_sequence<int, width>{}) +
           job.subtract<1>(whole, job.size, std::make_integer_sequence<int, 1>{});
  }

 private:
  template <int W, int... I>
  SEPARA_INLINE double subtract(Index begin, Index end, std::integer_sequence<int, I...>) const {
    Vec<double, W> squares{};
    for (Index i = begin; i < end; i += W) {
      Vec<double, W> d{static_cast<double>(x[(i + I) * stride])...};
      Vec<double, W> part;
      load(part, origin + i);
      d -= part;
      load(part, offset + i);
      d -= part;
      store(step + i, d);
      squares += d * d;
    }
    return sum_lanes<double, W>(squares);
  }
};

/// The same update for a single observation: the lower triangle of `scatter` += factor d d'.
struct AddOuter {
  const double* d;
  Index size;
  double factor;
  double* scatter;
  double share = 0;
  double* offset = nullptr;      ///< If given, += share d.
  const double* more = nullptr;  ///< If given, a scatter that is added too.

  template <int Bytes>
  SEPARA_INLINE void run() const {
    constexpr int width = row_lanes<Bytes>;
    const AddOuter job = *this;
    if (more != nullptr) {
      job.from<width, true>(0);
    } else {
      job.from<width, false>(0);
    }
  }

 private:
  /// With ever narrower vectors.
  template <int W, bool More>
  SEPARA_INLINE void from(Index i) const {
    for (; i + W <= size; i += W) add_rows<W, More>(i);
    if constexpr (W > 1) from<W / 2, More>(i);
  }

  template <int W, bool More>
  SEPARA_INLINE void add_rows(Index i) const {
    Vec<double, W> scaled;
    load(scaled, d + i);
    if (offset != nullptr) {
      Vec<double, W> moved;
      load(moved, offset + i);
      moved += share * scaled;
      store(offset + i, moved);
    }
    scaled *= factor;
    for (Index left = 0; left < i + W; left += W) {
      SEPARA_UNROLL
      for (Index j = left; j < left + W; ++j) {
        Vec<double, W> sum;
        load(sum, scatter + i + j * size);
        if constexpr (More) {
          Vec<double, W> other;
          load(other, more + i + j * size);
          sum += other;
        }
        sum += scaled * d[j];
        store(scatter + i + j * size, sum);
      }
    }
  }
};

}  // namespace separa::kernel
