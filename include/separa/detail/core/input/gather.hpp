// A copy of chosen rows, side by side, as the kernels need them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "separa/detail/columns.hpp"
#include "separa/detail/core/input/input.hpp"
#include "separa/detail/memory.hpp"

namespace separa::detail {

/// Copies listed rows of a view. A copy lasts until the next one. Sparse views have a specialization.
template <class Cells>
class GatheredCells;

template <class T>
class GatheredCells<View<T>> {
 public:
  explicit GatheredCells(View<T> X) : X_(X) {}

  /// The copy has the storage order of its source.
  View<T> operator()(const Index* rows, Index count) {
    const View<T> X = X_;
    if (values_.size() < count * X.cols) values_ = allocate<VectorOf<T>>(count * X.cols, 1);
    T* out = values_.data();
    if (X.col_stride == 1) {
      for (Index i = 0; i < count; ++i) std::copy_n(X.address(rows[i], 0), X.cols, out + i * X.cols);
      return kernel::make_view<T>(out, count, X.cols, X.cols, 1);
    }
    for (Index j = 0; j < X.cols; ++j) {
      for (Index i = 0; i < count; ++i) out[i + j * count] = X(rows[i], j);
    }
    return kernel::make_view<T>(out, count, X.cols, 1, count);
  }

 private:
  View<T> X_;
  VectorOf<T> values_;
};

/// The same for a dense or sparse sample, with its classes and weights.
template <class Rows>
class Gatherer {
 public:
  explicit Gatherer(const Rows& sample) : source(sample), cells_(sample.X) {}

  Rows operator()(const Index* rows, Index count) {
    Rows copy = source;
    copy.X = cells_(rows, count);
    copy.codes = gathered(source.codes, rows, count, codes);
    copy.weights = gathered(source.weights, rows, count, weights_);
    return copy;
  }

  Rows source;
  std::vector<std::uint32_t> codes;  ///< Of the copy, for a caller that renumbers them.

 private:
  template <class Item>
  static const Item* gathered(const Item* from, const Index* rows, Index count, std::vector<Item>& to) {
    if (from == nullptr) return nullptr;
    to.resize(static_cast<std::size_t>(count));
    for (Index i = 0; i < count; ++i) at(to, i) = from[rows[i]];
    return to.data();
  }

  GatheredCells<decltype(Rows::X)> cells_;
  std::vector<double> weights_;
};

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
