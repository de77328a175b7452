// Marks a matrix in which NaN stands for a missing value. missing.hpp has the fits and predictions.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "separa/detail/input/input.hpp"
#include "separa/detail/memory.hpp"
#include "separa/options.hpp"

namespace separa {

namespace detail {
struct MissingAccess;
}

/// What `with_missing` returns. It refers to the caller's matrix, which must outlive it, unless that was a
/// temporary or an expression with no storage.
template <class Scalar, int Dim = Eigen::Dynamic>
class WithMissing {
  static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>,
                "separa: only float and double data can hold NaN; pass other data without with_missing");

 public:
  Index rows() const { return cells_.rows; }
  Index cols() const { return cells_.cols; }

 private:
  friend detail::MissingAccess;

  WithMissing(detail::View<Scalar> cells, std::shared_ptr<const void> owner, MissingOptions options)
      : cells_(cells), owner_(std::move(owner)), options_(options) {}

  detail::View<Scalar> cells_;
  std::shared_ptr<const void> owner_;
  MissingOptions options_;
  bool is_fold_ = false;
};

namespace detail {

template <class Input>
inline constexpr bool is_with_missing = false;
template <class Scalar, int Dim>
inline constexpr bool is_with_missing<WithMissing<Scalar, Dim>> = true;

struct MissingAccess {
  template <int Dim, class Scalar>
  static WithMissing<Scalar, Dim> make(View<Scalar> cells, std::shared_ptr<const void> owner,
                                       const MissingOptions& options) {
    if (options.max_iterations < 1) {
      fail(ErrorCode::invalid_option, "max_iterations must be at least 1, not ", options.max_iterations);
    }
    if (!is_finite(options.tolerance) || options.tolerance < 0) {
      fail(ErrorCode::invalid_option, "tolerance must be finite and 0 or more, not ", options.tolerance);
    }
    return {cells, std::move(owner), options};
  }

  /// Takes a matrix over.
  template <int Dim, class Plain>
  static auto own(Plain matrix, const MissingOptions& options) {
    const auto kept = std::make_shared<const Plain>(std::move(matrix));
    return make<Dim>(view(*kept), kept, options);
  }

  /// A copy of some rows, for validation. A column may lose its last values to the held-out rows, so a fit
  /// to these ignores such a column, where it would otherwise refuse it.
  template <class Scalar, int Dim>
  static WithMissing<Scalar> fold(const WithMissing<Scalar, Dim>& X, const std::vector<Index>& rows) {
    auto copy = allocate<MatrixOf<Scalar>>(size_of(rows), X.cols());
    for (Index j = 0; j < copy.cols(); ++j) {
      for (Index i = 0; i < copy.rows(); ++i) copy(i, j) = *X.cells_.address(at(rows, i), j);
    }
    WithMissing<Scalar> result = own<Eigen::Dynamic>(std::move(copy), X.options_);
    result.is_fold_ = true;
    return result;
  }

  /// A copy of some columns.
  template <class Scalar, int Dim>
  static WithMissing<Scalar> columns(const WithMissing<Scalar, Dim>& X, const std::vector<Index>& kept) {
    auto copy = allocate<MatrixOf<Scalar>>(X.rows(), size_of(kept));
    for (Index j = 0; j < copy.cols(); ++j) {
      for (Index i = 0; i < copy.rows(); ++i) copy(i, j) = *X.cells_.address(i, at(kept, j));
    }
    return own<Eigen::Dynamic>(std::move(copy), X.options_);
  }

  /// A column becomes a row.
  template <class Scalar, int Dim>
  static WithMissing<Scalar> as_row(const WithMissing<Scalar, Dim>& x) {
    return {x.cols() == 1 ? x.cells_.transposed() : x.cells_, x.owner_, x.options_};
  }

  template <class Scalar, int Dim>
  static View<Scalar> cells(const WithMissing<Scalar, Dim>& X) {
    return X.cells_;
  }
  template <class Scalar, int Dim>
  static const MissingOptions& options(const WithMissing<Scalar, Dim>& X) {
    return X.options_;
  }
  template <class Scalar, int Dim>
  static bool is_fold(const WithMissing<Scalar, Dim>& X) {
    return X.is_fold_;
  }
};

}  // namespace detail

/// X, with each NaN as a missing value. Fits, predictions, `transform` and validation take it in place of X.
template <class Derived>
auto with_missing(const Eigen::DenseBase<Derived>& X, const MissingOptions& options = {}) {
  constexpr int dim = Derived::ColsAtCompileTime;
  if constexpr (detail::has_storage<Derived>) {
    return detail::MissingAccess::make<dim>(detail::Coefficients<Derived>(X).view(), nullptr, options);
  } else {
    return detail::MissingAccess::own<dim>(typename Derived::PlainObject(X), options);
  }
}

template <class Derived>
auto with_missing(Eigen::PlainObjectBase<Derived>&& X, const MissingOptions& options = {}) {
  return detail::MissingAccess::own<Derived::ColsAtCompileTime>(std::move(X.derived()), options);
}

/// One observation, for `predict_one` and the like. It is copied.
template <class Scalar>
WithMissing<Scalar> with_missing(const std::vector<Scalar>& x) {
  const auto kept = std::make_shared<const std::vector<Scalar>>(x);
  const Index size = detail::size_of(x);
  return detail::MissingAccess::make<Eigen::Dynamic>(kernel::make_view(kept->data(), 1, size, size, 1), kept,
                                                     {});
}

template <class Scalar, int Dim>
WithMissing<Scalar, Dim> with_missing(const WithMissing<Scalar, Dim>& X) {
  return X;
}

}  // namespace separa
