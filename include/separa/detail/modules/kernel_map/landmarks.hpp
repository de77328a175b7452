// The landmarks of a kernel map: k-means centers, none of which is a row.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "separa/detail/core/scoring/affine_map.hpp"
#include "separa/detail/random.hpp"
#include "separa/kernel/scores.hpp"

namespace separa::detail {

/// z -> z' c - |c|^2 / 2 for each center c, a column. That is (|z|^2 - |z - c|^2) / 2.
template <class = OnDemand>
AffineMap<double> closeness_to(const Matrix& centers) {
  Vector biases = squared_norms(view(centers));
  scale_by(biases, -0.5);
  return {filled(centers.rows(), 0), view(centers), biases.data()};
}

/// For each point, a column, the index of its nearest center.
template <class = OnDemand>
std::vector<std::int32_t> nearest_centers(const Matrix& points, const Matrix& centers) {
  std::vector<std::int32_t> best(static_cast<std::size_t>(points.cols()));
  const AffineMap<double> closeness = closeness_to(centers);
  for_each_block<double>(view(points).transposed(), centers.cols(), centers.size(),
                         [&](auto& block, double* scores) {
                           block.pack(closeness.center());
                           closeness.apply(block, block.count(), scores, block.capacity());
                           kernel::run(kernel::ArgMax<double>{scores, block.count(), centers.cols(),
                                                              block.capacity(), best.data() + block.first()});
                         });
  return best;
}

/// Whether two points differ by more than the rounding of a mean.
inline bool are_apart(Span<const double> a, Span<const double> b) {
  return squared_distance(a, b) > epsilon<double> * (1 + squared_norm(a));
}

/// Moves a center a quarter of the way to the nearest point that it does not equal.
template <class = OnDemand>
void move_off_row(Span<double> center, const Matrix& points) {
  const Span<const double> from(center.data, center.size);
  std::pair<double, Index> other{highest<double>, 0};
  for (Index i = 0; i < points.cols(); ++i) {
    const double distance = squared_distance(from, points.col(i));
    if (distance < other.first && are_apart(from, points.col(i))) other = {distance, i};
  }
  combine(center, 0.75, center.data, 0.25, points.col(other.second).data());
}

/// A step of Lloyd's algorithm. A saved model must hold nobody's row. So a cluster of a single point is
/// dropped and, in the `last` step, a mean that equals one of its points is moved.
template <class = OnDemand>
Matrix cluster_means(const Matrix& points, const Vector& weights, const Matrix& centers, bool last) {
  const std::vector<std::int32_t> best = nearest_centers(points, centers);
  Matrix means = zeros(centers.rows(), centers.cols());
  Vector totals = filled(centers.cols(), 0);
  Vector sizes = totals;
  for (Index i = 0; i < points.cols(); ++i) {
    const Index c = at(best, i);
    add_scaled(means.col(c), weights(i), points.col(i));
    totals(c) += weights(i);
    ++sizes(c);
  }
  means = scale_columns(std::move(means), reciprocals(totals));
  std::vector<bool> on_row(static_cast<std::size_t>(centers.cols()));
  for (Index i = 0; last && i < points.cols(); ++i) {
    if (!are_apart(means.col(at(best, i)), points.col(i))) at(on_row, at(best, i)) = true;
  }
  std::vector<Index> kept;
  for (Index c = 0; c < sizes.size(); ++c) {
    if (sizes(c) < 2) continue;
    if (at(on_row, c)) move_off_row(means.col(c), points);
    kept.push_back(c);
  }
  return select_columns(view(means), kept);
}

/// At most `count` centers, from random points. There must be two points or more for each.
template <class = OnDemand>
Matrix landmark_centers(const Matrix& points, const Vector& weights, Index count, Random& random) {
  constexpr int steps = 6;  // Landmarks need only cover the rows.
  Matrix centers(points.rows(), count);
  std::vector<Index> order = first_indices(points.cols());
  for (Index c = 0; c < count; ++c) {  // A partial shuffle, so that the landmarks come in no order.
    std::swap(at(order, c), at(order, c + random.below(points.cols() - c)));
    copy_to(centers.col(c), points.col(at(order, c)));
  }
  for (int step = 1; step <= steps; ++step) centers = cluster_means(points, weights, centers, step == steps);
  return centers;
}

}  // namespace separa::detail
