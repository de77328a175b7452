// Each group's weight and mean: what the statistics of tall and of wide data have in common.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "separa/detail/columns.hpp"
#include "separa/detail/core/input/sample.hpp"
#include "separa/detail/linalg/tolerances.hpp"
#include "separa/options.hpp"

namespace separa::detail {

/// Moves as much of `offset` into `origin` as T can hold. Their sum is unchanged.
template <class T>
void settle(T& origin, double& offset) {
  // volatile keeps -ffast-math from canceling the rounding error that this is here to keep.
  const volatile T moved = static_cast<T>(static_cast<double>(origin) + offset);
  offset -= static_cast<double>(moved) - static_cast<double>(origin);
  origin = moved;
}

/// Equal weights should count their rows exactly, whatever the rounding of their sums.
inline double whole_if_close(double size) {
  return std::abs(size - std::round(size)) < weight_sum_error ? std::round(size) : size;
}

struct GroupMeans {
  Vector counts;  ///< Each group's total weight.
  /// Each group's sum w^2 / sum w: 1 without weights. Unlike sum w^2, it is in range whenever the weights
  /// are.
  Vector mean_weights;
  Matrix origins;         ///< p x K. A mean is origin + offset, which keeps the digits of a huge one.
  Matrix offsets;         ///< p x K.
  std::int64_t rows = 0;  ///< How many were added, whatever their weight.
  double input_epsilon = epsilon<double>;  ///< Of the coarsest input.

  GroupMeans(Index features, Index groups) {
    if (features < 1) fail(ErrorCode::size_mismatch, "there must be at least 1 feature, not ", features);
    counts = filled(groups, 0);
    mean_weights = filled(groups, 1);
    origins = zeros(features, groups);
    offsets = zeros(features, groups);
  }

  Index features() const { return origins.rows(); }
  Index groups() const { return origins.cols(); }
  double count() const { return counts.sum(); }

  /// How many rows a group stands for. Weights are counts, unless Kish's effective size, (sum w)^2 / sum w^2,
  /// shows that they are too small to be.
  double effective_size(Index group) const {
    return whole_if_close(counts(group) / smaller(mean_weights(group), 1.0));
  }

  /// The same of all groups together.
  double effective_size() const {
    const double total = count();
    double mean_weight = 0;
    for (Index k = 0; k < groups(); ++k) mean_weight += counts(k) / total * mean_weights(k);
    return whole_if_close(total / smaller(mean_weight, 1.0));
  }

  Matrix means() const {
    Matrix result = origins;
    add_scaled(result, 1, offsets);
    return result;
  }

  /// A point at the overall mean, to rounding.
  Vector center() const {
    Vector shift = filled(features(), 0);
    if (groups() == 0) return shift;
    const double total = count();
    for (Index k = 0; k < groups(); ++k) {
      const double share = counts(k) / total;
      for (Index j = 0; j < features(); ++j) {
        shift(j) += share * ((origins(j, k) - origins(j, 0)) + offsets(j, k));
      }
    }
    add_scaled(shift, 1, origins.col(0));
    return shift;
  }

  /// The means as seen from a point near them, with all their digits.
  Matrix means_about(const Vector& point) const {
    Matrix result = columns_about(origins, point);
    add_scaled(result, 1, offsets);
    return result;
  }

  /// Brings `mean_weights` up to date after rows have raised the counts from `before`, which is null if they
  /// were all 0.
  template <class Rows>
  void tally_weights(const double* before, const Rows& added) {
    const Scratch<double> inverses(groups());
    for (Index k = 0; k < groups(); ++k) {
      inverses[k] = counts(k) > least_weight ? 1 / counts(k) : 0;
      if (inverses[k] == 0 || (added.weights == nullptr && mean_weights(k) == 1)) continue;
      const double old = before != nullptr ? before[k] : 0;
      const double unit_rows = added.weights == nullptr ? counts(k) - old : 0;
      mean_weights(k) = old / counts(k) * mean_weights(k) + unit_rows / counts(k);
    }
    if (added.weights == nullptr || groups() == 0) return;
    const WeightRange range = added.weight_range;
    if (groups() == 1 && range.greatest > least_safe_length && range.greatest < 1 / least_safe_length) {
      mean_weights(0) += squared_norm({added.weights, added.X.rows}) * inverses[0];
      return;
    }
    // Several sums a group take turns, or each row would wait for the one before it.
    constexpr Index turns = 4;
    const Scratch<double> sums(turns * groups());
    std::fill_n(sums.data(), turns * groups(), 0.0);
    const Rows sample = added;
    SEPARA_UNROLL
    for (Index i = 0; i < sample.X.rows; ++i) {
      const Index k = sample.code(i);
      sums[turns * k + (i & (turns - 1))] += sample.weights[i] * inverses[k] * sample.weights[i];
    }
    for (Index s = 0; s < turns * groups(); ++s) mean_weights(s / turns) += sums[s];
  }
};

/// Whether a total weight leaves a whole degree of freedom after `means` fitted means.
inline bool leaves_freedom(double count, Index means) {
  return count - static_cast<double>(means) >= 1 - weight_sum_error;
}

/// What a scatter about `means` fitted means is divided by.
inline double degrees_of_freedom(double count, Index means, Divisor divisor) {
  if (count <= 0) fail_without_weight();
  if (divisor == Divisor::maximum_likelihood) return count;
  if (!leaves_freedom(count, means)) {
    fail(ErrorCode::too_few_rows, "rows of total weight ", count, " leave no degrees of freedom after ",
         means, means == 1 ? " mean" : " class means",
         "; add rows, rescale the weights so that they count rows, or use ",
         Remedy{"Divisor::maximum_likelihood"},
         means > 2 ? " (if the labels are a continuous target, bin them into classes)" : "");
  }
  return count - static_cast<double>(means);
}

}  // namespace separa::detail
