// Matrix types, and the bridge from Eigen's objects to the kernels' views.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <type_traits>
#include <vector>

#include "separa/kernel/view.hpp"

namespace separa {

static_assert(std::is_same_v<Eigen::Index, std::ptrdiff_t>,
              "separa: Eigen's index must be std::ptrdiff_t; do not define EIGEN_DEFAULT_DENSE_INDEX_TYPE");

/// Eigen's.
using Index = std::ptrdiff_t;

/// What the library returns: column-major whatever Eigen's default is, and of one size under any -m flags.
template <class Scalar, int Rows = Eigen::Dynamic, int Cols = Eigen::Dynamic>
using MatrixOf = Eigen::Matrix<Scalar, Rows, Cols,
                               (Rows == 1 && Cols != 1 ? Eigen::RowMajor : Eigen::ColMajor) |
                                   (Rows != Eigen::Dynamic && Cols != Eigen::Dynamic ? Eigen::DontAlign : 0)>;

template <class Scalar, int Size = Eigen::Dynamic>
using VectorOf = MatrixOf<Scalar, Size, 1>;

namespace detail {

using Matrix = MatrixOf<double>;
using Vector = VectorOf<double>;
using kernel::highest;
using kernel::larger;
using kernel::least_normal;
using kernel::smaller;
using kernel::View;

/// `template <class = OnDemand>` makes a template of heavy code, so that only its callers compile it, and so
/// that `separa::compiled` can hold it.
struct OnDemand;

/// The type in which a model of values of type T computes. A double holds integers of up to 32 bits exactly.
template <class T>
using RealOf = std::conditional_t<std::is_same_v<T, float>, float, double>;

template <class T>
inline constexpr double epsilon = static_cast<double>(std::numeric_limits<RealOf<T>>::epsilon());

/// A view of any directly addressable Eigen object.
template <class Dense>
View<std::remove_const_t<typename Dense::Scalar>> view(const Dense& m) {
  return kernel::make_view<std::remove_const_t<typename Dense::Scalar>>(m.data(), m.rows(), m.cols(),
                                                                        m.rowStride(), m.colStride());
}

/// Tests the exponent bits, because -ffast-math removes `std::isfinite`.
template <class T, std::enable_if_t<!std::is_integral_v<T>, int> = 0>
bool is_finite(const T& value) {
  using Bits = kernel::BitsOf<T>;
  constexpr auto exponent = static_cast<Bits>(sizeof(T) == 4 ? 0x7F800000 : 0x7FF0000000000000);
  Bits bits = 0;
  std::memcpy(&bits, &value, sizeof(bits));
#if defined(SEPARA_GNU_EXTENSIONS) && defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
  __asm__("" : "+r"(bits));  // Keeps the optimizer from recognizing, and then deleting, the test.
#endif
  return (bits & exponent) != exponent;
}

template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
bool is_finite(T /*value*/) {
  return true;
}

inline double square(double x) { return x * x; }

/// A container's size as an Index.
template <class Container>
Index size_of(const Container& container) {
  return static_cast<Index>(container.size());
}

/// `container[i]` with a signed index.
template <class Container>
decltype(auto) at(Container& container, Index i) {
  return container[static_cast<std::size_t>(i)];
}

struct IndexRange {
  Index first;
  Index count;

  Index end() const { return first + count; }
};

/// 0, 1, ..., count - 1
inline std::vector<Index> first_indices(Index count) {
  std::vector<Index> indices(static_cast<std::size_t>(count));
  for (Index i = 0; i < count; ++i) at(indices, i) = i;
  return indices;
}

/// 0, 1, ..., count - 1 in the order of `less`. Sorting indices lets every kind of key share one `std::sort`,
/// which is slow to compile.
inline std::vector<Index> sorted_indices(Index count, const std::function<bool(Index, Index)>& less) {
  std::vector<Index> order = first_indices(count);
  std::sort(order.begin(), order.end(), [&less](Index a, Index b) { return less(a, b); });
  return order;
}

/// The same by ascending key, with ties in their own order.
inline std::vector<Index> ascending_order(const Vector& keys) {
  return sorted_indices(size_of(keys), [&keys](Index a, Index b) {
    return keys(a) < keys(b) || (keys(a) == keys(b) && a < b);
  });
}

/// Copies the lower triangle over the upper one, in an order that keeps both in cache.
inline void mirror_lower(Matrix& m) {
  constexpr Index tile = 16;
  for (Index left = 0; left < m.cols(); left += tile) {
    for (Index i = left + 1; i < m.rows(); ++i) {
      for (Index j = left; j < smaller(left + tile, i); ++j) m(j, i) = m(i, j);
    }
  }
}

}  // namespace detail
}  // namespace separa
