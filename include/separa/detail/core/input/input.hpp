// The caller's matrices and weights, seen in place wherever they are addressable.
#pragma once

#include <cstdint>
#include <cstring>
#include <iterator>
#include <limits>
#include <type_traits>

#include "separa/detail/core/input/sample.hpp"
#include "separa/kernel/extremes.hpp"

namespace separa::detail {

template <class Derived>
std::true_type derives_from_eigen(const Eigen::DenseBase<Derived>*);
std::false_type derives_from_eigen(...);

template <class T>
inline constexpr bool is_eigen = decltype(derives_from_eigen(std::declval<T*>()))::value;

template <class T, class = void>
inline constexpr bool is_sparse = false;
template <class T>
inline constexpr bool is_sparse<T, std::enable_if_t<std::is_same_v<typename T::StorageKind, Eigen::Sparse>>> =
    true;

template <class T, class = void>
inline constexpr bool is_range = false;
template <class T>
inline constexpr bool is_range<T, std::void_t<decltype(std::begin(std::declval<const T&>()))>> = true;

/// Stands for weights that were not given.
struct Unweighted {};

/// Weights that may or may not have been given, which only the running program knows.
struct OptionalWeights {
  const double* values;  ///< Null: all are 1.
  Index rows;

  const double* begin() const { return values; }
  double operator[](Index row) const { return values != nullptr ? values[row] : 1; }
};

/// Keeps an overload for weights from capturing an options struct.
template <class T>
using IfWeights = std::enable_if_t<is_eigen<T> || is_range<T> || std::is_same_v<T, Unweighted>, int>;

/// Whether weights are float or double, as labels and groups seldom are.
template <class Sequence>
constexpr bool holds_reals() {
  if constexpr (is_eigen<Sequence>) {
    return std::is_floating_point_v<typename Sequence::Scalar>;
  } else if constexpr (is_range<Sequence>) {
    return std::is_floating_point_v<std::decay_t<decltype(*std::begin(std::declval<const Sequence&>()))>>;
  } else {
    return false;
  }
}

/// Lets one overload without weights serve every kind of matrix, and keeps it from capturing moments.
template <class Input>
using IfMatrix = decltype(std::declval<const Input&>().cols(), 0);

template <class Sequence, class Item, class = void>
inline constexpr bool has_data = false;
template <class Sequence, class Item>
inline constexpr bool has_data<
    Sequence, Item, std::void_t<decltype(static_cast<const Item*>(std::declval<const Sequence&>().data()))>> =
    true;

template <class Derived>
inline constexpr bool claims_storage =
    (Derived::Flags & Eigen::DirectAccessBit) != 0 && has_data<Derived, typename Derived::Scalar>;

/// Whether `data()` and the strides lead to an expression's values.
template <class Derived>
inline constexpr bool has_storage = claims_storage<Derived>;

/// A slice with a step has no `data()` in Eigen 3.4, though its transpose and its array claim to.
/// In Eigen 5 it has, but one row or column of a matrix may come with its strides swapped.
template <class Inner, class Rows, class Cols>
inline constexpr bool has_storage<Eigen::IndexedView<Inner, Rows, Cols>> =
    has_storage<std::remove_const_t<Inner>> &&
    (Inner::IsVectorAtCompileTime || !Eigen::IndexedView<Inner, Rows, Cols>::IsVectorAtCompileTime) &&
    claims_storage<Eigen::IndexedView<Inner, Rows, Cols>>;
template <class Inner>
inline constexpr bool has_storage<Eigen::Transpose<Inner>> = has_storage<std::remove_const_t<Inner>>;
template <class Inner>
inline constexpr bool has_storage<Eigen::ArrayWrapper<Inner>> = has_storage<std::remove_const_t<Inner>>;
template <class Inner>
inline constexpr bool has_storage<Eigen::MatrixWrapper<Inner>> = has_storage<std::remove_const_t<Inner>>;

inline void require_vector(Index rows, Index cols, const char* what) {
  if (rows > 1 && cols > 1) {
    fail(ErrorCode::size_mismatch, what, " must be a vector, not a ", rows, " x ", cols, " matrix");
  }
}

/// An Eigen object's coefficients. Only an expression that has no storage is evaluated.
template <class Derived>
class Coefficients {
 public:
  using Scalar = std::remove_const_t<typename Derived::Scalar>;

