// The training rows as the numerical core sees them, and the checks of their shape and values.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include "separa/detail/columns.hpp"
#include "separa/detail/matrix.hpp"
#include "separa/error.hpp"
#include "separa/kernel/dispatch.hpp"

namespace separa::detail {

/// Bounds on some weights. By default they say nothing.
struct WeightRange {
  double least = 0;
  double greatest = highest<double>;
};

/// `Cells` is a dense or sparse view.
template <class Cells>
struct SampleOf {
  Cells X;
  const std::uint32_t* codes = nullptr;  ///< Class indices. Null: all are class 0.
  const double* weights = nullptr;       ///< Null: all are 1.
  WeightRange weight_range{};

  Index code(Index i) const { return codes != nullptr ? static_cast<Index>(codes[i]) : 0; }
  double weight(Index i) const { return weights != nullptr ? weights[i] : 1; }

  SampleOf middle_rows(Index first, Index count) const {
    return {X.middle_rows(first, count), codes != nullptr ? codes + first : nullptr,
            weights != nullptr ? weights + first : nullptr, weight_range};
  }
};

template <class T>
using Sample = SampleOf<View<T>>;

template <class Rows>
inline constexpr bool is_dense_sample = false;
template <class T>
inline constexpr bool is_dense_sample<Sample<T>> = true;

/// Some of a sample's rows, and the prefetcher of as many that follow. Kernels advance it as they compute.
template <class T>
struct SampleBlock : Sample<T> {
  /// The last block looks ahead too: a batch is usually a slice, and the next one begins where it ends.
  SampleBlock(const Sample<T>& sample, Index first, Index count)
      : Sample<T>(sample.middle_rows(first, count)), next(this->X, count) {}

  kernel::Lookahead next;
};

/// The total weight of each class in a dense or sparse sample.
template <class Rows>
Vector class_weights(const Rows& sample, Index classes) {
  Vector totals = filled(classes, 0);
  for (Index i = 0; i < sample.X.rows; ++i) totals(sample.code(i)) += sample.weight(i);
  return totals;
}

/// The rows of each class that have weight, ascending.
template <class Rows>
std::vector<std::vector<Index>> rows_by_class(const Rows& sample, Index classes) {
  std::vector<std::vector<Index>> rows(static_cast<std::size_t>(classes));
  for (Index i = 0; i < sample.X.rows; ++i) {
    if (sample.weight(i) > 0) at(rows, sample.code(i)).push_back(i);
  }
  return rows;
}

[[noreturn]] inline void fail_without_weight() {
  fail(ErrorCode::too_few_rows, "there are no rows to fit, or all their weights are 0");
}

template <class Rows>
void require_data(const Rows& X) {
  if (X.rows == 0) fail(ErrorCode::too_few_rows, "there are no rows to fit");
  if (X.cols == 0) fail(ErrorCode::size_mismatch, "the data have no columns");
}

inline void require_width(Index columns, Index features) {
  if (columns != features) {
    fail(ErrorCode::size_mismatch, "the data have ", columns, " columns where ", features, " are expected; ",
         features == 0 ? "the model is empty"
                       : "give one observation a row, with the same features as before");
  }
}

/// The same for a matrix, whose height can show that it lies on its side.
inline void require_width(Index rows, Index columns, Index features) {
  if (columns != features && rows == features) {
    fail(ErrorCode::size_mismatch, "the data are ", rows, " x ", columns, " where ", features,
         " columns are expected; if ",
         columns == 1 ? "this is one observation" : "the observations are columns", ", pass the transpose");
  }
  require_width(columns, features);
}

[[noreturn]] inline void fail_on_cell(Index row, Index column, double value) {
  fail(ErrorCode::not_finite, AtRow{row}, ", ", AtColumn{column}, " is ", value,
       ", not a finite number; remove the row, fill in the value, or pass with_missing(X) if NaN marks a "
       "missing one");
}

/// Names the first cell that is NaN or infinite, if there is one. `X` begins at `first_row` of the input.
template <class T>
void require_finite(View<T> X, Index first_row = 0) {
  for (Index i = 0; std::is_floating_point_v<T> && i < X.rows; ++i) {
    for (Index j = 0; j < X.cols; ++j) {
      if (!is_finite(*X.address(i, j))) fail_on_cell(first_row + i, j, static_cast<double>(X(i, j)));
    }
  }
}

}  // namespace separa::detail
