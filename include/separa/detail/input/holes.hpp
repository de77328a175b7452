// Where the caller's rows have holes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include "separa/detail/input/sample.hpp"
#include "separa/detail/random.hpp"
#include "separa/kernel/sizes.hpp"

namespace separa::detail {

/// The columns that a row lacks, ascending.
using Holes = std::vector<Index>;

/// Whether a value that is not finite is NaN. It tests the bits, because -ffast-math removes `std::isnan`.
template <class T>
bool is_nan(const T& not_finite) {
  using Bits = std::make_unsigned_t<kernel::BitsOf<T>>;
  Bits bits = 0;
  std::memcpy(&bits, &not_finite, sizeof(bits));
  return (bits & ((Bits{1} << (std::numeric_limits<T>::digits - 1)) - 1)) != 0;
}

/// Whether any cell is NaN. Infinity is refused. `X` begins at `first_row` of the input.
template <class T>
bool has_holes(View<T> X, Index first_row = 0) {
  bool found = false;
  for (Index i = 0; i < X.rows; ++i) {
    for (Index j = 0; j < X.cols; ++j) {
      if (is_finite(*X.address(i, j))) continue;
      found = true;
      if (is_nan(*X.address(i, j))) continue;
      fail(ErrorCode::not_finite, "row ", first_row + i, ", column ", j, " is ", X(i, j),
           "; only NaN marks a missing value, so make it NaN or remove the row");
    }
  }
  return found;
}

template <class T>
void find_holes(View<T> X, Index row, Holes& holes) {
  holes.resize(static_cast<std::size_t>(X.cols));
  std::size_t count = 0;
  for (Index j = 0; j < X.cols; ++j) {
    holes[count] = j;
    count += is_finite(*X.address(row, j)) ? 0U : 1U;  // No branch to mispredict.
  }
  holes.resize(count);
}

/// Writes (x - origin) - offset to `u`, with zeros in the holes.
template <class T>
void center_row(View<T> X, Index row, const Holes& holes, const double* origin, const double* offset,
                double* u) {
  for (Index j = 0; j < X.cols; ++j) u[j] = (static_cast<double>(X(row, j)) - origin[j]) - offset[j];
  for (const Index j : holes) u[j] = 0;
}

/// Brings together rows that have the same holes, which then share one factorization. Rows move only within
/// windows of X that fit the cache.
template <class T>
void order_by_holes(View<T> X, std::vector<Index>& rows) {
  const Index window = larger<Index>(kernel::most_reordered_cells / X.cols, 1);
  std::vector<std::pair<std::uint64_t, Index>> keyed;
  Holes holes;
  for (auto first = rows.begin(); first != rows.end();) {
    const auto last = std::lower_bound(first, rows.end(), *first + window);
    keyed.clear();
    for (auto row = first; row != last; ++row) {
      find_holes(X, *row, holes);
      std::uint64_t hash = 0;
      for (const Index j : holes) hash += Random(static_cast<std::uint64_t>(j)).word();
      keyed.emplace_back(hash, *row);
    }
    std::sort(keyed.begin(), keyed.end());
    for (const auto& entry : keyed) *first++ = entry.second;
  }
}

}  // namespace separa::detail
