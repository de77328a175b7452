// What a classifier says of rows that it was not fitted to.
#pragma once

#include <vector>

#include "separa/detail/matrix.hpp"

namespace separa {

/// The result of leave-one-out or cross-validation. Each row is judged by a model fitted without it.
template <class Scalar, class Label>
struct Validation {
  std::vector<Label> classes;      ///< Ascending.
  std::vector<Label> predictions;  ///< The class with the largest posterior. A tie goes to the first.
  MatrixOf<Scalar> posteriors;     ///< n x K. A class that a row's model never saw gets 0.
  Index errors = 0;                ///< How many predictions differ from the labels, except at a weight of 0.
  double error_weight = 0;         ///< Of those rows. Without weights, each row has 1.
  double total_weight = 0;         ///< Of all rows.
  /// n x K, finite where the posteriors underflow. A class that was never seen, or has a prior of 0, gets
  /// -infinity.
  MatrixOf<Scalar> log_posteriors{};

  double error_rate() const { return error_weight / total_weight; }
};

}  // namespace separa
