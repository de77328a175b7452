// The caller's rows with holes, as `with_missing` holds them.
#pragma once

#include <memory>
#include <utility>

#include "separa/detail/access.hpp"
#include "separa/detail/core/input/refusals.hpp"
#include "separa/detail/modules/missing/options.hpp"

namespace separa {

template <class Scalar, int Dim = Eigen::Dynamic>
class WithMissing;

}  // namespace separa

/// What `EigenBase` asks of a type that stands in for a matrix.
template <class Scalar, int Dim>
struct Eigen::internal::traits<separa::WithMissing<Scalar, Dim>> {
  using StorageKind = void;
};

namespace separa::detail {

template <class Scalar, int Dim>
inline constexpr bool may_be_incomplete<WithMissing<Scalar, Dim>> = true;

template <class Scalar, int Dim>
struct Refused<WithMissing<Scalar, Dim>> {
  static_assert(sizeof(Scalar) == 0,
                "separa: this call takes only complete rows; drop those with holes, or fill them, as in "
                "impute(fit_qda(with_missing(X), y), X)");
};

template <class T>
struct IncompleteRows {
  View<T> cells;
  std::shared_ptr<const void> owner;  ///< Null if the cells are the caller's.
  MissingOptions options;
  /// These are the rows outside a fold. A column may have lost its last values to the held-out rows, so a
  /// fit ignores such a column, where it would otherwise refuse it.
  bool is_fold = false;
};

/// Takes a matrix over.
template <int Dim = Eigen::Dynamic, class Plain>
auto owning_with_missing(Plain matrix, const MissingOptions& options, bool is_fold = false) {
  using T = typename Plain::Scalar;
  const auto kept = std::make_shared<const Plain>(std::move(matrix));
  return Access::make<WithMissing<T, Dim>>(IncompleteRows<T>{view(*kept), kept, options, is_fold});
}

}  // namespace separa::detail
