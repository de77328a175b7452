// Sorting and selection of values, on which the robust estimates spend most of their time. Both are
// Hoare's. Unlike that of `std::sort` and `std::nth_element`, the partition has no branch to mispredict.
#pragma once

#include <algorithm>
#include <utility>

#include "separa/detail/columns.hpp"
#include "separa/detail/random.hpp"

namespace separa::detail {

/// Up to this many values are sorted by comparing all pairs, which is quicker than the loops of a partition.
inline constexpr int most_ranked_values = 8;

class Partitioner {
 public:
  /// For up to this many values.
  explicit Partitioner(Index most) : spare_(most) {}

  void sort(double* values, Index count) {
    while (count > 1) {
      const auto [below, above] = partition(values, count);
      sort(values, below);
      values += above;
      count -= above;
    }
  }

  /// The value of this rank, counted from 0. It moves there, with none greater before it.
  double select(double* values, Index count, Index rank) {
    for (;;) {
      const auto [below, above] = partition(values, count);
      if (rank >= below && rank < above) return values[rank];
      const Index skipped = rank < below ? 0 : above;
      count = rank < below ? below : count - above;
      values += skipped;
      rank -= skipped;
    }
  }

 private:
  /// Orders the values about a random one of them, and returns the range that is then in place.
  std::pair<Index, Index> partition(double* values, Index count) {
    if (count <= most_ranked_values) return {0, sort_by_ranks(values, count)};
    const double pivot = values[random_.below(count)];
    double* greater = spare_.data();
    Index below = 0;
    Index above = count;
    for (Index i = 0; i < count; ++i) {
      const double value = values[i];
      values[below] = greater[above - 1] = value;
      below += value < pivot ? 1 : 0;
      above -= value > pivot ? 1 : 0;
    }
    std::fill(values + below, values + above, pivot);
    std::copy(greater + above, greater + count, values + above);
    return {below, above};
  }

  /// Counts the values that come before each. Returns `count`.
  Index sort_by_ranks(double* values, Index count) {
    constexpr int most = most_ranked_values;
    double given[most];
    for (Index i = 0; i < most; ++i) given[i] = i < count ? values[i] : 0;
    int ranks[most] = {};
    SEPARA_UNROLL
    for (int i = 1; i < most; ++i) {
      SEPARA_UNROLL
      for (int j = 0; j < i; ++j) {
        const int swapped = int{i < count} & int{given[i] < given[j]};
        ranks[j] += swapped;
        ranks[i] += 1 - swapped;
      }
    }
    for (Index i = 0; i < count; ++i) values[ranks[i]] = given[i];
    return count;
  }

  Scratch<double> spare_;
  Random random_{0};
};

inline double order_statistic(Vector values, Index rank) {
  return Partitioner(values.size()).select(values.data(), values.size(), rank);
}

/// Of an even number of values, the lower of the middle two. So it is always a value that occurs.
inline double median_of(Span<const double> values) {
  return order_statistic(vector_of(values), (values.size - 1) / 2);
}

}  // namespace separa::detail
