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

/// Whether any cell is NaN. Infinity is refused.
template <class T>
bool has_holes(View<T> X) {
  bool found = false;
  for (Index i = 0; i < X.rows; ++i) {
    for (Index j = 0; j < X.cols; ++j) {
      if (is_finite(*X.address(i, j))) continue;
      found = true;
      if (is_nan(*X.address(i, j))) continue;
      fail(ErrorCode::not_finite, "row ", i, ", column ", j, " is ", X(i, j),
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

/// Writes (x - origin) - offset to `u`. Holes stay NaN.
template <class T>
void center_row(View<T> X, Index row, const double* origin, const double* offset, double* u) {
  for (Index j = 0; j < X.cols; ++j) u[j] = (static_cast<double>(X(row, j)) - origin[j]) - offset[j];
}

/// An order of a block's rows that brings together those with the same code and holes, which then share one
/// factorization. It goes by the number of holes first, so that the lengths of loops are predictable.
template <class T>
std::vector<Index> order_by_holes(const Sample<T>& block) {
  std::vector<std::pair<std::uint64_t, Index>> keyed;
  Holes holes;
  for (Index i = 0; i < block.X.rows; ++i) {
    find_holes(block.X, i, holes);
    std::uint32_t hash = 0;
    for (const Index j : holes)
      hash += static_cast<std::uint32_t>(Random(static_cast<std::uint64_t>(j)).word());
    keyed.emplace_back(static_cast<std::uint64_t>(block.code(i) * block.X.cols + size_of(holes)) << 32 | hash,
                       i);
  }
  std::sort(keyed.begin(), keyed.end());
  std::vector<Index> order(keyed.size());
  std::transform(keyed.begin(), keyed.end(), order.begin(), [](const auto& entry) { return entry.second; });
  return order;
}

/// Calls `visit(holes, first, last)` on each run of the order whose rows have the same code and holes.
template <class T, class Visit>
void for_each_pattern(const Sample<T>& block, const std::vector<Index>& order, const Visit& visit) {
  Holes holes;
  Holes next;
  if (!order.empty()) find_holes(block.X, order.front(), next);
  for (auto first = order.begin(), last = first; first != order.end(); first = last) {
    holes.swap(next);
    while (++last != order.end()) {
      find_holes(block.X, *last, next);
      if (next != holes || block.code(*last) != block.code(*first)) break;
    }
    visit(holes, first, last);
  }
}

}  // namespace separa::detail
