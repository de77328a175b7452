// The one statistic behind every model: each group's weight and mean, and the centered scatter.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "separa/detail/linalg/product.hpp"
#include "separa/kernel/welford.hpp"
#include "separa/options.hpp"

namespace separa::detail {

/// Which scatter matrices a statistic holds. One with none describes wide data, and cannot grow.
enum class Scatter { none, pooled, per_class };

/// Moves as much of `offset` into `origin` as T can hold. Their sum is unchanged.
template <class T>
void settle(T& origin, double& offset) {
  // volatile keeps -ffast-math from canceling the rounding error that this is here to keep.
  const volatile T moved = static_cast<T>(static_cast<double>(origin) + offset);
  offset -= static_cast<double>(moved) - static_cast<double>(origin);
  origin = moved;
}

struct Statistic {
  Scatter kind = Scatter::pooled;
  Vector counts;                 ///< Each group's total weight.
  Matrix origins;                ///< p x K. A mean is origin + offset, which keeps the digits of a huge one.
  Matrix offsets;                ///< p x K.
  std::vector<Matrix> scatters;  ///< Only their lower triangles count.
  Matrix squares;                ///< p x K. With no scatter matrices, their diagonals.
  std::shared_ptr<Matrix> residuals;  ///< p x n. With no scatter matrices, perhaps sqrt(w) (x - m_k).
  Matrix gram;  ///< With no scatter matrices, perhaps Z' diag(gram_factors)^2 Z for those residuals Z.
  Vector gram_factors;
  std::int64_t rows = 0;                   ///< How many were added, whatever their weight.
  double input_epsilon = epsilon<double>;  ///< Of the coarsest input.
  double sum_epsilon = epsilon<double>;    ///< Of the arithmetic that formed the scatter.

  Statistic(Scatter scatter, Index features, Index groups) : kind(scatter) {
    if (features < 1) fail(ErrorCode::size_mismatch, "there must be at least 1 feature, not ", features);
    const Index matrices = kind == Scatter::per_class ? groups : kind == Scatter::pooled ? 1 : 0;
    if (kind != Scatter::none) require_room(std::max<Index>(matrices, 1), features, remedy(groups));
    counts = filled(groups, 0);
    origins = zeros(features, groups);
    offsets = zeros(features, groups);
    scatters = std::vector<Matrix>(static_cast<std::size_t>(matrices));
    for (Matrix& matrix : scatters) matrix = zeros(features, features);
  }

  Index features() const { return origins.rows(); }
  Index groups() const { return origins.cols(); }
  double count() const { return counts.sum(); }
  Matrix means() const {
    Matrix result = origins;
    add_scaled(result, 1, offsets);
    return result;
  }

  Matrix& scatter_of(Index group) { return at(scatters, kind == Scatter::per_class ? group : 0); }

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
  Matrix deviations(const Vector& point) const {
    Matrix result = origins;
    for (Index k = 0; k < groups(); ++k) add_scaled(result.col(k), -1, point);
    add_scaled(result, 1, offsets);
    return result;
  }

  /// sum_k mix_k W_k, both triangles. A pooled scatter takes mix_0.
  Matrix mixed_scatter(const Vector& mix) const {
    Matrix sum = zeros(features(), features());
    for (Index k = 0; k < size_of(scatters); ++k) {
      if (mix(k) != 0) add_scaled(sum, mix(k), at(scatters, k));
    }
    mirror_lower(sum);
    return sum;
  }

  /// The relative error to expect in a scatter's entries.
  double noise() const {
    return std::max(sum_epsilon, epsilon<double> * (8 + std::sqrt(static_cast<double>(rows)) / 4));
  }

  /// The first feature whose sums are NaN or overflowed, or -1.
  Index broken_feature() const {
    for (Index j = 0; j < features(); ++j) {
      double sum = 0;
      for (const Matrix& scatter : scatters) sum += scatter(j, j);
      for (Index k = 0; k < groups(); ++k) sum += std::abs(offsets(j, k));
      if (!is_finite(sum)) return j;
    }
    return is_finite(count()) ? -1 : 0;
  }

  void require_in_range() const {
    if (const Index j = broken_feature(); j >= 0) overflowed(j);
  }

