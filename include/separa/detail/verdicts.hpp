// The posteriors and predicted classes of held-out rows, collected from many models.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "separa/detail/input.hpp"
#include "separa/detail/product.hpp"
#include "separa/kernel/scores.hpp"

namespace separa::detail {

template <class T>
struct Verdicts {
  MatrixOf<T> posteriors;        ///< n x K.
  VectorOf<std::uint32_t> best;  ///< Each row's predicted class, as an index.

  Verdicts(Index rows, Index classes)
      : posteriors(allocate<MatrixOf<T>>(rows, classes)), best(allocate<VectorOf<std::uint32_t>>(rows, 1)) {}

  /// Notes the posteriors of rows `first + rows[i]`, from a model that knows the ascending classes `known`.
  template <class Row>
  void record(View<T> given, const std::vector<int>& known, const Row* rows, Index first = 0) {
    if (size_of(known) < posteriors.cols()) {
      for (Index i = 0; i < given.rows; ++i) posteriors.row(first + rows[i]).setZero();
    }
    for (Index k = 0; k < given.cols; ++k) {
      T* column = &posteriors(first, at(known, k));
      for (Index i = 0; i < given.rows; ++i) column[rows[i]] = given(i, k);
    }
  }

  /// Picks each row's class, once all posteriors are known.
  void decide() {
    constexpr Index length = 256;
    const Index rows = posteriors.rows();
    const Index classes = posteriors.cols();
    const Index whole = rows / length * length;
    std::int32_t winners[length];
    const auto pick = [&](const T* from, Index stride, Index first, Index count) {
      kernel::run(kernel::ArgMax<T>{from, count, classes, stride, winners});
      std::copy_n(winners, count, best.data() + first);
    };
    for (Index first = 0; first < whole; first += length) pick(&posteriors(first, 0), rows, first, length);
    MatrixOf<T> padded = MatrixOf<T>::Zero(kernel::round_up(rows - whole, kernel::panel_height<T>), classes);
    padded.topRows(rows - whole) = posteriors.bottomRows(rows - whole);
    pick(padded.data(), padded.rows(), whole, rows - whole);
  }

  Index errors(const std::uint32_t* codes) const {
    Index count = 0;
    for (Index i = 0; i < best.size(); ++i) count += best(i) != codes[i] ? 1 : 0;
    return count;
  }
};

}  // namespace separa::detail
