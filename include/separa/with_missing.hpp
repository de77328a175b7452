// Marks a matrix in which NaN stands for a missing value. missing.hpp has the fits and predictions.
#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#include "separa/detail/modules/missing/incomplete.hpp"

namespace separa {

/// What `with_missing` returns. It refers to the caller's matrix, which must outlive it, unless that was a
/// temporary or an expression with no storage.
template <class T, int Dim>
class WithMissing : public Eigen::EigenBase<WithMissing<T, Dim>> {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                "separa: only float and double data can hold NaN; pass other data without with_missing");

 public:
  using Scalar = T;
  static constexpr int ColsAtCompileTime = Dim;  // NOLINT(readability-identifier-naming): Eigen's name.

  Index rows() const { return rows_.cells.rows; }
  Index cols() const { return rows_.cells.cols; }

 private:
  friend detail::Access;

  explicit WithMissing(detail::IncompleteRows<Scalar> given) : rows_(std::move(given)) {
    const Index steps = rows_.options.max_iterations;
    const double tolerance = rows_.options.tolerance.value_or(0);
    if (steps < 1)
      detail::fail(ErrorCode::invalid_option, detail::AtOption{"max_iterations"},
                   "max_iterations must be at least 1, not ", steps);
    if (!detail::is_finite(tolerance) || tolerance < 0) {
      detail::fail(ErrorCode::invalid_option, detail::AtOption{"tolerance"},
                   "tolerance must be finite and 0 or more, not ", tolerance);
    }
  }

  detail::IncompleteRows<Scalar> rows_;
};

/// X, with each NaN as a missing value. Fits, predictions, `transform` and validation take it in place of X.
template <class Derived>
auto with_missing(const Eigen::DenseBase<Derived>& X, const MissingOptions& options = {}) {
  constexpr int dim = Derived::ColsAtCompileTime;
  if constexpr (detail::has_storage<Derived>) {
    using Scalar = typename detail::Coefficients<Derived>::Scalar;
    return detail::Access::make<WithMissing<Scalar, dim>>(
        detail::IncompleteRows<Scalar>{detail::Coefficients<Derived>(X).view(), nullptr, options});
  } else {
    return detail::owning_with_missing<dim>(typename Derived::PlainObject(X), options);
  }
}

template <class Derived>
auto with_missing(Eigen::PlainObjectBase<Derived>&& X, const MissingOptions& options = {}) {
  return detail::owning_with_missing<Derived::ColsAtCompileTime>(std::move(X.derived()), options);
}

/// One observation, for `predict_one` and the like. It is copied.
template <class Scalar>
WithMissing<Scalar> with_missing(const std::vector<Scalar>& x) {
  using Row = MatrixOf<Scalar, 1>;
  return detail::owning_with_missing(Row(Row::Map(x.data(), detail::size_of(x))), {});
}

template <class Scalar, int Dim>
WithMissing<Scalar, Dim> with_missing(const WithMissing<Scalar, Dim>& X) {
  return X;
}

}  // namespace separa
