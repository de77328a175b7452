// Dense vectors in the layout of the sparse product.
#pragma once

#include <algorithm>
#include <memory>

#include "separa/detail/columns.hpp"
#include "separa/detail/modules/sparse/product_kernel.hpp"

namespace separa::detail {

using kernel::sparse_width;

/// Up to `sparse_width` vectors, stored row after row. A row is one cache line.
class Interleaved {
 public:
  using Row = VectorOf<double, sparse_width>;

  /// Zeros.
  explicit Interleaved(Index rows)
      : rows_(rows), data_(std::make_unique<Scratch<double, kernel::cache_line>>(rows * sparse_width)) {
    std::fill_n(data(), rows * sparse_width, 0.0);
  }

  /// The columns of m from `first` on.
  Interleaved(const Matrix& m, Index first) : Interleaved(m.rows()) {
    const Index count = width_from(first, m.cols());
    for (Index i = 0; i < rows_; ++i) {
      for (Index c = 0; c < count; ++c) data(i)[c] = m(i, first + c);
    }
  }

  /// How many of `cols` columns those from `first` on fill.
  static Index width_from(Index first, Index cols) { return smaller<Index>(sparse_width, cols - first); }

  double* data(Index i = 0) const { return data_->data() + i * sparse_width; }
  Eigen::Map<Row> row(Index i) const { return Eigen::Map<Row>(data(i)); }

  void scale_rows(const Vector& factors) const {
    for (Index i = 0; i < rows_; ++i) row(i) *= factors(i);
  }

  /// The product of each vector with x.
  Row dots(Span<const double> x) const {
    Row sums = Row::Zero();
    for (Index i = 0; i < rows_; ++i) sums += x.data[i] * row(i);
    return sums;
  }

  /// Copies the vectors to the columns of m from `first` on.
  void copy_to(Matrix& m, Index first) const {
    const Index count = width_from(first, m.cols());
    for (Index i = 0; i < rows_; ++i) {
      for (Index c = 0; c < count; ++c) m(i, first + c) = data(i)[c];
    }
  }

 private:
  Index rows_;
  std::unique_ptr<Scratch<double, kernel::cache_line>> data_;
};

/// Applies a linear map with `rows` outputs to the columns of m, `sparse_width` at a time.
template <class Map>
Matrix map_columns(const Matrix& m, Index rows, const Map& map) {
  Matrix result = allocate(rows, m.cols());
  for (Index first = 0; first < m.cols(); first += sparse_width)
    map(Interleaved(m, first)).copy_to(result, first);
  return result;
}

}  // namespace separa::detail
