// Keeps the ties of flags, counts and steady readings when their holes are filled.
//
// A flag's expected values, such as 0.02, would pass for its ordinary spread, beside which each real 1 is
// wild.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "separa/detail/matrix.hpp"

namespace separa::detail {

/// Where one value has most of a column's cells, it replaces each filled value that is nearer to it than half
/// the other cells' median distance.
template <class T>
void restore_ties(View<T> cells, MatrixOf<T>& filled_rows) {
  std::vector<T> values;
  const auto median = [&values] {
    const auto middle = values.begin() + size_of(values) / 2;
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
  };
  for (Index j = 0; j < cells.cols; ++j) {
    values.clear();
    for (Index i = 0; i < cells.rows; ++i) {
      if (is_finite(*cells.address(i, j))) values.push_back(cells(i, j));
    }
    const Index present = size_of(values);
    if (present < 2 || present == cells.rows) continue;
    const T usual = median();
    values.erase(std::remove(values.begin(), values.end(), usual), values.end());
    if (2 * size_of(values) >= present) continue;
    for (T& value : values) value = std::abs(value - usual);
    const T reach = values.empty() ? highest<T> : median() / 2;
    for (Index i = 0; i < cells.rows; ++i) {
      T& value = filled_rows(i, j);
      if (!is_finite(*cells.address(i, j)) && std::abs(value - usual) < reach) value = usual;
    }
  }
}

}  // namespace separa::detail
