// The landmarks of a kernel map. A saved model holds them, so they must give no row away. Each is a random
// point, or the plain mean of several distinct rows. No row has a part in two means, and no mean rounds to a
// row.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <unordered_set>
#include <utility>
#include <vector>

#include "separa/detail/core/scoring/affine_map.hpp"
#include "separa/detail/random.hpp"

namespace separa::detail {

/// The fewest distinct rows in a landmark's mean.
inline constexpr Index least_rows_a_landmark = 5;

/// z -> z' c - |c|^2 / 2 for each center c, a column. That is (|z|^2 - |z - c|^2) / 2.
template <class = OnDemand>
AffineMap<double> closeness_to(const Matrix& centers) {
  Vector biases = squared_norms(view(centers));
  scale_by(biases, -0.5);
  return {filled(centers.rows(), 0), view(centers), biases.data()};
}

/// The grid that the values of some points lie on, such as the integers. Points are columns.
class ValueGrid {
 public:
  /// A feature's step is the least difference between one point and the next.
  explicit ValueGrid(const Matrix& points)
      : origin_(vector_of(points.col(0))), steps_(filled(points.rows(), highest<double>)) {
    for (Index i = 1; i < points.cols(); ++i) {
      for (Index j = 0; j < points.rows(); ++j) {
        const double gap = std::abs(points(j, i) - points(j, i - 1));
        if (gap > 0) steps_(j) = smaller(steps_(j), gap);
      }
    }
  }

  /// A hash of the node that a point rounds to.
  std::uint64_t node_of(Span<const double> point) const {
    std::uint64_t hash = 0;
    for (Index j = 0; j < point.size; ++j)
      hash = hash_with(hash, std::floor((point.data[j] - origin_(j)) / steps_(j) + 0.5));
    return hash;
  }

 private:
  Vector origin_;
  Vector steps_;
};

/// Gives `owner` the nearest `least_rows_a_landmark` points that have no owner yet.
inline void claim_nearest(Span<const double> distances, Index owner, std::vector<Index>& owners) {
  std::array<std::pair<double, Index>, least_rows_a_landmark> nearest;
  nearest.fill({highest<double>, 0});
  for (Index i = 0; i < distances.size; ++i) {
    if (distances.data[i] >= nearest.back().first || at(owners, i) >= 0) continue;
    nearest.back() = {distances.data[i], i};
    for (std::size_t r = nearest.size() - 1; r > 0 && nearest[r] < nearest[r - 1]; --r)
      std::swap(nearest[r], nearest[r - 1]);
  }
  for (const auto& point : nearest) at(owners, point.second) = owner;
}

/// A step of Lloyd's algorithm in which no cluster is small, as in microaggregation: each center in turn
/// claims its least number of points, and any that are left go to their nearest center.
template <class = OnDemand>
Matrix cluster_means(const Matrix& points, const Matrix& centers) {
  constexpr Index block = 64;  // Centers whose distances are held at once.
  const Index n = points.cols();
  const Vector squares = squared_norms(view(points));
  std::vector<Index> owners(static_cast<std::size_t>(n), -1);
  std::vector<Index> nearest(owners.size(), 0);
  Vector least = filled(n, highest<double>);
  for (Index first = 0; first < centers.cols(); first += block) {
    const Matrix some = columns_of(centers, first, smaller(block, centers.cols() - first));
    Matrix distances(n, some.cols());
    closeness_to(some).map_rows(view(points).transposed(), output_of(distances));
    for (Index c = 0; c < some.cols(); ++c) {
      combine(distances.col(c), -2, &distances(0, c), 1, squares.data());
      claim_nearest(distances.col(c), first + c, owners);
      for (Index i = 0; i < n; ++i) {
        if (distances(i, c) >= least(i)) continue;
        least(i) = distances(i, c);
        at(nearest, i) = first + c;
      }
    }
  }
  Matrix sums = zeros(centers.rows(), centers.cols());
  Vector sizes = filled(centers.cols(), 0);
  for (Index i = 0; i < n; ++i) {
    const Index c = at(owners, i) >= 0 ? at(owners, i) : at(nearest, i);
    add_scaled(sums.col(c), 1, points.col(i));
    ++sizes(c);
  }
  return scale_columns(std::move(sums), reciprocals(sizes));
}

/// `count` centers, from random points. There must be `least_rows_a_landmark` points for each.
template <class = OnDemand>
Matrix cluster_centers(const Matrix& points, Index count, Random& random) {
  constexpr int steps = 3;  // Landmarks need only cover the rows.
  Matrix centers(points.rows(), count);
  std::vector<Index> order = first_indices(points.cols());
  for (Index c = 0; c < count; ++c) {  // A partial shuffle, so that the landmarks come in no order.
    std::swap(at(order, c), at(order, c + random.below(points.cols() - c)));
    copy_to(centers.col(c), points.col(at(order, c)));
  }
  for (int step = 0; step < steps && count > 0; ++step) centers = cluster_means(points, centers);
  return centers;
}

/// `count` landmarks, or one for each distinct point, for centered points with these standard deviations.
///
/// The means are too few to use a small table well. Random points make up the number. They tell nothing, and
/// since the kernel is smooth they serve as well.
template <class = OnDemand>
Matrix landmarks_for(const Matrix& points, const Vector& deviations, Index count, Random& random) {
  const ValueGrid grid(points);
  std::unordered_set<std::uint64_t> occupied;
  std::vector<Index> distinct;
  for (Index i = 0; i < points.cols(); ++i) {
    if (occupied.insert(grid.node_of(points.col(i))).second) distinct.push_back(i);
  }
  const Matrix centers = cluster_centers(select_columns(view(points), distinct),
                                         smaller(count, size_of(distinct) / least_rows_a_landmark), random);
  Matrix landmarks = zeros(points.rows(), smaller(count, size_of(distinct)));
  Index means = 0;
  for (Index c = 0; c < centers.cols(); ++c) {
    if (occupied.count(grid.node_of(centers.col(c))) == 0) copy_to(landmarks.col(means++), centers.col(c));
  }
  for (Index c = means; c < landmarks.cols(); ++c) {
    for (Index j = 0; j < landmarks.rows(); ++j)
      landmarks(j, c) = deviations(j) > 0 ? deviations(j) * random.normal() : 0;
  }
  return landmarks;
}

}  // namespace separa::detail
