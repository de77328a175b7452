// Dense vectors in the layout of the sparse product.
#pragma once

#include <algorithm>

#include "separa/detail/memory.hpp"
#include "separa/kernel/sparse_product.hpp"

namespace separa::detail {

using kernel::sparse_width;

/// Up to `sparse_width` vectors, stored row after row.
class Interleaved {
 public:
  /// Zeros.
  explicit Interleaved(Index rows) : data_(rows * sparse_width) {
    std::fill_n(row(0), rows * sparse_width, 0.0);
  }

  /// The columns of m from `first` on.
  Interleaved(View<double> m, Index first) : Interleaved(m.rows) {
    const Index count = width_from(first, m.cols);
    for (Index i = 0; i < m.rows; ++i) {
      for (Index c = 0; c < count; ++c) row(i)[c] = m(i, first + c);
    }
  }

  /// How many of `cols` columns those from `first` on fill.
  static Index width_from(Index first, Index cols) { return std::min<Index>(sparse_width, cols - first); }

  double* row(Index i) const { return data_.data() + i * sparse_width; }

  /// Adds the vectors to the columns of m from `first` on.
  void add_to(Matrix& m, Index first) const {
    const Index count = width_from(first, m.cols());
    for (Index i = 0; i < m.rows(); ++i) {
      for (Index c = 0; c < count; ++c) m(i, first + c) += row(i)[c];
    }
  }

 private:
  Scratch<double> data_;
};

}  // namespace separa::detail
