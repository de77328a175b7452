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
  /// The rows from `first` on, with ever narrower vectors. It goes down the columns, as they lie in memory.
  template <int W, bool More>
  SEPARA_INLINE void from(Index first) const {
    const Index end = size & -W;
    for (Index left = 0; first < end && left < end; left += W) {
      double factors[W];
      SEPARA_UNROLL
      for (int k = 0; k < W; ++k) factors[k] = factor * d[left + k];
      for (Index i = larger(first, left); i < end; i += W) add_block<W, More>(i, left, factors);
    }
    for (Index i = first; offset != nullptr && i < end; i += W) {
      Vec<double, W> step;
      load(step, d + i);
      step *= share;
      add_as<W>(offset + i, step);
    }
    if constexpr (W > 1) from<W / 2, More>(end);
  }

  template <int W, bool More>
  SEPARA_INLINE void add_block(Index i, Index left, const double* factors) const {
    Vec<double, W> step;
    load(step, d + i);
    SEPARA_UNROLL
    for (int k = 0; k < W; ++k) {
      const Index place = i + (left + k) * size;
      Vec<double, W> sum;
      load(sum, scatter + place);
      if constexpr (More) {
        Vec<double, W> other;
        load(other, more + place);
        sum += other;
      }
      sum += step * factors[k];
      store(scatter + place, sum);
    }
  }
};

}  // namespace separa::kernel
