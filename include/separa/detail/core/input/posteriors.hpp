// Checks on posteriors, and on their classes, that come from the caller.
#pragma once

#include <algorithm>
#include <vector>

#include "separa/detail/core/input/labels.hpp"

namespace separa::detail {

template <class T>
void require_posteriors(View<T> posteriors, Index rows, Index classes) {
  if (posteriors.rows != rows || posteriors.cols != classes || classes == 0) {
    fail(ErrorCode::size_mismatch, "the posteriors of ", rows, " rows and ", classes, " classes cannot be a ",
         posteriors.rows, " x ", posteriors.cols, " matrix");
  }
  for (Index k = 0; k < classes; ++k) {
    for (Index i = 0; i < rows; ++i) {
      const T value = posteriors(i, k);
      if (!is_finite(value) || value < 0 || value > T(1.001)) {
        fail(is_finite(value) ? ErrorCode::out_of_range : ErrorCode::not_finite, "the posterior in ",
             AtRow{i}, ", ", AtColumn{k}, " is ", value, "; give probabilities, as predict_proba does");
      }
    }
  }
}

/// Where `label` stands among `classes`, which must hold it.
template <class Label>
Index index_of(const std::vector<Label>& classes, const Label& label) {
  const Index index = std::find(classes.begin(), classes.end(), label) - classes.begin();
  if (index == size_of(classes)) {
    fail(ErrorCode::class_count, "the label ", label, " is not among the classes");
  }
  return index;
}

}  // namespace separa::detail
