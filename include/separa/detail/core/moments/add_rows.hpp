// Checked ways to get rows into a statistic. On an error, the statistic is unchanged.
#pragma once

#include <algorithm>
#include <tuple>
#include <utility>

#include "separa/detail/core/moments/accumulate.hpp"
#include "separa/kernel/scores.hpp"

namespace separa::detail {

/// Rows of weight 0 never reach the sums, where a NaN would show.
template <class T>
void require_finite_if_weightless(const Sample<T>& sample) {
  if (sample.weights == nullptr || sample.weight_range.least > 0) return;
  for (Index i = 0; i < sample.X.rows; ++i) {
    if (sample.weights[i] == 0) require_finite(sample.X.middle_rows(i, 1), i);
  }
}

/// Names the cause if the sums over the sample are not finite. Only then are the cells inspected.
template <class AnyStatistic, class T>
void require_sound(const AnyStatistic& statistic, const Sample<T>& sample) {
  require_finite_if_weightless(sample);
  const Index broken = statistic.broken_feature();
  if (broken < 0) return;
  require_finite(sample.X);
  Statistic::overflowed(broken);
}

/// Whether squares of the data may have left the range of a float.
inline bool exceeds_float(const Statistic& statistic) {
  if (statistic.broken_feature() >= 0) return true;
  for (Index k = 0; k < statistic.groups(); ++k) {
    if (statistic.counts(k) < 1) return true;  // Tiny weights shrink them too.
    const Matrix& scatter = at(statistic.scatters, statistic.kind == Scatter::per_class ? k : 0);
    for (Index j = 0; j < statistic.features(); ++j) {
      const double size = std::abs(statistic.origins(j, k)) + std::abs(statistic.offsets(j, k));
      if (size > 0 && size < least_float_mean && scatter(j, j) < least_float_variance * statistic.count())
        return true;
    }
  }
  return false;
}

/// The statistic of rows that stay at hand. Long float input is summed in float within each block, since the
/// fit can look again if that proves too coarse.
template <class T>
Statistic statistic_of(const Sample<T>& sample, Scatter kind, Index groups) {
  if constexpr (std::is_same_v<T, float>) {
    if (sample.X.rows >= kernel::fewest_float_rows &&
        (sample.weights == nullptr || sample.X.cols > kernel::most_weighted_double_features)) {
      require_finite_if_weightless(sample);
      Statistic quick(kind, sample.X.cols, groups);
      accumulate<float>(quick, sample);
      if (!exceeds_float(quick)) return quick;
    }
  }
  Statistic statistic(kind, sample.X.cols, groups);
  accumulate<double>(statistic, sample);
  require_sound(statistic, sample);
  return statistic;
}

/// Adds one observation, a column view, with no allocation.
template <class T>
void add_row(Statistic& statistic, const View<T>& x, Index group, double weight) {
  const Index features = statistic.features();
  const bool first = statistic.counts(group) == 0;
  const Scratch<double> step(features);
  const kernel::StepFromMean<T> subtract{
      x.data,     x.row_stride, features, &statistic.origins(0, group), &statistic.offsets(0, group),
      step.data()};
  double reach = weight + weight * kernel::run_on_row(subtract, features);
  if (reach > harmless_increment)
    reach += statistic.counts(group) + largest_on_diagonal(statistic.scatter_of(group));
  if (first || !is_finite(reach)) {
    require_finite(x.transposed());
    if (!first) {
      fail(ErrorCode::out_of_range, "the row's squares overflow a double; rescale the data or the weights");
    }
    for (Index j = 0; j < features; ++j) statistic.origins(j, group) = static_cast<double>(x(j, 0));
    std::fill_n(&statistic.offsets(0, group), features, 0.0);
    statistic.counts(group) = weight;
    statistic.mean_weights(group) = weight > 0 ? weight : 1;
  } else {
    statistic.absorb(group, step.data(), weight, weight);
  }
  ++statistic.rows;
  statistic.input_epsilon = larger(statistic.input_epsilon, epsilon<T>);
}

/// Whether the rows are finite, and so small that no sum can overflow.
template <class T>
bool is_harmless(const Statistic& statistic, const Sample<T>& sample) {
  if constexpr (std::is_floating_point_v<T>) {
    const View<T> X = sample.X.row_stride == 1 ? sample.X : sample.X.transposed();
    if (X.row_stride != 1 || !kernel::run(kernel::AllFinite<T>{X.data, X.rows, X.cols, X.col_stride, true})) {
      return false;
    }
  }
  double largest =
      larger(statistic.count(), largest_magnitude(statistic.origins) + largest_magnitude(statistic.offsets));
  if (sample.weights != nullptr) largest = larger(largest, sample.weight_range.greatest);
  return largest < harmless_magnitude;
}

/// Calls `visit(array, size)` on each array that adding rows changes.
template <class Visit>
void for_each_array(Statistic& statistic, const Visit& visit) {
  visit(statistic.counts.data(), statistic.counts.size());
  visit(statistic.mean_weights.data(), statistic.counts.size());
  visit(statistic.origins.data(), statistic.origins.size());
  visit(statistic.offsets.data(), statistic.offsets.size());
  for (Matrix& scatter : statistic.scatters) visit(scatter.data(), scatter.size());
}

/// Adds a batch in place. It is inspected first if that is cheaper than keeping a copy to go back to.
template <class T>
void add_rows(Statistic& statistic, const Sample<T>& sample) {
  require_width(sample.X.rows, sample.X.cols, statistic.features());
  if (statistic.groups() > 0 && sample.X.rows == 1) {
    return add_row(statistic, sample.X.transposed(), sample.code(0), sample.weight(0));
  }
  Index size = 0;
  for_each_array(statistic, [&](double*, Index count) { size += count; });
  if (kernel::inspected_cells_a_moment * size > sample.X.rows * sample.X.cols && statistic.groups() > 0 &&
      is_harmless(statistic, sample)) {
    return accumulate<double>(statistic, sample);
  }
  require_finite_if_weightless(sample);
  const Scratch<double> saved(size);
  const auto tallies = std::pair(statistic.rows, statistic.input_epsilon);
  double* place = saved.data();
  for_each_array(statistic, [&](double* array, Index count) { place = std::copy_n(array, count, place); });
  accumulate<double>(statistic, sample);
  const Index broken = statistic.broken_feature();
  if (broken < 0) return;
  place = saved.data();
  for_each_array(statistic, [&](double* array, Index count) {
    std::copy_n(std::exchange(place, place + count), count, array);
  });
  std::tie(statistic.rows, statistic.input_epsilon) = tallies;
  require_finite(sample.X);
  Statistic::overflowed(broken);
}

}  // namespace separa::detail
