// The posteriors of held-out rows, collected from many models.
#pragma once

#include <cstdint>
#include <vector>

#include "separa/detail/algebra/product.hpp"
#include "separa/detail/input/input.hpp"
#include "separa/kernel/scores.hpp"

namespace separa::detail {

template <class T>
struct Verdicts {
  MatrixOf<T> posteriors;  ///< n x K.

  Verdicts(Index rows, Index classes) : posteriors(allocate<MatrixOf<T>>(rows, classes)) {}

  /// Notes the posteriors of rows `first + rows[i]`, from a model that knows the ascending classes `known`.
  template <class Row>
  void record(View<T> given, const std::vector<int>& known, const Row* rows, Index first = 0) {
    if (size_of(known) < posteriors.cols()) {
      for (Index i = 0; i < given.rows; ++i) posteriors.row(first + static_cast<Index>(rows[i])).setZero();
    }
    for (Index k = 0; k < given.cols; ++k) {
      T* column = &posteriors(first, at(known, k));
      for (Index i = 0; i < given.rows; ++i) column[rows[i]] = given(i, k);
    }
  }

  /// Calls `use(row, k)` with each row's most probable class, and counts those that differ from `codes`.
  template <class Use>
  Index decide(const std::uint32_t* codes, const Use use) const {
    constexpr Index length = 256;
    const Index rows = posteriors.rows();
    const Index classes = posteriors.cols();
    const Index whole = rows / length * length;
    const auto pick = [&](const T* from, Index stride, Index first, Index count) {
      std::int32_t best[length];
      kernel::run(kernel::ArgMax<T>{from, count, classes, stride, best});
      Index errors = 0;
      for (Index i = 0; i < count; ++i) {
        errors += static_cast<std::uint32_t>(best[i]) != codes[first + i] ? 1 : 0;
        use(first + i, best[i]);
      }
      return errors;
    };
    Index errors = 0;
    for (Index first = 0; first < whole; first += length) {
      errors += pick(&posteriors(first, 0), rows, first, length);
    }
    MatrixOf<T> padded = MatrixOf<T>::Zero(kernel::round_up(rows - whole, kernel::panel_height<T>), classes);
    padded.topRows(rows - whole) = posteriors.bottomRows(rows - whole);
    return errors + pick(padded.data(), padded.rows(), whole, rows - whole);
  }
};

}  // namespace separa::detail
