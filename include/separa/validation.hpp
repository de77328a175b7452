// What a classifier says of rows that it was not fitted to.
#pragma once

#include <utility>
#include <vector>

#include "separa/detail/evaluation/validation/verdicts.hpp"
#include "separa/detail/models/scoring/predictions.hpp"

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

/// `judge(verdicts)` must record and decide every row.
template <class T, class Label, class Judge>
Validation<T, Label> validate(const Sample<T>& sample, const std::vector<Label>& classes,
                              const Judge& judge) {
  std::vector<Label> predictions = room_for_labels<Label>(sample.X.rows);
  Verdicts<T> verdicts(sample, size_of(classes), [&](Index first, Index count, const std::int32_t* best) {
    write_labels(classes, best, count, predictions.begin() + first);
  });
  judge(verdicts);
  return {classes, std::move(predictions), std::move(verdicts.posteriors()), verdicts.errors()};
}

}  // namespace detail
}  // namespace separa
