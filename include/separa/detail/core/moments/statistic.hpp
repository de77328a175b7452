// The one statistic behind every model: each group's weight and mean, and the centered scatter.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "separa/detail/core/moments/group_means.hpp"
#include "separa/detail/linalg/product.hpp"
#include "separa/kernel/welford.hpp"

namespace separa::detail {

/// Which scatter matrices a statistic holds.
enum class Scatter { pooled, per_class };

struct Statistic : GroupMeans {
  Scatter kind;
  std::vector<Matrix> scatters;          ///< Only their lower triangles count.
  double sum_epsilon = epsilon<double>;  ///< Of the arithmetic that formed the scatter.
  /// Empty, unless the weights were scaled. Let each row's share of a sum be multiplied once more by every
  /// factor that has scaled it: this is what the sum would lose. It has a column for each scatter, which
  /// holds that of each diagonal entry and last that of the weight. New rows leave it as it is.
  Matrix faded;

  Statistic(Scatter scatter, Index features, Index groups)
      : GroupMeans(with_room(scatter, features, groups), groups),
        kind(scatter),
        scatters(static_cast<std::size_t>(kind == Scatter::per_class ? groups : 1)) {
    for (Matrix& matrix : scatters) matrix = zeros(features, features);
  }

  Matrix& scatter_of(Index group) { return at(scatters, kind == Scatter::per_class ? group : 0); }

  /// The total weight behind scatter matrix s.
  double weight_in(Index s) const { return kind == Scatter::per_class ? counts(s) : count(); }

  /// sum_k factors_k W_k, both triangles. A pooled scatter takes factors_0.
  Matrix combined_scatter(const Vector& factors) const {
    Matrix sum = zeros(features(), features());
    for (Index k = 0; k < size_of(scatters); ++k) {
      if (factors(k) != 0) add_scaled(sum, factors(k), at(scatters, k));
    }
    mirror_lower(sum);
    return sum;
  }

  /// W = sum_k W_k, both triangles.
  Matrix within_scatter() const { return combined_scatter(filled(size_of(scatters), 1)); }

  /// The relative error to expect in a scatter's entries.
  double noise() const { return larger(sum_epsilon, summation_error(static_cast<double>(rows))); }

  void track_fading() {
    if (faded.size() == 0) faded = zeros(features() + 1, size_of(scatters));
  }

  /// How recent the rows are that feature j's scatter comes from, in scatters [first, end): about 1 if they
  /// are like the others, and falling towards 0 once the feature stops varying in a stream that forgets.
  double recency(Index j, Index first, Index end) const {
    if (faded.size() == 0) return 1;
    double squares = 0, faded_squares = 0, weight = 0, faded_weight = 0;
    for (Index s = first; s < end; ++s) {
      squares += at(scatters, s)(j, j);
      faded_squares += faded(j, s);
      weight += weight_in(s);
      faded_weight += faded(features(), s);
    }
    const double fresh = 1 - faded_weight / weight;
    return squares > 0 && fresh > least_fresh_share ? (1 - faded_squares / squares) / fresh : 1;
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
    fail(ErrorCode::out_of_range, "the weighted sum of squares of ", AtColumn{feature},
         " overflows a double; rescale the column or the weights");
  }

  /// Joins a point of some weight to a group: Welford's update. `step` is the point minus the group's mean.
  /// The point may stand for many rows, with their mean weight and their scatter.
  void absorb(Index group, const double* step, double weight, double mean_weight,
              const double* scatter = nullptr) {
    const double share = weight / (counts(group) + weight);
    if (mean_weight != mean_weights(group)) {
      mean_weights(group) =
          counts(group) / (counts(group) + weight) * mean_weights(group) + share * mean_weight;
    }
    const kernel::AddOuter update{
        step,   features(), counts(group) * share, scatter_of(group).data(), share, &offsets(0, group),
        scatter};
    kernel::run_on_row(update, features());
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
        mean_weights(to) = other.mean_weights(k);
        if (per_class) add_scaled(scatter_of(to), 1, at(other.scatters, k));
      } else {
        for (Index j = 0; j < features(); ++j) {
          step[j] = (other.origins(j, k) - origins(j, to)) + (other.offsets(j, k) - offsets(j, to));
        }
        absorb(to, step.data(), other.counts(k), other.mean_weights(k),
               per_class ? at(other.scatters, k).data() : nullptr);
      }
    }
    if (other.faded.size() > 0) track_fading();
    for (Index s = 0; s < other.faded.cols(); ++s) {
      if (other.weight_in(s) == 0) continue;
      add_scaled(faded.col(kind == Scatter::per_class ? place(s) : 0), 1, other.faded.col(s));
    }
    rows += other.rows;
    input_epsilon = larger(input_epsilon, other.input_epsilon);
    sum_epsilon = larger(sum_epsilon, other.sum_epsilon);
  }

  /// The same, unless the sum overflows. Then nothing changes.
  void merge_checked(const Statistic& other) {
    Statistic sum = *this;
    sum.merge(other);
    sum.require_in_range();
    *this = std::move(sum);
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
    for (const Matrix& scatter : scatters) largest = larger(largest, largest_on_diagonal(scatter));
    if (!is_finite(largest * factor)) {
      fail(ErrorCode::out_of_range, "scaling the moments by ", factor, " overflows");
    }
    // Old rows fade, and the mean drifts.
    for (Index i = 0; i < origins.size(); ++i) settle(origins(i), offsets(i));
    track_fading();
    for (Index s = 0; s < size_of(scatters); ++s) fade(s, factor);
    for (Index k = 0; k < groups(); ++k) {
      counts(k) = counts(k) * factor < least_weight ? 0 : counts(k) * factor;
      mean_weights(k) = counts(k) > 0 ? mean_weights(k) * factor : 1;
    }
  }

  static const char* remedy(Index groups) {
    return groups > 1
               ? "use fewer features or classes (a continuous target must be binned), or LDA, which holds one"
               : "use fewer features, or fit from the rows, which needs none when features outnumber rows";
  }

 private:
  static Index with_room(Scatter scatter, Index features, Index groups) {
    require_room(scatter == Scatter::per_class ? larger<Index>(groups, 1) : 1, features, remedy(groups));
    return features;
  }

  /// Scales scatter s. A feature that has stopped varying becomes constant before its squares underflow.
  void fade(Index s, double factor) {
    Matrix& scatter = at(scatters, s);
    const double weight = weight_in(s);
    const double again = smaller(factor, 1.0);
    for (Index j = 0; j <= features(); ++j) {
      const double sum = j < features() ? scatter(j, j) : weight;
      faded(j, s) = factor * ((1 - again) * sum + again * faded(j, s));
      if (j == features() || sum == 0 || sum * factor > least_fading_variance * weight) continue;
      for (Index i = 0; i < features(); ++i) scatter(i, j) = scatter(j, i) = 0;
      faded(j, s) = 0;
      for (Index k = 0; k < groups(); ++k) {
        if (kind == Scatter::per_class && k != s) continue;
        offsets(j, k) = 0;
        if (std::abs(origins(j, k)) < least_safe_length) origins(j, k) = 0;
      }
    }
    scale_by(scatter, factor);
  }
};

}  // namespace separa::detail