  explicit Coefficients(const Eigen::DenseBase<Derived>& source) : stored_(source.derived()) {}
  View<Scalar> view() const { return detail::view(stored_); }

  template <class CheckedWeights>
  Sample<Scalar> sample(const std::uint32_t* codes, const CheckedWeights& weights) const {
    return {view(), codes, weights.data(), weights.range()};
  }

  /// As one column, whether the source is a row or a column.
  SEPARA_INLINE View<Scalar> column(const char* what) const {
    const View<Scalar> all = view();
    if (Derived::RowsAtCompileTime == 1) return all.transposed();
    if (Derived::ColsAtCompileTime == 1) return all;
    require_vector(all.rows, all.cols, what);
    return all.cols == 1 || all.rows == 0 ? all : all.transposed();
  }

 private:
  // Eigen's own `PlainObject` is ill-formed for a slice of one column of a row-major matrix.
  static constexpr int most_rows = Derived::MaxRowsAtCompileTime;
  static constexpr int most_cols = Derived::MaxColsAtCompileTime;
  static constexpr bool by_rows = most_cols != 1 && (most_rows == 1 || Derived::IsRowMajor);
  using Copy = Eigen::Matrix<Scalar, Derived::RowsAtCompileTime, Derived::ColsAtCompileTime,
                             by_rows ? Eigen::RowMajor : Eigen::ColMajor, most_rows, most_cols>;

  std::conditional_t<has_storage<Derived>, const Derived&, Copy> stored_;
};

/// An Eigen row or column, a `std::vector` or a `std::array`.
template <class Input>
inline constexpr bool is_observation = is_eigen<Input> || has_data<Input, void>;

/// A `std::vector` or a `std::array` of numbers.
template <class Input, class = void>
inline constexpr bool is_plain_observation = false;
template <class Input>
inline constexpr bool
    is_plain_observation<Input, std::enable_if_t<std::is_arithmetic_v<typename Input::value_type>>> =
        is_observation<Input> && !is_eigen<Input>;

/// An observation as an Eigen vector, without a copy.
template <class Input>
decltype(auto) as_vector(const Input& x) {
  static_assert(is_observation<Input>, "separa: an observation must be a dense vector");
  if constexpr (is_eigen<Input>) {
    return x;
  } else {
    using Value = std::decay_t<decltype(*x.data())>;
    static_assert(std::is_arithmetic_v<Value>, "separa: an observation must be a vector of numbers");
    return Eigen::Map<const VectorOf<Value>>(x.data(), size_of(x));
  }
}

/// Calls `visit(items, count)`, where `items[i]` reads an Eigen vector or a random-access range.
template <class Sequence, class Visit>
auto visit_sequence(const Sequence& sequence, const char* what, const Visit& visit) {
  if constexpr (is_eigen<Sequence>) {
    const Coefficients coefficients(sequence);
    struct Items {
      View<std::remove_const_t<typename Sequence::Scalar>> column;
      decltype(auto) operator[](Index i) const { return *column.address(i, 0); }
    };
    const Items items{coefficients.column(what)};
    return visit(items, items.column.rows);
  } else {
    return visit(std::begin(sequence), static_cast<Index>(std::end(sequence) - std::begin(sequence)));
  }
}

/// A sequence's storage if it is a plain array of Item, and otherwise null.
template <class Item, class Sequence>
const Item* contiguous([[maybe_unused]] const Sequence& sequence) {
  if constexpr (is_eigen<Sequence>) {
    if constexpr (has_storage<Sequence> &&
                  std::is_same_v<std::remove_const_t<typename Sequence::Scalar>, Item>) {
      if (Coefficients(sequence).column("").row_stride == 1) return sequence.data();
    }
  } else if constexpr (has_data<Sequence, Item>) {
    return sequence.data();
  }
  return nullptr;
}

template <class Sequence>
Index length_of(const Sequence& sequence, const char* what) {
  return visit_sequence(sequence, what, [](const auto&, Index count) { return count; });
}

inline void require_one_per_row(Index count, Index rows, const char* what) {
  if (count != rows) {
    fail(ErrorCode::size_mismatch, "there are ", rows, " rows but ", count, " ", what,
         "; give one for each row (if the observations are columns, pass X.transpose())");
  }
}

inline void require_weight(double weight, Index row) {
  if (!is_finite(weight)) {
    fail(ErrorCode::not_finite, "the weight of ", AtRow{row}, " is ", weight, ", not a finite number");
  }
  if (weight < 0) {
    fail(ErrorCode::invalid_weight, "the weight of ", AtRow{row}, " is negative (", weight,
         "); weights are frequencies, 0 or more");
  }
}

/// Checked weights as contiguous doubles, or null for none.
class Weights {
 public:
  Weights(Unweighted /*unused*/, Index /*rows*/) {}
  Weights(OptionalWeights weights, Index rows) : borrowed_(weights.values) {
    if (borrowed_ != nullptr) check(rows);
  }

