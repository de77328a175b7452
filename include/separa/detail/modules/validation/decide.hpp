// The log posteriors of held-out rows are collected from many models, and then decide the rows' classes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "separa/detail/core/input/labels.hpp"
#include "separa/detail/core/input/priors.hpp"
#include "separa/detail/core/scoring/output.hpp"
#include "separa/detail/modules/validation/constants.hpp"
#include "separa/kernel/scores.hpp"
#include "separa/kernel/sizes.hpp"

namespace separa::detail {

/// Copies the log posteriors `given` to the listed rows of `all`. They come from a model that knows the
/// ascending classes `known`.
template <class T>
void record_log_posteriors(MatrixOf<T>& all, View<T> given, const std::vector<Index>& known,
                           const Index* rows) {
  for (Index k = 0, source = 0; k < all.cols(); ++k) {
    const bool seen = source < given.cols && at(known, source) == k;
    const T* from = seen ? given.address(0, source++) : nullptr;
    T* column = &all(0, k);
    for (Index i = 0; i < given.rows; ++i) column[rows[i]] = seen ? from[i] : static_cast<T>(log_of_zero<T>);
  }
}

/// Gives each row its posteriors and its most probable class, and counts the errors. `Result` is a
/// `Validation`.
template <class Result, class T, class Label>
Result decide(MatrixOf<T> logs, const WeightedLabels<Label>& labels) {
  constexpr Index block = decided_rows;
  const Index rows = logs.rows();
  Result result{labels.classes(), room_for_labels<Label>(rows), allocate<MatrixOf<T>>(rows, logs.cols())};
  const MatrixOf<T>& all = result.posteriors;
  std::int32_t best[block];
  for (Index first = 0; first < rows; first += block) {
    const Index count = smaller(block, rows - first);
    for (Index k = 0; k < all.cols(); ++k) {
      T* column = &logs(first, k);
      std::copy_n(column, count, &result.posteriors(first, k));
      kernel::run(kernel::Exponentials<T>{&result.posteriors(first, k), count});
      for (Index i = 0; i < count; ++i) {
        if (column[i] < static_cast<T>(log_of_zero<T> / 2)) column[i] = -std::numeric_limits<T>::infinity();
      }
    }
    kernel::run(kernel::ArgMax<T>{&all(first, 0), count, all.cols(), rows, best});
    write_labels(labels.classes(), best, count, result.predictions.begin() + first);
    for (Index i = 0; i < count; ++i) {
      const double weight = labels.checked_weights()[first + i];
      const auto wrong = static_cast<Index>(labels.codes()[first + i] != static_cast<std::uint32_t>(best[i]));
      result.errors += weight > 0 ? wrong : 0;
      result.error_weight += static_cast<double>(wrong) * weight;
      result.total_weight += weight;
    }
  }
  result.log_posteriors = std::move(logs);
  return result;
}

}  // namespace separa::detail
