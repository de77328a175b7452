// A copy of chosen rows, side by side, as the kernels need them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "separa/detail/columns.hpp"
#include "separa/detail/input/input.hpp"
#include "separa/detail/memory.hpp"

namespace separa::detail {

/// Room for up to `capacity` labeled rows.
template <class T>
class Gathered {
 public:
  Gathered(Index capacity, Index features)
      : values_(allocate<VectorOf<T>>(capacity * features, 1)), codes_(capacity) {}

  /// Copies the rows `rows[0]` to `rows[count - 1]`, in the storage order of their source. The result lasts
  /// until the next call.
  Sample<T> operator()(const Sample<T>& from, const Index* rows, Index count) {
    const View<T> X = from.X;
    T* out = values_.data();
    for (Index i = 0; i < count; ++i) codes_(i) = from.codes[rows[i]];
    const double* weights = nullptr;
    if (from.weights != nullptr) {
      weights_.resize(codes_.size());
      for (Index i = 0; i < count; ++i) weights_(i) = from.weights[rows[i]];
      weights = weights_.data();
    }
    if (X.col_stride == 1) {
      for (Index i = 0; i < count; ++i) std::copy_n(X.address(rows[i], 0), X.cols, out + i * X.cols);
      return {kernel::make_view<T>(out, count, X.cols, X.cols, 1), codes(), weights};
    }
    for (Index j = 0; j < X.cols; ++j) {
      for (Index i = 0; i < count; ++i) out[i + j * count] = X(rows[i], j);
    }
    return {kernel::make_view<T>(out, count, X.cols, 1, count), codes(), weights};
  }

  /// The copy's class indices, for a caller that renumbers them.
  std::uint32_t* codes() { return codes_.data(); }

 private:
  VectorOf<T> values_;
  VectorOf<std::uint32_t> codes_;
  Vector weights_;
};

/// Sparse samples have an overload of their own.
template <class T>
Gathered<T> gatherer(const Sample<T>& sample, Index capacity) {
  return {capacity, sample.X.cols};
}

/// A view as an Eigen expression, to hand to a model.
template <class T>
auto as_matrix(View<T> X) {
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<const MatrixOf<T>, 0, Strides>(X.data, X.rows, X.cols,
                                                   Strides(X.col_stride, X.row_stride));
}

/// A function that copies listed rows to a matrix, for the caller's own fit. It refuses cells that are not
/// finite at once, while their rows still have the caller's numbers.
template <class Derived>
auto row_copier(const Coefficients<Derived>& rows) {
  require_finite(rows.view());
  return [X = rows.view()](const std::vector<Index>& chosen) { return select_rows(X, chosen); };
}

}  // namespace separa::detail
