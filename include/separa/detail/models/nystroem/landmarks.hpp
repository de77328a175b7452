// The landmarks of a kernel map: k-means centers, none of which is a row.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "separa/detail/models/scoring/affine_map.hpp"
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

/// Lloyd's algorithm from random points. A few steps suffice: landmarks need only cover the rows.
template <class = OnDemand>
class LandmarkSearch {
 public:
  /// One point a column. It refers to the points and their weights.
  LandmarkSearch(const Matrix& points, const Vector& weights) : points_(points), weights_(weights) {}

  /// At most `count`, one a column. There must be two points or more for each.
  Matrix operator()(Index count, Random& random) const {
    constexpr int steps = 6;
    Matrix centers(points_.rows(), count);
    std::vector<Index> order = first_indices(points_.cols());
    for (Index c = 0; c < count; ++c) {  // A partial shuffle, so that the landmarks come in no order.
      std::swap(at(order, c), at(order, c + random.below(points_.cols() - c)));
      copy_to(centers.col(c), points_.col(at(order, c)));
    }
    for (int step = 0; step < steps; ++step) centers = moved(centers, step + 1 == steps);
    return centers;
  }

 private:
  struct Cluster {
    Index size = 0;
    Index first = 0;    // A point in it.
    bool equal = true;  // Whether all its points are that one.
    double weight = 0;
  };

  std::vector<std::int32_t> nearest(const Matrix& centers) const {
    std::vector<std::int32_t> best(static_cast<std::size_t>(points_.cols()));
    const AffineMap<double> closeness = closeness_to(centers);
    for_each_block<double>(
        view(points_).transposed(), centers.cols(), centers.size(), [&](auto& block, double* scores) {
          block.pack(closeness.center());
          closeness.apply(block, block.count(), scores, block.capacity());
          kernel::run(kernel::ArgMax<double>{scores, block.count(), centers.cols(), block.capacity(),
                                             best.data() + block.first()});
        });
    return best;
  }

  /// The means of the clusters. One of a single point is dropped, for a saved model must hold nobody's row.
  Matrix moved(const Matrix& centers, bool last) const {
    std::vector<Cluster> clusters(static_cast<std::size_t>(centers.cols()));
    Matrix sums = zeros(centers.rows(), centers.cols());
    const std::vector<std::int32_t> best = nearest(centers);
    for (Index i = 0; i < points_.cols(); ++i) {
      Cluster& cluster = at(clusters, at(best, i));
      if (cluster.size++ == 0) cluster.first = i;
      cluster.equal = cluster.equal && squared_distance(points_.col(i), points_.col(cluster.first)) == 0;
      cluster.weight += weights_(i);
      add_scaled(sums.col(at(best, i)), weights_(i), points_.col(i));
    }
    Index kept = 0;
    for (Index c = 0; c < centers.cols(); ++c) {
      const Cluster& cluster = at(clusters, c);
      if (cluster.size < 2) continue;
      set_scaled(sums.col(kept), 1 / cluster.weight, sums.col(c));
      if (last && cluster.equal) move_off_row(sums.col(kept));
      ++kept;
    }
    return columns_of(sums, 0, kept);
  }

  /// Where rows repeat, a center can still equal one. It moves a quarter of the way to the nearest other row.
  void move_off_row(Span<double> center) const {
    const double same = epsilon<double> * (1 + squared_norm({center.data, center.size}));
    std::pair<double, Index> other{highest<double>, 0};
    for (Index i = 0; i < points_.cols(); ++i) {
      const double distance = squared_distance({center.data, center.size}, points_.col(i));
      if (distance > same) other = smaller(other, {distance, i});
    }
    combine(center, 0.75, center.data, 0.25, points_.col(other.second).data());
  }

  const Matrix& points_;
  const Vector& weights_;
};

}  // namespace separa::detail
