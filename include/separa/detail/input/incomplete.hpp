// The caller's rows with holes, as `with_missing` holds them and as a fit reads them.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "separa/detail/access.hpp"
#include "separa/detail/input/refusals.hpp"
#include "separa/options.hpp"

/// What `EigenBase` asks of a type that stands in for a matrix.
template <class Scalar, int Dim>
struct Eigen::internal::traits<separa::WithMissing<Scalar, Dim>> {
  using StorageKind = void;
};

namespace separa::detail {

template <class T>
struct IncompleteRows {
  View<T> cells;
  std::shared_ptr<const void> owner;  ///< Null if the cells are the caller's.
  MissingOptions options;
  /// These are the rows outside a fold. A column may have lost its last values to the held-out rows, so a
  /// fit ignores such a column, where it would otherwise refuse it.
  bool is_fold = false;
};

template <class T>
struct IncompleteSample {
  Sample<T> sample;
  MissingOptions options;
  bool is_fold;  ///< See `IncompleteRows`.
};

/// A fit takes the sample. A call that takes the view, or adds the sample to moments, cannot allow for holes.
template <class T, int Dim>
struct OtherRows<WithMissing<T, Dim>> {
  using Scalar = T;
  IncompleteRows<T> rows;

  explicit OtherRows(const WithMissing<T, Dim>& X) : rows(Access::rows(X)) {}

  IncompleteSample<T> sample(const std::uint32_t* codes, const Weights& weights) const {
    return {{rows.cells, codes, weights.data(), weights.range()}, rows.options, rows.is_fold};
  }

  View<T> view(Refused<WithMissing<T, Dim>> = {}) const;
};

template <class Moments, class T>
Refused<WithMissing<T>> add_rows(Moments&, const IncompleteSample<T>&);

/// Takes a matrix over.
template <int Dim = Eigen::Dynamic, class Plain>
auto owning_with_missing(Plain matrix, const MissingOptions& options, bool is_fold = false) {
  using T = typename Plain::Scalar;
  const auto kept = std::make_shared<const Plain>(std::move(matrix));
  return Access::make<WithMissing<T, Dim>>(IncompleteRows<T>{view(*kept), kept, options, is_fold});
}

}  // namespace separa::detail