  template <class Sequence>
  Weights(const Sequence& weights, Index rows) {
    visit_sequence(weights, "the weights", [&](const auto& items, Index count) {
      require_one_per_row(count, rows, "weights");
      borrowed_ = contiguous<double>(weights);
      if (borrowed_ != nullptr) return;
      copy_.resize(rows);
      for (Index i = 0; i < rows; ++i) copy_(i) = static_cast<double>(items[i]);
    });
    check(rows);
  }

  WeightRange range() const { return range_; }
  const double* data() const { return borrowed_ != nullptr ? borrowed_ : copy_.data(); }
  /// 1 if there are none.
  double operator[](Index row) const { return data() != nullptr ? data()[row] : 1; }

 private:
  void check(Index rows) {
    // One scan finds every fault too: doubles of 0 or more are ordered as their bits are, with infinity and
    // NaN above the rest, and negative ones have negative bits.
    std::int64_t bits[] = {highest<std::int64_t>, 0};
    kernel::run(kernel::Extremes<std::int64_t, double>{data(), rows, &bits[0], &bits[1]});
    std::memcpy(&range_.greatest, &bits[1], sizeof(double));
    if (rows > 0 && bits[0] >= 0 && is_finite(range_.greatest)) {
      std::memcpy(&range_.least, &bits[0], sizeof(double));
      return;
    }
    for (Index i = 0; i < rows; ++i) require_weight(data()[i], i);
  }

  const double* borrowed_ = nullptr;
  Vector copy_;
  WeightRange range_;
};

/// The scalar that a model of these rows computes in.
template <class Derived>
using ScalarOf = RealOf<std::remove_const_t<typename Derived::Scalar>>;

/// Observations, one a row. The stand-in for those of a wrong type keeps the message short.
template <class Derived>
auto rows_of(const Eigen::DenseBase<Derived>& X) {
  using Value = std::remove_const_t<typename Derived::Scalar>;
  constexpr bool is_integer = std::is_integral_v<Value> && !std::is_same_v<Value, bool> && sizeof(Value) <= 4;
  constexpr bool valid = std::is_same_v<Value, RealOf<Value>> || is_integer;
  static_assert(valid,
                "separa: the data must be float, double, or integers of 8, 16 or 32 bits; convert them with "
                "X.cast<double>()");
  if constexpr (valid) {
    return Coefficients<Derived>(X);
  } else {
    return Coefficients<Matrix>(Matrix());
  }
}

/// The rows of a matrix that is not dense. sparse.hpp specializes it, with a view and a sample of its own.
/// The base keeps the message short.
template <class Derived, class = void>
struct OtherRows : Coefficients<Matrix> {
  static_assert(sizeof(Derived) == 0,
                "separa: include <separa/sparse.hpp> for a sparse matrix, or <separa/missing.hpp> for "
                "with_missing(X); any other must be dense");
  explicit OtherRows(const Derived& /*X*/) : Coefficients(Matrix()) {}
};

template <class Derived, std::enable_if_t<!is_eigen<Derived>, int> = 0>
OtherRows<Derived> rows_of(const Eigen::EigenBase<Derived>& X) {
  return OtherRows<Derived>(X.derived());
}

/// The type of the values in the view of `rows_of(X)`.
template <class Derived>
using ValueOf = typename decltype(rows_of(std::declval<const Derived&>()))::Scalar;

}  // namespace separa::detail
