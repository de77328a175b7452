// A copy of chosen rows, side by side, as the kernels need them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "separa/detail/input/input.hpp"
#include "separa/detail/memory.hpp"

namespace separa::detail {

/// Room for up to `capacity` labeled rows, in the storage order of their source.
template <class T>
class Gathered {
 public:
  Gathered(Index capacity, Index features)
      : stride_(kernel::Panels<T>::stride_for(capacity / kernel::panel_height<T> + 1)),
        values_(allocate<VectorOf<T>>(stride_ * features, 1)),
        codes_(VectorOf<std::uint32_t>::Zero(capacity + 32)) {}

  /// Copies the rows `rows[0]` to `rows[count - 1]`, and prefetches `next` meanwhile. The result lasts until
  /// the next call.
  template <class Row>
  Sample<T> operator()(const Sample<T>& from, const Row* rows, Index count, kernel::Lookahead next = {}) {
    const View<T> X = from.X;
    T* out = values_.data();
    std::uint32_t* codes = codes_.data();
    for (Index i = 0; from.codes != nullptr && i < count; ++i) codes[i] = from.codes[rows[i]];
    if (X.col_stride == 1 && X.cols >= line) {
      for (Index i = 0; i < count; ++i)
        copy_row(X.address(static_cast<Index>(rows[i]), 0), X.cols, out + i * X.cols, next);
      return {kernel::make_view<T>(out, count, X.cols, X.cols, 1), codes};
    }
    Index j = 0;
    for (; j + 4 <= X.cols; j += 4) copy_columns<4>(X, j, rows, count, next);
    for (; j + 2 <= X.cols; j += 2) copy_columns<2>(X, j, rows, count, next);
    for (; j < X.cols; ++j) copy_columns<1>(X, j, rows, count, next);
    return {kernel::make_view<T>(out, count, X.cols, 1, stride_), codes};
  }

  /// The copy's class indices, for a caller that renumbers them.
  std::uint32_t* codes() { return codes_.data(); }

 private:
  static constexpr Index line = kernel::panel_height<T>;

  /// In whole cache lines, of which the last may overlap the one before.
  static void copy_row(const T* from, Index size, T* to, kernel::Lookahead& next) {
    for (Index j = 0; j < size; j += line) {
      const Index first = std::min(j, size - line);
      next.fetch<1>();
      std::memcpy(to + first, from + first, kernel::cache_line);
    }
  }

  template <int Count, class Row>
  void copy_columns(View<T> X, Index first, const Row* rows, Index count, kernel::Lookahead& next) {
    const T* from = X.address(0, first);
    const Index stride = stride_;
    T* to = values_.data() + first * stride;
    for (Index top = 0; top < count; top += line) {
      next.fetch<Count>();
      for (Index i = top, end = std::min(top + line, count); i < end; ++i) {
        const T* row = from + static_cast<Index>(rows[i]) * X.row_stride;
        SEPARA_UNROLL
        for (Index j = 0; j < Count; ++j) to[i + j * stride] = row[j * X.col_stride];
      }
    }
  }

  Index stride_;
  VectorOf<T> values_;
  VectorOf<std::uint32_t> codes_;
};

/// A view as an Eigen expression, to hand to a model.
template <class T>
auto as_matrix(View<T> X) {
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<const MatrixOf<T>, 0, Strides>(X.data, X.rows, X.cols,
                                                   Strides(X.col_stride, X.row_stride));
}

}  // namespace separa::detail
