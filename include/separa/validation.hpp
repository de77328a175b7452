// What a classifier says of rows that it was not fitted to.
#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#include "separa/detail/validation/verdicts.hpp"

namespace separa {

/// The result of leave-one-out or cross-validation. Each row is judged by a model fitted without it.
template <class Scalar, class Label>
struct Validation {
  std::vector<Label> classes;      ///< Ascending.
  std::vector<Label> predictions;  ///< The class with the largest posterior. A tie goes to the first.
  MatrixOf<Scalar> posteriors;     ///< n x K. A class that a row's model never saw gets 0.
  Index errors = 0;                ///< How many predictions differ from the labels.

  double error_rate() const { return static_cast<double>(errors) / static_cast<double>(predictions.size()); }
};

namespace detail {

template <class T, class Label>
Validation<T, Label> labeled(Verdicts<T> verdicts, const std::vector<Label>& classes,
                             const Sample<T>& sample) {
  std::vector<Label> predictions;
  predictions.reserve(static_cast<std::size_t>(sample.X.rows));
  if constexpr (!std::is_same_v<Label, bool>) prefer_huge_pages(predictions.data(), sample.X.rows);
  predictions.resize(static_cast<std::size_t>(sample.X.rows));
  const Index errors = verdicts.decide(sample.codes, [out = predictions.begin(), names = classes.begin()](
                                                         Index row, Index k) { out[row] = names[k]; });
  return {classes, std::move(predictions), std::move(verdicts.posteriors), errors};
}

}  // namespace detail
}  // namespace separa
