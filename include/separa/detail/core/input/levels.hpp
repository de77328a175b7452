// Features that take only a few values, such as flags, scores and small counts.
#pragma once

#include <algorithm>
#include <vector>

#include "separa/detail/core/input/sample.hpp"

namespace separa::detail {

inline constexpr Index most_levels = 16;

/// A column's distinct values, ascending, or none if it has more than `most_levels`.
template <class T>
std::vector<T> levels_of(const Sample<T>& sample, Index column) {
  std::vector<T> levels;
  for (Index i = 0; i < sample.X.rows; ++i) {
    const T value = sample.X(i, column);
    if (sample.weight(i) == 0 || std::find(levels.begin(), levels.end(), value) != levels.end()) continue;
    if (size_of(levels) == most_levels) return {};
    levels.push_back(value);
  }
  std::sort(levels.begin(), levels.end());
  return levels;
}

}  // namespace separa::detail