  [[noreturn]] static void overflowed(Index feature) {
    fail(ErrorCode::out_of_range, "the weighted sum of squares of column ", feature,
         " overflows a double; rescale the column or the weights");
  }

  /// Joins a point of some weight to a group: Welford's update. `step` is the point minus the group's mean.
  /// The point may bring a scatter of its own.
  void absorb(Index group, const double* step, double weight, const double* scatter = nullptr) {
    const double share = weight / (counts(group) + weight);
    kernel::run(kernel::AddOuter{step, features(), counts(group) * share, scatter_of(group).data(), share,
                                 &offsets(0, group), scatter});
    counts(group) += weight;
  }

  /// Adds `other`, whose group k becomes group `target[k]` here. With no targets, it has the same groups.
  void merge(const Statistic& other, const std::vector<Index>& target = {}) {
    const auto place = [&target](Index k) { return target.empty() ? k : at(target, k); };
    const bool per_class = other.kind == Scatter::per_class;
    if (!per_class && !other.scatters.empty()) add_scaled(scatter_of(0), 1, other.scatters.front());
    const Scratch<double> step(features());
    for (Index k = 0; k < other.groups(); ++k) {
      const Index to = place(k);
      if (other.counts(k) == 0) continue;
      if (counts(to) == 0) {
        copy_to(origins.col(to), other.origins.col(k));
        copy_to(offsets.col(to), other.offsets.col(k));
        counts(to) = other.counts(k);
        if (per_class) add_scaled(scatter_of(to), 1, at(other.scatters, k));
      } else {
        for (Index j = 0; j < features(); ++j) {
          step[j] = (other.origins(j, k) - origins(j, to)) + (other.offsets(j, k) - offsets(j, to));
        }
        absorb(to, step.data(), other.counts(k), per_class ? at(other.scatters, k).data() : nullptr);
      }
    }
    rows += other.rows;
    input_epsilon = std::max(input_epsilon, other.input_epsilon);
    sum_epsilon = std::max(sum_epsilon, other.sum_epsilon);
  }

  /// A copy with `count` groups, in which group k has become `target[k]`. Groups that meet are merged.
  Statistic regrouped(Scatter scatter, Index count, const std::vector<Index>& target) const {
    Statistic result(scatter, features(), count);
    result.merge(*this, target);
    return result;
  }

  /// Multiplies every weight. A group whose weight fades beyond the range of a double becomes empty.
  void scale(double factor) {
    if (!is_finite(factor) || factor < 0) {
      fail(ErrorCode::invalid_weight, "moments can be scaled by a finite factor of 0 or more, not by ",
           factor);
    }
    double largest = count();
    for (const Matrix& scatter : scatters) largest = std::max(largest, largest_on_diagonal(scatter));
    if (!is_finite(largest * factor)) {
      fail(ErrorCode::out_of_range, "scaling the moments by ", factor, " overflows");
    }
    for (Matrix& scatter : scatters) scale_by(scatter, factor);
    for (Index k = 0; k < groups(); ++k) counts(k) = counts(k) * factor < 1e-300 ? 0 : counts(k) * factor;
    // Old rows fade, and the mean drifts.
    for (Index i = 0; i < origins.size(); ++i) settle(origins(i), offsets(i));
  }

  static const char* remedy(Index groups) {
    return groups > 1
               ? "use fewer features or classes (a continuous target must be binned), or LDA, which holds one"
               : "use fewer features, or fit from the rows, which needs none when features outnumber rows";
  }
};

/// What a scatter about `means` fitted means is divided by.
inline double degrees_of_freedom(double count, Index means, Divisor divisor) {
  if (count <= 0) fail(ErrorCode::too_few_rows, "there are no rows to fit, or all their weights are 0");
  if (divisor == Divisor::maximum_likelihood) return count;
  const double freedom = count - static_cast<double>(means);
  if (freedom <= 1e-6 * count && freedom < 0.5) {  // Weights meant to sum to 1 may miss it by rounding.
    fail(ErrorCode::too_few_rows, "rows of total weight ", count, " leave no degrees of freedom after ",
         means, means == 1 ? " mean" : " class means",
         "; add rows, rescale the weights so that they count rows, or use Divisor::maximum_likelihood",
         means > 2 ? " (if the labels are a continuous target, bin them into classes)" : "");
  }
  return freedom;
}

}  // namespace separa::detail
