// Checked ways to get rows into a statistic. On an error, the statistic is unchanged.
#pragma once

#include <utility>

#include "separa/detail/accumulate.hpp"
#include "separa/kernel/scores.hpp"

namespace separa::detail {

/// Names the cause if the sums over the sample are not finite. Only then are the cells inspected.
template <class T>
void require_sound(const Statistic& statistic, const Sample<T>& sample) {
  for (Index i = 0; sample.weights != nullptr && i < sample.X.rows; ++i) {
    if (sample.weights[i] == 0) require_finite(sample.X.middle_rows(i, 1), i);  // These never reach the sums.
  }
  if (statistic.broken_feature() < 0) return;
  require_finite(sample.X);
  statistic.require_in_range();
}

/// Whether squares of the data may have left the range of a float.
inline bool exceeds_float(const Statistic& statistic) {
  if (statistic.broken_feature() >= 0) return true;
  for (Index k = 0; k < statistic.groups(); ++k) {
    const Matrix& scatter = at(statistic.scatters, statistic.kind == Scatter::per_class ? k : 0);
    for (Index j = 0; j < statistic.features(); ++j) {
      const double size = std::abs(statistic.origins(j, k)) + std::abs(statistic.offsets(j, k));
      if (size > 0 && size < 1e-6 && scatter(j, j) < 1e-28 * statistic.count()) return true;
    }
  }
  return false;
}

/// The statistic of rows that stay at hand. Long float input is summed in float within each block, since the
/// fit can look again if that proves too coarse.
template <class T>
Statistic statistic_of(const Sample<T>& sample, Scatter kind, Index groups) {
  if constexpr (std::is_same_v<T, float>) {
    if (sample.weights == nullptr && sample.X.rows >= 2048) {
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
void add_row(Statistic& statistic, View<T> x, Index group, double weight) {
  const Index features = statistic.features();
  const bool first = statistic.counts(group) == 0;
  const double* origin = statistic.origins.col(group).data();
  const double* offset = statistic.offsets.col(group).data();
  const double* scatter = statistic.scatter_of(group).data();
  const Scratch<double> step(features);
  double reach = 0;  // Bounds every entry of the new scatter.
  for (Index j = 0; j < features; ++j) {
    step[j] = (static_cast<double>(x(j, 0)) - origin[j]) - offset[j];
    reach = std::max(reach, scatter[j * (features + 1)]);
  }
  const double growth = first ? 0 : weight * Eigen::Map<const Vector>(step.data(), features).squaredNorm();
  if (first || !is_finite(reach + growth + statistic.counts(group) + weight)) {
    require_finite(x.transposed());
    if (!first)
      fail(ErrorCode::out_of_range, "the row's squares overflow a double; rescale the data or the weights");
    for (Index j = 0; j < features; ++j) statistic.origins(j, group) = static_cast<double>(x(j, 0));
    statistic.offsets.col(group).setZero();
    statistic.counts(group) = weight;
  } else {
    statistic.absorb(group, step.data(), weight);
  }
  ++statistic.rows;
  statistic.input_epsilon = std::max(statistic.input_epsilon, epsilon<T>);
}

/// Whether the rows are finite, and so small that no sum can overflow.
template <class T>
bool is_harmless(const Statistic& statistic, const Sample<T>& sample) {
  constexpr double modest = 1e60;
  const View<T> X = sample.X.row_stride == 1 ? sample.X : sample.X.transposed();
  if (X.row_stride != 1 || !kernel::run(kernel::AllFinite<T>{X.data, X.rows, X.cols, X.col_stride, true}))
    return false;
  double largest = std::max(
      statistic.count(), statistic.origins.cwiseAbs().maxCoeff() + statistic.offsets.cwiseAbs().maxCoeff());
  for (Index i = 0; sample.weights != nullptr && i < sample.X.rows; ++i)
    largest = std::max(largest, sample.weights[i]);
  return largest < modest;
}

/// Adds a batch: in place if inspecting it is cheaper than copying the statistic, and otherwise on a copy.
template <class T>
void add_rows(Statistic& statistic, const Sample<T>& sample) {
  require_width(sample.X.cols, statistic.features());
  if (statistic.groups() > 0 && sample.X.rows == 1) {
    add_row(statistic, sample.X.transposed(), sample.code(0), sample.weight(0));
  } else if (8 * size_of(statistic.scatters) * sample.X.cols > sample.X.rows && statistic.groups() > 0 &&
             is_harmless(statistic, sample)) {
    accumulate<double>(statistic, sample);
  } else {
    Statistic next = statistic;
    accumulate<double>(next, sample);
    require_sound(next, sample);
    statistic = std::move(next);
  }
}

}  // namespace separa::detail
